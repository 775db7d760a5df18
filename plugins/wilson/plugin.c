#include <quarkline/plugin/action.h>

static const char *hop_kernel(ql_hop_variant variant)
{
    static const char *const names[2][2][2] = {
        {{"wilson", "wilson_dagger"}, {"wilson_compressed", "wilson_compressed_dagger"}},
        {{"wilson_half_links", "wilson_half_links_dagger"},
         {"wilson_half_links_compressed", "wilson_half_links_compressed_dagger"}}};
    return names[variant.half_links][variant.compressed][variant.dagger];
}

static const char *pack_kernel(ql_hop_variant variant)
{
    return variant.dagger ? "wilson_pack_dagger" : "wilson_pack";
}

static ql_status describe(const ql_setting *settings, ql_fermion *out)
{
    *out = (ql_fermion){.spins = 4,
                        .diagonal = 4,
                        .mass_factor = 1,
                        .fastest_on_cpu = QL_INNER_SINGLE,
                        .fastest_on_gpu = QL_INNER_HALF,
                        .term_count = 1,
                        .terms = {{.distance = 1, .offers_compression = true}},
                        .kernels = QL_OWN_KERNELS,
                        .hop_kernel = hop_kernel,
                        .pack_kernel = pack_kernel,
                        .sent_triples = 2};
    ql_stencil_term *term = &out->terms[0];
    ql_link_phases phases = {0};
    ql_setting_boundary(settings, phases.boundary);
    for (int mu = 0; mu < 4; mu++)
        term->wrap_determinant[mu] = ql_half_turns(3 * phases.boundary[mu]);
    QL_TRY(ql_links_share(ql_setting_get(settings, "links", (ql_setting){0}).links, &term->links));
    return ql_links_apply_phases(term->links, &phases);
}

static const ql_setting_rule rules[] = {
    {"links", QL_SETTING_LINKS, true}, {"boundary", QL_SETTING_NUMBERS, false}, {0}};
static const ql_action wilson = {rules, describe};
static const ql_interface interfaces[] = {{"action/wilson", &wilson}, {0}};

const ql_plugin quarkline_plugin = {QL_PLUGIN_MAGIC, QL_PLUGIN_ABI, "wilson", "the Wilson action",
                                    interfaces};

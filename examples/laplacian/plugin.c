/* The gauge Laplacian as an action: M = mass + 8 + H on colour vectors, with H in hop.c. */
#include <quarkline/plugin/action.h>
#include <quarkline/plugin/su3.h>

/* H is Hermitian, so one kernel serves its adjoint too. */
static const char *hop_kernel(ql_hop_variant variant)
{
    return variant.half_links ? "laplacian_hop_half_links" : "laplacian_hop";
}

static ql_status describe(const ql_setting *settings, ql_fermion *out)
{
    const ql_links *links = ql_setting_get(settings, "links", (ql_setting){0}).links;
    QL_REQUIRE_SU3("the Laplacian", links);
    *out = (ql_fermion){.spins = 1,
                        .diagonal = 8,
                        .mass_factor = 1,
                        .fastest_on_cpu = QL_INNER_SINGLE,
                        .fastest_on_gpu = QL_INNER_SINGLE,
                        .term_count = 1,
                        .terms = {{.distance = 1}},
                        .kernels = QL_OWN_KERNELS,
                        .hop_kernel = hop_kernel};
    /* The caller's links stay as they are: shared ones are copied when they are written. */
    ql_link_phases phases = {0};
    ql_setting_boundary(settings, phases.boundary);
    QL_TRY(ql_links_share(links, &out->terms[0].links));
    return ql_links_apply_phases(out->terms[0].links, &phases);
}

static const ql_setting_rule rules[] = {
    {"links", QL_SETTING_LINKS, true}, {"boundary", QL_SETTING_NUMBERS, false}, {0}};

static const ql_interface interfaces[] = {{"action/laplacian", &(const ql_action){rules, describe}},
                                          {0}};

const ql_plugin quarkline_plugin = {QL_PLUGIN_MAGIC, QL_PLUGIN_ABI, "laplacian",
                                    "the gauge Laplacian, as an example", interfaces};

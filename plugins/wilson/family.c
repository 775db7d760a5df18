#include "plugins/wilson/family.h"

#include <complex.h>
#include <math.h>
#include <string.h>

static int hop_stages(ql_hop_variant variant, ql_hop_stage stages[QL_MAX_STAGES])
{
    static const char *const for_three[2][3] = {
        {"wilson", "wilson_two_rows", "wilson_real"},
        {"wilson_half_links", "wilson_half_links_two_rows", "wilson_half_links_real"}};
    static const char *const for_any[2][2] = {
        {"wilson_any", "wilson_any_real"}, {"wilson_any_half_links", "wilson_any_half_links_real"}};
    stages[0].kernel = for_three[variant.half_links][variant.form];
    if (variant.colours == 3 && !variant.some_legs)
        return 1;
    stages[0] = (ql_hop_stage){for_any[variant.half_links][variant.form == QL_REAL_LINKS],
                               QL_TRIPLES(variant.colours)};
    stages[1] = (ql_hop_stage){variant.half_links ? "wilson_half_blocks" : "wilson_blocks",
                               2 * QL_TRIPLES(2 * variant.colours)};
    stages[2] = (ql_hop_stage){"wilson_finish", 1};
    return variant.on_gpu ? 3 : 1;
}

static const char *pack_kernel(ql_hop_variant variant)
{
    return variant.dagger ? "wilson_pack_dagger" : "wilson_pack";
}

/* Links are never multiplied by any of these, so they can stay SU(3) or real. */
static ql_status weigh_legs(const ql_setting *settings, const int extents[4], ql_fermion *out)
{
    const ql_setting theta = ql_setting_get(settings, "theta", (ql_setting){0});
    const ql_setting potential = ql_setting_get(settings, "chemical-potential", (ql_setting){0});
    const ql_setting anisotropy =
        ql_setting_get(settings, "anisotropy", (ql_setting){.value = {1, 1, 1, 1}});
    QL_REQUIRE(fabs(potential.value[0]) <= 30,
               "the chemical potential is %g: its real part must lie between -30 and 30",
               potential.value[0]);
    double boundary[4] = {0};
    if (!theta.name || ql_setting_given(settings, "boundary"))
        ql_setting_boundary(settings, boundary);
    for (int leg = 0; leg < QL_LEGS; leg++) {
        const int mu = leg % QL_BACKWARD, way = leg < QL_BACKWARD ? 1 : -1;
        QL_REQUIRE(anisotropy.value[mu] > 0, "the anisotropy in %c is %g: it must be positive",
                   "xyzt"[mu], anisotropy.value[mu]);
        const ql_number phase = ql_half_turns(way * theta.value[mu] / extents[mu]);
        const double complex weight =
            anisotropy.value[mu] * (phase.re + I * phase.im) *
            (mu == 3 ? cexp(way * (potential.value[0] + I * potential.value[1])) : 1);
        out->leg_weights[leg] = (ql_number){creal(weight), cimag(weight)};
        out->wrap_phases[leg] = ql_half_turns(way * boundary[mu]);
        out->diagonal += anisotropy.value[mu] / 2;
    }
    return QL_OK;
}

/* HiRep's gamma_5 is g_t g_x g_y g_z, which in the library's basis is minus the library's. */
static ql_status twist_mass(const ql_setting *settings, ql_fermion *out)
{
    const char *basis =
        ql_setting_get(settings, "gamma-basis", (ql_setting){.text = "degrand-rossi"}).text;
    QL_REQUIRE(!strcmp(basis, "degrand-rossi") || !strcmp(basis, "hirep") ||
                   !strcmp(basis, "ukqcd"),
               "unknown gamma basis '%s': it must be degrand-rossi, hirep or ukqcd", basis);
    const ql_setting mass = ql_setting_get(settings, "twisted-mass", (ql_setting){0});
    out->has_site_term = mass.name != NULL;
    out->twist = strcmp(basis, "hirep") ? mass.value[0] : -mass.value[0];
    return QL_OK;
}

ql_status wilson_describe(const ql_setting *settings, ql_fermion *out)
{
    const ql_links *links = ql_setting_get(settings, "links", (ql_setting){0}).links;
    *out = (ql_fermion){.spins = 4,
                        .mass_factor = 1,
                        .fastest_on_cpu = QL_INNER_HALF_LINKS,
                        .fastest_on_gpu = QL_INNER_HALF,
                        .members_apart = true,
                        .term_count = 1,
                        .terms = {{.distance = 1, .offers_compression = true}},
                        .kernels = QL_OWN_KERNELS,
                        .hop_stages = hop_stages,
                        .pack_kernel = pack_kernel};
    QL_TRY(weigh_legs(settings, ql_lattice_coordinates(ql_links_lattice(links)).extents, out));
    QL_TRY(twist_mass(settings, out));
    QL_TRY(ql_links_make_represented(
        links, ql_setting_get(settings, "representation", (ql_setting){.text = "fundamental"}).text,
        &out->terms[0].links));
    const int colours = ql_links_colours(out->terms[0].links);
    out->sent_triples = QL_TRIPLES(2 * colours);
    if (ql_lattice_device(ql_links_lattice(links)) != QL_DEVICE_CPU)
        out->room_numbers = 2 * out->spins * colours;
    return QL_OK;
}

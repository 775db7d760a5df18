/* The staggered actions: each is a way to make the links that the hop crosses. */
#include "plugins/staggered/force.h"
#include "plugins/staggered/links.h"

#include <math.h>
#include <quarkline/plugin/action.h>
#include <quarkline/plugin/staggered.h>
#include <quarkline/plugin/su3.h>

enum { FAT, LONG };

static const char *one_link_kernel(ql_hop_variant variant)
{
    return variant.half_links ? "one_link_half_links" : "one_link";
}

static const char *improved_kernel(ql_hop_variant variant)
{
    return variant.half_links ? "improved_half_links" : "improved";
}

/* CG on 16-bit vectors loses its way at light masses, and they are a small part of the traffic. */
static ql_fermion staggered_fermion(bool improved)
{
    return (ql_fermion){.spins = 1,
                        .mass_factor = 2,
                        .anti_hermitian = true,
                        .fastest_on_cpu = QL_INNER_HALF_LINKS,
                        .fastest_on_gpu = QL_INNER_HALF_LINKS,
                        .term_count = improved ? 2 : 1,
                        .terms = {[FAT] = {.distance = 1}, [LONG] = {.distance = 3}},
                        .offers_round_trips = true,
                        .kernels = QL_OWN_KERNELS,
                        .hop_kernel = improved ? improved_kernel : one_link_kernel};
}

static const ql_links *given_links(const ql_setting *settings, const char *name)
{
    return ql_setting_get(settings, name, (ql_setting){0}).links;
}

static ql_status phased_links(const ql_setting *settings, ql_links **out)
{
    double boundary[4];
    ql_setting_boundary(settings, boundary);
    QL_TRY(ql_links_share(given_links(settings, "links"), out));
    return staggered_apply_phases(
        *out, ql_setting_get(settings, "phases", (ql_setting){.text = "milc"}).text, boundary);
}

static ql_status describe_one_link(const ql_setting *settings, ql_fermion *out)
{
    *out = staggered_fermion(false);
    return phased_links(settings, &out->terms[FAT].links);
}

static ql_status describe_given_links(const ql_setting *settings, ql_fermion *out)
{
    const ql_links *long_links = given_links(settings, "long-links");
    *out = staggered_fermion(long_links != NULL);
    QL_REQUIRE_SU3("a staggered action", given_links(settings, "fat-links"), long_links);
    QL_TRY(ql_links_share(given_links(settings, "fat-links"), &out->terms[FAT].links));
    return long_links ? ql_links_share(long_links, &out->terms[LONG].links) : QL_OK;
}

/* Replaces *links by their fat links, and makes long links. Those are its work space first. */
static ql_status fatten(ql_links **links, ql_path_weights weights, ql_links **long_links)
{
    ql_lattice *lattice = ql_links_lattice(*links);
    ql_links *thin = *links;
    ql_status status = ql_links_allocate(lattice, ql_links_colours(thin), links);
    if (status == QL_OK && !*long_links)
        status = ql_links_allocate(lattice, ql_links_colours(thin), long_links);
    if (status == QL_OK)
        status = staggered_smear(thin, weights, *links, *long_links);
    ql_links_destroy(thin);
    return status;
}

static ql_status describe_asqtad(const ql_setting *settings, ql_fermion *out)
{
    const double u0 = ql_setting_get(settings, "u0", (ql_setting){.value = {1}}).value[0];
    QL_REQUIRE(u0 > 0, "the tadpole factor u0 is %g: it must be positive", u0);
    const ql_path_weights weights = {.one_link = 5.0 / 8,
                                     .naik = -1 / (24 * pow(u0, 2)),
                                     .three_staple = -1 / (16 * pow(u0, 2)),
                                     .five_staple = 1 / (64 * pow(u0, 4)),
                                     .seven_staple = -1 / (384 * pow(u0, 6)),
                                     .lepage = -1 / (16 * pow(u0, 4))};
    *out = staggered_fermion(true);
    QL_TRY(phased_links(settings, &out->terms[FAT].links));
    return fatten(&out->terms[FAT].links, weights, &out->terms[LONG].links);
}

static ql_status describe_hisq(const ql_setting *settings, ql_fermion *out)
{
    const double epsilon = ql_setting_get(settings, "naik-epsilon", (ql_setting){0}).value[0];
    const ql_path_weights first = {1.0 / 8, 0, -1.0 / 16, 1.0 / 64, -1.0 / 384, 0};
    ql_path_weights second = first;
    second.one_link = 1 + epsilon / 8;
    second.naik = -(1 + epsilon) / 24;
    second.lepage = -1.0 / 8;
    *out = staggered_fermion(true);
    ql_links **fat = &out->terms[FAT].links;
    QL_TRY(phased_links(settings, fat));
    QL_TRY(fatten(fat, first, &out->terms[LONG].links));
    QL_TRY(staggered_project(*fat));
    return fatten(fat, second, &out->terms[LONG].links);
}

#define THIN_LINK_RULES                                                                            \
    {"links", QL_SETTING_LINKS, true}, {"boundary", QL_SETTING_NUMBERS, false},                    \
        {"phases", QL_SETTING_TEXT, false},

static const ql_setting_rule one_link_rules[] = {THIN_LINK_RULES{0}};
static const ql_setting_rule asqtad_rules[] = {THIN_LINK_RULES{"u0", QL_SETTING_NUMBERS, false},
                                               {0}};
static const ql_setting_rule hisq_rules[] = {
    THIN_LINK_RULES{"naik-epsilon", QL_SETTING_NUMBERS, false}, {0}};
static const ql_setting_rule given_rules[] = {
    {"fat-links", QL_SETTING_LINKS, true}, {"long-links", QL_SETTING_LINKS, false}, {0}};

static const ql_interface interfaces[] = {
    {"action/staggered", &(const ql_action){one_link_rules, describe_one_link}},
    {"action/asqtad", &(const ql_action){asqtad_rules, describe_asqtad}},
    {"action/hisq", &(const ql_action){hisq_rules, describe_hisq}},
    {"action/improved-staggered", &(const ql_action){given_rules, describe_given_links}},
    {"staggered-links",
     &(const ql_staggered_links_interface){staggered_apply_phases, staggered_smear,
                                           staggered_project, staggered_one_link_force,
                                           staggered_hisq_force}},
    {0}};

const ql_plugin quarkline_plugin = {
    QL_PLUGIN_MAGIC, QL_PLUGIN_ABI, "staggered",
    "the one-link, asqtad and HISQ actions, with link construction and forces", interfaces};

/* From the options to the settings of an operator. */
#include "cli/job.h"

#include <quarkline/gauge.h>
#include <string.h>

const struct argp_option operator_options[] = {
    {NULL, 0, NULL, 0, "The operator:", 1},
    {"gauge", OPTION_GAUGE, "FILE", 0, "Links, in any format that `info` reads", 1},
    {"action", OPTION_ACTION, "NAME", 0,
     "wilson, clover, exp-clover, staggered, asqtad, hisq, or the name of your own plugin", 1},
    {"mass", OPTION_MASS, "M", 0, "The bare quark mass", 1},
    {"kappa", OPTION_KAPPA, "K", 0, "For Wilson-type actions: sets the mass to 1/(2K) - 4", 1},
    {"boundary", OPTION_BOUNDARY, "BX,BY,BZ,BT", 0, "Boundary phases over pi (0,0,0,1)", 1},
    {"theta", OPTION_THETA, "BX,BY,BZ,BT", 0,
     "For Wilson-type actions: the same phases, spread over every link", 1},
    {"csw", OPTION_CSW, "C[,CT]", 0,
     "The clover coefficient, and that of the temporal planes if it differs", 1},
    {"twisted-mass", OPTION_TWISTED_MASS, "MU", 0, "Adds i MU gamma_5 (0)", 1},
    {"chemical-potential", OPTION_CHEMICAL_POTENTIAL, "RE,IM", 0,
     "For Wilson-type actions, in lattice units (0,0)", 1},
    {"anisotropy", OPTION_ANISOTROPY, "AX,AY,AZ,AT", 0,
     "For Wilson-type actions: the weight of each direction (1,1,1,1)", 1},
    {"representation", OPTION_REPRESENTATION, "NAME", 0,
     "fundamental, adjoint, symmetric or antisymmetric (fundamental)", 1},
    {"phases", OPTION_PHASES, "milc|tifr|chroma", 0, "Staggered phases (milc)", 1},
    {"naik-epsilon", OPTION_NAIK_EPSILON, "E", 0, "For hisq (0)", 1},
    {"u0", OPTION_U0, "U", 0, "For asqtad: the tadpole factor (1)", 1},
    {"gamma-basis", OPTION_GAMMA_BASIS, "NAME", 0,
     "Of fields in files: degrand-rossi, hirep or ukqcd (degrand-rossi)", 1},
    {"set", OPTION_SET, "NAME=VALUE", 0,
     "Any other setting that the action takes: up to four numbers, or text. May be repeated", 1},
    {"reunitarise", OPTION_REUNITARISE, NULL, 0, "Project the links on to SU(3), as MILC does", 1},
    {"dagger", OPTION_DAGGER, NULL, 0, "Use the adjoint", 1},
    {0}};

static ql_status read_mass(const cli_options *options, bool takes_mass, double *mass)
{
    const int given = !!option_text(options, OPTION_MASS) + !!option_text(options, OPTION_KAPPA);
    QL_REQUIRE(takes_mass || !given, "--shifts takes the place of --mass and --kappa");
    QL_REQUIRE(!takes_mass || given == 1, "give one of --mass and --kappa");
    if (!option_text(options, OPTION_KAPPA))
        return option_numbers(options, OPTION_MASS, 1, mass);
    double kappa = 0;
    QL_TRY(option_numbers(options, OPTION_KAPPA, 1, &kappa));
    QL_REQUIRE(kappa != 0, "--kappa is 0, which is an infinite mass");
    *mass = 1 / (2 * kappa) - 4;
    return QL_OK;
}

ql_status job_read_basis(cli_job *job)
{
    static const char *const names[] = {"degrand-rossi", "hirep", "ukqcd", NULL};
    int basis = QL_BASIS_DEGRAND_ROSSI;
    QL_TRY(option_choice(job->options, OPTION_GAMMA_BASIS, names, &basis));
    job->basis = basis;
    return QL_OK;
}

/* Only the options given become settings, so the action can refuse those that do not apply. */
static ql_status read_settings(const cli_options *options, ql_setting *next)
{
    static const struct {
        const char *name;
        cli_option option;
        int numbers; /* 0 for text */
    } passed_on[] = {{"boundary", OPTION_BOUNDARY, 4},
                     {"theta", OPTION_THETA, 4},
                     {"twisted-mass", OPTION_TWISTED_MASS, 1},
                     {"chemical-potential", OPTION_CHEMICAL_POTENTIAL, 2},
                     {"anisotropy", OPTION_ANISOTROPY, 4},
                     {"representation", OPTION_REPRESENTATION, 0},
                     {"gamma-basis", OPTION_GAMMA_BASIS, 0},
                     {"phases", OPTION_PHASES, 0},
                     {"naik-epsilon", OPTION_NAIK_EPSILON, 1},
                     {"u0", OPTION_U0, 1}};
    for (size_t i = 0; i < sizeof passed_on / sizeof passed_on[0]; i++) {
        const char *text = option_text(options, passed_on[i].option);
        if (!text)
            continue;
        *next = (ql_setting){.name = passed_on[i].name, .text = passed_on[i].numbers ? NULL : text};
        QL_TRY(option_numbers(options, passed_on[i].option, passed_on[i].numbers, next++->value));
    }
    const int count = option_item_count(options, OPTION_CSW) > 1 ? 2 : 1;
    double csw[2] = {0};
    QL_TRY(option_numbers(options, OPTION_CSW, count, csw));
    for (int i = 0; i < count && option_text(options, OPTION_CSW); i++)
        *next++ = (ql_setting){i ? "temporal-csw" : "csw", .value = {csw[i]}};
    for (int i = 0; i < options->extra_setting_count; i++, next++) {
        const char *name = options->extra_settings[i], *value = name + strlen(name) + 1;
        *next = (ql_setting){.name = name};
        if (!parse_numbers(value, 4, next->value))
            *next = (ql_setting){name, .text = value};
    }
    return QL_OK;
}

ql_status job_create_operator(cli_job *job, bool takes_mass)
{
    const cli_options *options = job->options;
    ql_setting settings[OPTION_END - OPTION_FIRST + MOST_EXTRA_SETTINGS] = {{.name = "links"},
                                                                            {.name = "mass"}};
    QL_TRY(option_require(options, OPTION_GAUGE));
    QL_TRY(option_require(options, OPTION_ACTION));
    QL_TRY(read_mass(options, takes_mass, settings[1].value));
    QL_TRY(read_settings(options, &settings[2]));
    QL_TRY(job_read_basis(job));
    QL_TRY(job_read_links(job, option_text(options, OPTION_GAUGE)));
    if (option_text(options, OPTION_REUNITARISE))
        QL_TRY(ql_gauge_reunitarise(job->links));
    settings[0].links = job->links;
    const char *action = option_text(options, OPTION_ACTION);
    QL_TRY(ql_operator_create(job->lattice, action, settings, &job->op));
    QL_REQUIRE(!option_text(options, OPTION_KAPPA) || ql_operator_field_shape(job->op).spins > 1,
               "--kappa does not apply to the action %s: use --mass", action);
    if (!job->keeps_links) {
        ql_links_destroy(job->links);
        job->links = NULL;
    }
    return QL_OK;
}

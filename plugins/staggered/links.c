#include "plugins/staggered/links.h"

#include "plugins/staggered/arguments.h"

#include <math.h>
#include <quarkline/plugin/su3.h>
#include <string.h>

ql_status staggered_apply_phases(ql_links *links, const char *convention, const double boundary[4])
{
    enum { X = 1, Y = 2, Z = 4, T = 8 };
    static const ql_link_phases milc = {.mask = {T, T | X, T | X | Y, 0}};
    static const ql_link_phases tifr = {.mask = {Y | Z | T, Z | T, T, 0}, .offset = {1, 0, 1, 0}};
    QL_REQUIRE_SU3("a staggered action", links);
    QL_REQUIRE(!strcmp(convention, "milc") || !strcmp(convention, "tifr"),
               "unknown staggered phases '%s': they must be milc or tifr", convention);
    ql_link_phases phases = strcmp(convention, "milc") ? tifr : milc;
    memcpy(phases.boundary, boundary, sizeof phases.boundary);
    return ql_links_apply_phases(links, &phases);
}

static void run(ql_lattice *lattice, const char *kernel, const smear_arguments *arguments)
{
    ql_run_on_links(lattice, QL_OWN_KERNELS, kernel, arguments, NULL);
}

/* Each direction needs five matrices a site: the four of `work`, and `spare`. */
static ql_status smear_direction(ql_lattice *lattice, smear_arguments *arguments,
                                 const ql_matrices work[4], ql_matrices spare)
{
    memcpy(arguments->inner, work, sizeof arguments->inner);
    arguments->middle[0] = work[arguments->mu];
    arguments->middle[1] = spare;
    run(lattice, "smear_inner", arguments);
    QL_TRY(ql_share_edges(lattice, work, 4, QL_BOTH_PARITIES));
    arguments->first = true;
    for (arguments->nu = 0; arguments->nu < 4; arguments->nu++) {
        if (arguments->nu == arguments->mu)
            continue;
        run(lattice, "smear_middle", arguments);
        QL_TRY(ql_share_edges(lattice, arguments->middle, arguments->weights.lepage != 0 ? 2 : 1,
                              QL_BOTH_PARITIES));
        run(lattice, "smear_outer", arguments);
        arguments->first = false;
    }
    return QL_OK;
}

/* The long links are built last, so until then their room serves as the spare. */
static ql_status smear_with(const ql_links *links, ql_path_weights weights, ql_links *fat,
                            ql_links *work, ql_links *spare, bool spare_is_long)
{
    ql_lattice *lattice = ql_links_lattice(links);
    smear_arguments arguments = {.weights = weights};
    ql_matrices fat_along[4], work_along[4], spare_along[4] = {0};
    QL_TRY(ql_lattice_steps(lattice, 1, &arguments.steps));
    QL_TRY(ql_links_write(fat, fat_along));
    QL_TRY(ql_links_write(work, work_along));
    if (spare)
        QL_TRY(ql_links_write(spare, spare_along));
    ql_links_read(links, arguments.links);
    QL_TRY(ql_share_edges(lattice, arguments.links, 4, QL_BOTH_PARITIES));
    for (arguments.mu = 0; arguments.mu < 4; arguments.mu++) {
        arguments.out = fat_along[arguments.mu];
        QL_TRY(smear_direction(lattice, &arguments, work_along, spare_along[arguments.mu]));
        arguments.out = spare_along[arguments.mu];
        if (spare_is_long)
            run(lattice, "long_link", &arguments);
    }
    return ql_wait(lattice);
}

ql_status staggered_smear(const ql_links *links, ql_path_weights weights, ql_links *fat,
                          ql_links *long_links)
{
    ql_lattice *lattice = ql_links_lattice(links);
    QL_REQUIRE(fat != links && long_links != links && fat != long_links,
               "smearing needs different links for its input and each output");
    QL_REQUIRE_SU3("smearing", links, fat, long_links);
    QL_REQUIRE(isfinite(weights.one_link + weights.naik + weights.three_staple +
                        weights.five_staple + weights.seven_staple + weights.lepage),
               "a smearing weight is not finite");
    ql_links *work = NULL, *spare = NULL;
    ql_status status = ql_links_allocate(lattice, ql_links_colours(links), &work);
    if (status == QL_OK && !long_links && weights.lepage != 0)
        status = ql_links_allocate(lattice, ql_links_colours(links), &spare);
    if (status == QL_OK)
        status = smear_with(links, weights, fat, work, long_links ? long_links : spare, long_links);
    ql_links_destroy(work);
    ql_links_destroy(spare);
    return status;
}

ql_status staggered_project(ql_links *links)
{
    QL_REQUIRE_SU3("the projection on to U(3)", links);
    smear_arguments arguments = {0};
    double failures[QL_MAX_SUMS];
    QL_TRY(ql_links_write(links, arguments.links));
    ql_run_on_links(ql_links_lattice(links), QL_OWN_KERNELS, "project", &arguments, failures);
    QL_TRY(ql_wait(ql_links_lattice(links)));
    QL_REQUIRE(failures[0] == 0, "%.0f links are singular and have no projection on to U(3)",
               failures[0]);
    return QL_OK;
}

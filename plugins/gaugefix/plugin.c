#include "plugins/gaugefix/arguments.h"

#include <math.h>
#include <quarkline/plugin/gauge_fixing.h>
#include <quarkline/plugin/su3.h>

typedef struct {
    ql_lattice *lattice;
    ql_gauge_fixing how;
    gaugefix_arguments arguments;
} fixer;

static double functional_of(const fixer *f, double traces)
{
    return traces / (6 * __builtin_popcount(f->how.directions) * ql_lattice_volume(f->lattice));
}

static void measure(const fixer *f, ql_gauge_fixing_result *result)
{
    gaugefix_arguments arguments = f->arguments;
    double sums[QL_MAX_SUMS];
    arguments.boost = 0;
    ql_run_on_links(f->lattice, QL_OWN_KERNELS, "gaugefix_relax", &arguments, sums);
    result->functional = functional_of(f, sums[0]);
    result->residual.theta = sums[1] / (3 * ql_lattice_volume(f->lattice));
}

/* Odd sites go first, and the functional is the mean of its values after each half, as in MILC. So
 * both reach the same one of the many maxima, and stop at the same sweep. */
static ql_status sweep(const fixer *f, double *functional)
{
    double traces = 0;
    for (int parity = QL_ODD; parity >= QL_EVEN; parity--) {
        ql_member_sums sums;
        ql_run(f->lattice, &(ql_launch){.kernels = QL_OWN_KERNELS,
                                        .name = "gaugefix_relax",
                                        .arguments = &f->arguments,
                                        .members = 1U << parity,
                                        .sums = &sums});
        traces += sums.of[parity][0];
        QL_TRY(ql_share_edges(f->lattice, &f->arguments.rotation, 1, 1U << parity));
    }
    *functional = functional_of(f, traces);
    if (isfinite(traces))
        return QL_OK;
    QL_TRY(ql_wait(f->lattice));
    return QL_FAIL(QL_ERROR_ARGUMENT, "gauge fixing overflowed: the links are far from SU(3)");
}

static bool has_converged(const fixer *f, ql_gauge_fixing_result *result)
{
    const ql_gauge_residual target = f->how.target;
    if (target.change > 0 && !(result->sweeps > 1 && result->residual.change < target.change))
        return false;
    if (target.theta == 0)
        return target.change > 0;
    measure(f, result);
    return result->residual.theta < target.theta;
}

static ql_status relax(const fixer *f, ql_gauge_fixing_result *result)
{
    double functional = 0;
    *result = (ql_gauge_fixing_result){0};
    result->converged = has_converged(f, result);
    while (!result->converged && result->sweeps < f->how.max_sweeps) {
        const double before = functional;
        QL_TRY(sweep(f, &functional));
        result->residual.change = result->sweeps++ ? fabs(functional - before) : 0;
        if (f->how.progress)
            f->how.progress(f->how.progress_context, result->sweeps, functional,
                            result->residual.change);
        result->converged = has_converged(f, result);
    }
    measure(f, result);
    return QL_OK;
}

static ql_status fix_with(fixer *f, ql_links *links, ql_links *work, ql_gauge_fixing_result *result)
{
    gaugefix_arguments *arguments = &f->arguments;
    ql_matrices spare[4];
    QL_TRY(ql_links_write(work, spare));
    QL_TRY(ql_links_write(links, arguments->links));
    QL_TRY(ql_lattice_steps(f->lattice, 1, &arguments->steps));
    arguments->rotation = spare[0];
    ql_run_on_links(f->lattice, QL_OWN_KERNELS, "gaugefix_start", arguments, NULL);
    QL_TRY(ql_share_edges(f->lattice, &arguments->rotation, 1, QL_BOTH_PARITIES));
    QL_TRY(ql_links_share_edges(links));
    QL_TRY(relax(f, result));
    QL_TRY(ql_wait(f->lattice)); /* a failure on any rank leaves the links as they were */
    ql_run_on_links(f->lattice, QL_OWN_KERNELS, "gaugefix_transform", arguments, NULL);
    return ql_wait(f->lattice);
}

static ql_status fix(ql_links *links, ql_gauge_fixing how, ql_gauge_fixing_result *result)
{
    QL_REQUIRE_SU3("gauge fixing", links);
    QL_REQUIRE(how.directions >= 1 && how.directions <= QL_LANDAU_GAUGE,
               "the directions to fix are %u: they must be a set of bits from 1 to 15",
               how.directions);
    QL_REQUIRE(how.boost >= 0 && how.boost <= 2, "the boost is %g: it must lie between 0 and 2",
               how.boost);
    QL_REQUIRE(how.max_sweeps >= 0, "the number of sweeps is negative: %d", how.max_sweeps);
    QL_REQUIRE(how.target.change >= 0 && how.target.theta >= 0,
               "the gauge-fixing targets are %g and %g: each must be 0 or more", how.target.change,
               how.target.theta);
    fixer f = {ql_links_lattice(links),
               how,
               {.directions = how.directions, .boost = how.boost > 0 ? how.boost : 1.8}};
    ql_links *work = NULL;
    QL_TRY(ql_links_allocate(f.lattice, 3, &work));
    const ql_status status = fix_with(&f, links, work, result);
    ql_links_destroy(work);
    return status;
}

static const ql_gauge_fixing_interface fixing = {fix};
static const ql_interface interfaces[] = {{"gauge-fixing", &fixing}, {0}};

const ql_plugin quarkline_plugin = {QL_PLUGIN_MAGIC, QL_PLUGIN_ABI, "gaugefix",
                                    "Landau and Coulomb gauge fixing", interfaces};

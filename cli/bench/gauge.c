/* The group "gauge": measurements, updates and gauge fixing, on a copy of the links. */
#include "cli/bench/objects.h"

#include <quarkline/gauge.h>
#include <quarkline/gauge_fixing.h>

enum { OVER_RELAXATIONS = 4, FIXING_SWEEPS = 10 };

static ql_status prepare(bench_run *run, bench_row *row)
{
    return row->needs_su3 ? bench_copy_links(run, 1) : bench_need_links(run, 1);
}

static ql_status plaquette(bench_run *run, bench_row *row)
{
    row->cost = matrix_cost(run->choices.colours, 6 * 2, 4);
    ql_plaquette unused;
    return ql_gauge_plaquette(run->job->links, &unused);
}

static ql_status reunitarise(bench_run *run, bench_row *row)
{
    row->cost = matrix_cost(3, 2, 8);
    return ql_gauge_reunitarise(run->links[0]);
}

/* A pass has eight steps. Each reads the links of both parities, all but one field of them for the
 * staples, and writes that one. Drawing random numbers is not counted. */
static ql_status sweep(bench_run *run, bench_row *row)
{
    const int over_relaxations = *(const int *)row->variant;
    row->cost = matrix_cost(3, STAPLE_PRODUCTS + 4 * 3, 4 * (8 + 1));
    row->passes = 1 + over_relaxations;
    return ql_gauge_heat_bath(run->links[0], (ql_heat_bath){6, 2, 0, over_relaxations});
}

/* Each parity in turn reads the links and the other's rotations, and rewrites its own. */
static ql_status fix(bench_run *run, bench_row *row)
{
    const ql_gauge_fixing how = {*(const int *)row->variant, .max_sweeps = FIXING_SWEEPS};
    const int legs = 2 * __builtin_popcount(how.directions);
    row->cost = matrix_cost(3, legs + 4, legs + 3);
    row->passes = FIXING_SWEEPS;
    ql_gauge_fixing_result unused;
    return ql_gauge_fix(run->links[0], how, &unused);
}

ql_status bench_gauge(bench_run *run)
{
    const bench_row rows[] = {
        {NULL, "plaquette", .prepare = prepare, plaquette},
        {NULL, "reunitarise", .prepare = prepare, reunitarise, NULL, true},
        {NULL, "heat-bath", .prepare = prepare, sweep, &(int){0}, true},
        {NULL, "generate-pass", .prepare = prepare, sweep, &(int){OVER_RELAXATIONS}, true},
        {NULL, "coulomb-sweep", .prepare = prepare, fix, &(int){QL_COULOMB_GAUGE}, true},
        {NULL, "landau-sweep", .prepare = prepare, fix, &(int){QL_LANDAU_GAUGE}, true}};
    return bench_time_each(run, rows, sizeof rows / sizeof rows[0]);
}

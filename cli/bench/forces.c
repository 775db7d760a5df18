/* The group "forces": the steps of molecular dynamics. The momenta are run->links[0]. */
#include "cli/bench/hisq.h"
#include "cli/bench/objects.h"

#include <quarkline/gauge.h>

enum { FORCE_VECTORS = 12 };
static const double time_step = 0.01;

static ql_status prepare_gauge(bench_run *run, bench_row *row)
{
    (void)row;
    return bench_copy_links(run, 2);
}

static ql_status gauge_force(bench_run *run, int kinds)
{
    ql_loop loops[QL_SYMANZIK_LOOPS];
    const int count = ql_gauge_symanzik_loops(kinds, (const double[]){2, -0.1, -0.01}, loops);
    return ql_gauge_force(run->links[0], run->job->links, count, loops, time_step);
}

static ql_status wilson_force(bench_run *run, bench_row *row)
{
    row->cost = matrix_cost(3, STAPLE_PRODUCTS, 12);
    return gauge_force(run, 1);
}

/* Counted path by path: each link lies in 18 rectangles and 24 bent loops. */
static ql_status symanzik_force(bench_run *run, bench_row *row)
{
    row->cost = matrix_cost(3, STAPLE_PRODUCTS + 4 * (18 + 24) * 4, 12);
    return gauge_force(run, 3);
}

/* The exponential takes one product, since a cube is a sum of lower powers. */
static ql_status update(bench_run *run, bench_row *row)
{
    row->cost = matrix_cost(3, 4 * 2, 12);
    return ql_gauge_update(run->links[1], run->links[0], time_step, QL_EXPONENTIAL_EXACT);
}

static ql_status prepare_one_link(bench_run *run, bench_row *row)
{
    QL_TRY(bench_copy_links(run, row->action->long_links ? 3 : 1));
    return bench_make_fields(run, 1,
                             (ql_field_shape){1, 3, FORCE_VECTORS, QL_ALL_SITES, QL_DOUBLE});
}

static ql_status prepare_hisq(bench_run *run, bench_row *row)
{
    QL_TRY(prepare_one_link(run, row));
    for (int i = 1; i < 3; i++)
        QL_TRY(ql_staggered_smear(run->job->links, hisq_first_level, run->links[i], NULL));
    return ql_staggered_project(run->links[2]);
}

/* Three vectors are as large as a matrix, and their outer products are one matrix product. */
static ql_status one_link_force(bench_run *run, bench_row *row)
{
    row->cost = matrix_cost(3, 4 * (FORCE_VECTORS / 3.0 + 1), 12 + FORCE_VECTORS / 3.0);
    double weights[FORCE_VECTORS];
    for (int k = 0; k < FORCE_VECTORS; k++)
        weights[k] = 1;
    return ql_staggered_one_link_force(run->links[0], run->job->links,
                                       (ql_force_vectors){run->fields[0], run->fields[0]}, weights,
                                       time_step);
}

/* Differentiating a product takes two. */
static ql_status hisq_force(bench_run *run, bench_row *row)
{
    row->cost = matrix_cost(3, 2 * HISQ_PRODUCTS + 4 * (2 * FORCE_VECTORS / 3.0 + 1),
                            20 + FORCE_VECTORS / 3.0);
    ql_hisq_weights weights[FORCE_VECTORS];
    for (int k = 0; k < FORCE_VECTORS; k++)
        weights[k] = (ql_hisq_weights){1, 0, hisq_second_level.naik};
    const ql_hisq_links links = {run->job->links,  run->links[1],     run->links[2],
                                 hisq_first_level, hisq_second_level, .filter = 5e-5};
    return ql_staggered_hisq_force(run->links[0], links,
                                   (ql_force_vectors){run->fields[0], run->fields[0]}, weights,
                                   time_step);
}

ql_status bench_forces(bench_run *run)
{
    const bench_row rows[] = {
        {NULL, "wilson-force", .prepare = prepare_gauge, .call = wilson_force, .needs_su3 = true},
        {NULL, "symanzik-force", .prepare = prepare_gauge, .call = symanzik_force,
         .needs_su3 = true},
        {NULL, "update", .prepare = prepare_gauge, .call = update, .needs_su3 = true},
        {bench_action_named("staggered"), "force", .batch = FORCE_VECTORS,
         .prepare = prepare_one_link, .call = one_link_force, .needs_su3 = true},
        {bench_action_named("hisq"), "force", .batch = FORCE_VECTORS, .prepare = prepare_hisq,
         .call = hisq_force, .needs_su3 = true}};
    return bench_time_each(run, rows, sizeof rows / sizeof rows[0]);
}

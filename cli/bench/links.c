/* The group "links": each action's set-up, and the steps of staggered link construction. */
#include "cli/bench/hisq.h"
#include "cli/bench/objects.h"

static ql_status need_links(bench_run *run, bench_row *row)
{
    (void)row;
    return bench_need_links(run, 1);
}

/* All that comes before a default solve. The bytes are the links, read and written, and for clover
 * the term and its inverse, each the size of four links. Inverting takes as much as 8 products. */
static ql_status set_up(bench_run *run, bench_row *row)
{
    const bench_action *action = row->action;
    QL_TRY(bench_create_operator(run, action));
    row->cost = matrix_cost(ql_operator_field_shape(run->job->op).colours,
                            action->products + 8 * action->clover,
                            8 + 4 * action->long_links + 8 * action->clover);
    return ql_solver_create(run->job->op, NULL, &run->job->solver);
}

static ql_status prepare_step(bench_run *run, bench_row *row)
{
    (void)row;
    return bench_copy_links(run, 2);
}

static ql_status fat7(bench_run *run, bench_row *row)
{
    row->cost = matrix_cost(3, FAT7_PRODUCTS, 8);
    return ql_staggered_smear(run->job->links, hisq_first_level, run->links[0], NULL);
}

static ql_status project(bench_run *run, bench_row *row)
{
    row->cost = matrix_cost(3, PROJECTION_PRODUCTS, 8);
    return ql_staggered_project(run->links[0]);
}

static ql_status fat_and_long(bench_run *run, bench_row *row)
{
    row->cost = matrix_cost(3, ASQTAD_PRODUCTS, 12);
    return ql_staggered_smear(run->job->links, hisq_second_level, run->links[0], run->links[1]);
}

ql_status bench_links(bench_run *run)
{
    for (const bench_action *action = bench_actions; action->name; action++)
        QL_TRY(
            bench_time(run, (bench_row){action, "set-up", .prepare = need_links, .call = set_up}));
    bench_release_operator(run);
    const bench_action *hisq = bench_action_named("hisq");
    const bench_row steps[] = {
        {hisq, "fat7", .prepare = prepare_step, .call = fat7},
        {hisq, "project", .prepare = prepare_step, .call = project},
        {hisq, "fat-and-long", .prepare = prepare_step, .call = fat_and_long}};
    return bench_time_each(run, steps, sizeof steps / sizeof steps[0]);
}

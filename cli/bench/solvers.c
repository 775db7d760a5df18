/* The group "solvers": whole solves from noise to a true residual. A row's precision is the one
 * that it iterates in, and its figures for a site are those of one iteration and source. */
#include "cli/bench/objects.h"

#include <math.h>
#include <quarkline/eigen.h>

enum { SHIFTS = 8, MODES = 4, MOST_APPLICATIONS = 200, MOST_ITERATIONS = 10000 };

typedef struct {
    const char *name;
    ql_method method;
    int shifts;
    /* In an iteration: Schur operators on Wilson-type and on staggered actions, or 0 where the
     * method does not apply, and further passes over vectors. Multigrid's work is not counted. */
    int operators[2], passes;
} solver_kind;

static const solver_kind kinds[] = {{"cg", QL_METHOD_CG, 0, {2, 1}, 6},
                                    {"bicgstab", QL_METHOD_BICGSTAB, 0, {2, 0}, 12},
                                    {"multi-shift", QL_METHOD_CG, SHIFTS, {0, 1}, 6},
                                    {"multigrid", QL_METHOD_MULTIGRID, 0, {1, 0}, 0}};

static int operators_of(const solver_kind *kind, const bench_action *action)
{
    return kind->operators[!action->wilson_type];
}

static int solutions_of(const bench_row *row)
{
    const solver_kind *kind = row->variant;
    return row->batch * (kind->shifts ? kind->shifts : 1);
}

static ql_status need_thermal_operator(bench_run *run, const bench_action *action)
{
    QL_TRY(bench_need_links(run, run->choices.sweeps));
    return bench_need_operator(run, action);
}

static ql_status prepare(bench_run *run, bench_row *row)
{
    static const ql_inner_precision inner[] = {QL_INNER_DOUBLE, QL_INNER_SINGLE, QL_INNER_HALF};
    const solver_kind *kind = row->variant;
    cli_job *job = run->job;
    QL_TRY(need_thermal_operator(run, row->action));
    const bench_stencil stencil = bench_stencil_of(run, row);
    if (kind->passes)
        row->cost = add_cost(vector_cost(stencil, kind->passes), operators_of(kind, row->action),
                             schur_cost(stencil));
    ql_field_shape shape = bench_shape_of(run, row, kind->shifts ? QL_EVEN : QL_ALL_SITES);
    shape.precision = QL_DOUBLE;
    QL_TRY(bench_make_fields(run, 1, shape));
    QL_REQUIRE(row->batch <= INT_MAX / SHIFTS, "a batch of %d is too large", row->batch);
    shape.count = solutions_of(row);
    QL_TRY(ql_field_create(job->lattice, shape, &run->fields[1]));
    QL_TRY(bench_make_host(run, shape.count * sizeof(ql_solve_result)));
    const double start = seconds_now();
    QL_TRY(ql_solver_create(job->op,
                            &(ql_solver_options){kind->method, inner[row->precision],
                                                 MOST_ITERATIONS, .expected_sources = row->batch},
                            &job->solver));
    row->details = json_pack("{sf}", "setup_seconds", seconds_now() - start);
    return QL_OK;
}

/* A source's iterations are those of its lightest shift, whose results come first. */
static void describe(bench_row *row, const ql_solve_result *results)
{
    ql_solve_result worst = {.converged = true};
    double total = 0;
    for (int i = 0; i < solutions_of(row); i++) {
        worst.converged &= results[i].converged;
        worst.residual.l2 = fmax(worst.residual.l2, results[i].residual.l2);
        if (results[i].iterations > worst.iterations)
            worst.iterations = results[i].iterations;
        total += i < row->batch ? results[i].iterations : 0;
    }
    row->passes = fmax(total, 1) / 2;
    json_object_update_new(row->details, json_pack("{si sb so}", "iterations", worst.iterations,
                                                   "converged", worst.converged, "true_residual",
                                                   report_number(worst.residual.l2)));
}

static ql_status solve(bench_run *run, bench_row *row)
{
    const solver_kind *kind = row->variant;
    double shifts[SHIFTS];
    ql_residual targets[SHIFTS];
    for (int i = 0; i < SHIFTS; i++) {
        shifts[i] = ldexp(4 * run->choices.mass * run->choices.mass, i);
        targets[i] = (ql_residual){.l2 = run->choices.tolerance};
    }
    ql_solver *solver = run->job->solver;
    ql_field *x = run->fields[1], *b = run->fields[0];
    QL_TRY(kind->shifts ? ql_solve_shifts(solver, QL_EVEN, SHIFTS, shifts, x, b, targets, run->host)
                        : ql_solve(solver, x, b, targets[0], run->host));
    describe(row, run->host);
    return QL_OK;
}

static ql_status prepare_lanczos(bench_run *run, bench_row *row)
{
    QL_TRY(need_thermal_operator(run, row->action));
    row->cost = schur_cost(bench_stencil_of(run, row));
    ql_field_shape shape = bench_shape_of(run, row, QL_EVEN);
    shape.count = MODES;
    return bench_make_fields(run, 1, shape);
}

/* It is stopped early, and so gives only a rate. */
static ql_status lanczos(bench_run *run, bench_row *row)
{
    const ql_eigen_options options = {.basis_size = MODES + 12,
                                      .max_applications = MOST_APPLICATIONS};
    double values[MODES];
    ql_eigen_result result;
    QL_TRY(ql_eigensolve(run->job->op, QL_EVEN, &options, run->fields[0], values, &result));
    row->passes = (double)result.applications / 2;
    return QL_OK;
}

/* Unless rows are named, only the two actions in most use get every precision and a batch. */
static bool is_usual(const cli_options *options, const bench_row *row)
{
    const solver_kind *kind = row->variant;
    const bench_action *action = row->action;
    const bool named = option_text(options, OPTION_ACTION) || option_text(options, OPTION_KERNEL);
    const bool leading = !action->is_variant && (action->clover || action->long_links);
    const bool first_choice = kind == &kinds[action->wilson_type];
    if (row->batch > 1 && !option_text(options, OPTION_BATCH))
        return leading && first_choice && row->precision == QL_SINGLE;
    if (row->precision != QL_SINGLE && !option_text(options, OPTION_PRECISION))
        return first_choice && (leading || named);
    return named || leading || (first_choice && !action->is_variant);
}

static ql_status time_action(bench_run *run, bench_row row)
{
    for (size_t k = 0; k < sizeof kinds / sizeof kinds[0]; k++)
        for (row.precision = QL_DOUBLE; row.precision <= QL_HALF; row.precision++)
            for (int i = 0; i < run->choices.batch_count; i++) {
                row.kernel = kinds[k].name;
                row.variant = &kinds[k];
                row.batch = run->choices.batches[i];
                if (operators_of(&kinds[k], row.action) && is_usual(run->job->options, &row) &&
                    (kinds[k].method != QL_METHOD_MULTIGRID || row.precision == QL_SINGLE))
                    QL_TRY(bench_time(run, row));
            }
    return QL_OK;
}

ql_status bench_solvers(bench_run *run)
{
    bench_row row = {.needs_su3 = !run->job->format, .is_long = true};
    for (row.action = bench_actions; row.action->name; row.action++) {
        row.prepare = prepare;
        row.call = solve;
        QL_TRY(time_action(run, row));
        if (row.action == bench_action_named("hisq"))
            QL_TRY(bench_time(run, (bench_row){row.action, "lanczos", QL_SINGLE, 1, prepare_lanczos,
                                               lanczos, .is_long = true}));
    }
    return QL_OK;
}

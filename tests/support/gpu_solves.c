#include "tests/support/gpu_solves.h"

#include <stdlib.h>

/* Not a whole number of tiles. */
static const box shape = {{2, 6, 2, 6}};

static void absorb(uint64_t *hash, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        *hash = *hash * 1000003 + ((const unsigned char *)bytes)[i] + 1;
}

static void note_progress(void *hash, int iterations, double residual)
{
    absorb(hash, &iterations, sizeof iterations);
    absorb(hash, &residual, sizeof residual);
}

void begin_solves(solve_run *run, solve_case what)
{
    static const matrix *links;
    static const number *sources;
    links = links ? links : random_links(shape, 0.5);
    sources = sources ? sources : random_numbers(12UL * MOST_SOLUTIONS * volume_of(shape));
    *run = (solve_run){
        .f = make_bare_fixture(shape, (recipe){what.action, what.mass, {0, 0, 0, 1}, NULL, links}),
        .what = what,
        .count = what.shifts ? what.shifts : what.sources};
    what.options.progress = note_progress;
    what.options.progress_context = &run->bits;
    OK(ql_solver_create(run->f.op, &what.options, &run->solver));
    run->x = make_field(&run->f, QL_ALL_SITES, QL_DOUBLE, run->count, NULL);
    run->b = make_field(&run->f, QL_ALL_SITES, QL_DOUBLE, what.sources, sources);
}

void run_solve(solve_run *run, double tolerance)
{
    double shifts[MOST_SOLUTIONS];
    ql_residual targets[MOST_SOLUTIONS];
    for (int i = 0; i < MOST_SOLUTIONS; i++) {
        shifts[i] = 0.05 * (1 + i * i * i);
        targets[i] = (ql_residual){tolerance, 0};
    }
    OK(run->what.shifts ? ql_solve_shifts(run->solver, QL_EVEN, run->count, shifts, run->x, run->b,
                                          targets, run->results)
                        : ql_solve(run->solver, run->x, run->b, targets[0], run->results));
}

void end_solves(solve_run *run)
{
    for (int i = 0; i < run->count; i++) {
        absorb(&run->bits, vector_of(&run->f, run->x, i), run->f.length * sizeof(number));
        absorb(&run->bits, &run->results[i].iterations, sizeof(int));
    }
    ql_solver_destroy(run->solver);
    destroy_fixture(&run->f);
}

uint64_t bits_of_solve(solve_case what, const char *variable, const char *value)
{
    solve_run run;
    setenv(variable, value, 1);
    begin_solves(&run, what);
    run_solve(&run, 1e-10);
    for (int i = 0; i < run.count; i++)
        cr_expect(what.options.max_iterations
                      ? run.results[i].iterations == what.options.max_iterations
                      : run.results[i].converged,
                  "%s, %s=%s", what.action, variable, value);
    end_solves(&run);
    return run.bits;
}

/* Batches: members end at their own time, and there are as many as memory has room for. */
#include "core/lattice.h"
#include "tests/support/fixture.h"

#include <math.h>

enum { COUNT = 7 };
static const box shape = {{4, 2, 6, 4}};

typedef struct {
    int batches;
} watcher;

static void count_batches(void *context, int iterations, double residual)
{
    watcher *seen = context;
    (void)residual;
    seen->batches += iterations == 1;
}

static ql_field *solve_all(fixture *f, const number *b, const number *guess, watcher *seen,
                           ql_solve_result *results)
{
    ql_field *x = make_field(f, QL_ALL_SITES, QL_DOUBLE, COUNT, guess);
    ql_solver *solver = NULL;
    OK(ql_solver_create(f->op,
                        &(ql_solver_options){
                            .use_guess = true, .progress = count_batches, .progress_context = seen},
                        &solver));
    OK(ql_solve(solver, x, make_field(f, QL_ALL_SITES, QL_DOUBLE, COUNT, b),
                (ql_residual){1e-10, 0}, results));
    ql_solver_destroy(solver);
    return x;
}

/* A member that stayed in the batch would go on past its target, and differ from a solve alone. */
Test(batch, lets_each_member_leave_when_it_is_done)
{
    for (int action = 0; action < 2; action++) {
        fixture f =
            make_fixture(shape, (recipe){all_actions[action], 0.3, {0, 0, 0, 1}, NULL, NULL});
        number *guess = random_numbers(COUNT * f.length),
               *b = allocate(COUNT * f.length, sizeof *b);
        for (int i = 0; i < COUNT; i++)
            memcpy(b + i * f.length,
                   sum_of(f.length, 1, naive_apply(&f.naive, false, guess + i * f.length),
                          pow(0.01, i) * 10, random_numbers(f.length)),
                   f.length * sizeof *b);
        ql_solve_result results[COUNT];
        watcher seen = {0};
        const ql_field *x = solve_all(&f, b, guess, &seen, results);
        cr_expect(seen.batches == 1 && results[COUNT - 1].iterations == 0);
        for (int i = 0; i + 1 < COUNT; i++) {
            const double residual = relative_error(
                f.length, naive_apply(&f.naive, false, vector_of(&f, x, i)), b + i * f.length);
            cr_expect(residual < 1e-10 && residual > 1e-12, "member %d ends at %g", i, residual);
            cr_expect_gt(results[i].iterations, results[i + 1].iterations);
        }
        destroy_fixture(&f);
    }
}

Test(batch, shrinks_when_its_work_vectors_cannot_be_allocated)
{
    fixture f = make_bare_fixture(shape, (recipe){"staggered", 0.3, {0, 0, 0, 1}, NULL, NULL});
    ql_solve_result results[COUNT];
    watcher seen = {0};
    /* A CPU refuses a request above this, which is what four sources' work vectors take. */
    f.lattice->device->memory_bytes = 4UL * 288 * volume_of(shape);
    solve_all(&f, random_numbers(COUNT * f.length), NULL, &seen, results);
    cr_expect(results[COUNT - 1].converged);
    cr_expect(seen.batches > 1 || ql_lattice_device(f.lattice) != QL_DEVICE_CPU);
    destroy_fixture(&f);
}

Test(batch, shrinks_to_fit_the_memory_and_keeps_its_bits)
{
    /* A staggered source's work vectors take 288 bytes a site, and may have a quarter of it all. */
    const struct {
        double bytes_a_site;
        int batches;
    } cases[] = {{1e6, 1}, {4 * 288 * 3, 3}, {600, COUNT}};
    fixture f = make_fixture(shape, (recipe){"staggered", 0.3, {0, 0, 0, 1}, NULL, NULL});
    const number *b = random_numbers(COUNT * f.length);
    const ql_field *first = NULL;
    for (int i = 0; i < 3; i++) {
        f.lattice->memory_per_site = cases[i].bytes_a_site;
        ql_solve_result results[COUNT];
        watcher seen = {0};
        const ql_field *x = solve_all(&f, b, NULL, &seen, results);
        first = first ? first : x;
        cr_expect_eq(seen.batches, cases[i].batches);
        for (int k = 0; k < COUNT; k++)
            cr_expect(results[k].converged &&
                      !memcmp(vector_of(&f, x, k), vector_of(&f, first, k), f.length * sizeof *b));
    }
    destroy_fixture(&f);
}

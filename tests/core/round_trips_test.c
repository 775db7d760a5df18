/* Lattices just large enough for the staggered Schur operator to read its links only once. */
#include "tests/support/fixture.h"

#include <omp.h>

static fixture make_large_fixture(box shape, bool improved)
{
    if (getenv("QL_TEST_EMULATED"))
        cr_skip_test("only a CPU makes round trips");
    const size_t numbers = 36UL * volume_of(shape);
    fixture f = {.lattice = make_lattice(shape),
                 .naive = {shape, 1, 4, (matrix *)random_numbers(numbers), NULL},
                 .length = numbers / 12};
    if (improved)
        f.naive.long_links = (matrix *)sum_of(numbers, 0.1, random_numbers(numbers), 0,
                                              (const number *)f.naive.links);
    ql_links *fat = make_links(f.lattice, f.naive.links);
    ql_links *lines = make_links(f.lattice, f.naive.long_links);
    const ql_setting settings[] = {{"fat-links", .links = fat},
                                   {"mass", .value = {2}},
                                   {improved ? "long-links" : NULL, .links = lines},
                                   {0}};
    OK(ql_operator_create(f.lattice, "improved-staggered", settings, &f.op));
    ql_links_destroy(fat);
    ql_links_destroy(lines);
    return f;
}

Test(round_trips, give_the_schur_operator_whatever_came_before)
{
    for (int improved = 0; improved < 2; improved++) {
        fixture f = make_large_fixture((box){{10, 8, 6, improved ? 30 : 60}}, improved);
        const number *in = random_numbers(2 * f.length);
        const number *expected = naive_schur(&f.naive, false, 16, in);
        for (int variant = 0; variant < 8; variant++) {
            const int precision = variant % 2, parity = variant / 2 % 2;
            ql_field *field = make_field(&f, parity, precision, 1 + variant / 4, in);
            OK(ql_operator_schur(f.op, variant % 3 == 0, parity, field, field));
            BELOW(relative_error(f.length, vector_of(&f, field, 0),
                                 on_parity(&f.naive, parity, expected)),
                  2 * tolerance_of[precision]);
        }
        destroy_fixture(&f);
    }
}

Test(round_trips, with_16_bit_links_converge_alike_on_any_number_of_threads)
{
    fixture f = make_large_fixture((box){{10, 12, 12, 20}}, true);
    const number *b = random_numbers(f.length), *first = NULL;
    for (int threads = 1; threads <= 3; threads += 2) {
        ql_solve_result result;
        omp_set_num_threads(threads);
        const number *x = solved(&f, (ql_solver_options){.method = QL_METHOD_CG}, b,
                                 (ql_residual){1e-6, 0}, &result);
        cr_expect(result.converged && result.inner_precision == QL_INNER_HALF_LINKS);
        first = first ? first : x;
        cr_expect_eq(relative_error(f.length, x, first), 0);
    }
    BELOW(relative_error(f.length, naive_apply(&f.naive, false, first), b), 1e-6);
    destroy_fixture(&f);
}

/* Also large enough to end the pass with 16-bit links, and to finish the shifts a few at a time. */
Test(round_trips, serve_shifts_that_each_meet_their_target)
{
    enum { SHIFTS = 5 };
    const double shifts[SHIFTS] = {10, 1, 4, 1.5, 25};
    const ql_residual targets[SHIFTS] = {{1e-8, 0}};
    fixture f = make_large_fixture((box){{12, 12, 12, 30}}, false);
    const number *b = on_parity(&f.naive, QL_ODD, random_numbers(f.length));
    ql_field *x = make_field(&f, QL_ODD, QL_DOUBLE, SHIFTS, NULL);
    ql_solver *solver = NULL;
    ql_solve_result results[SHIFTS];
    OK(ql_solver_create(f.op, NULL, &solver));
    OK(ql_solve_shifts(solver, QL_ODD, SHIFTS, shifts, x, make_field(&f, QL_ODD, QL_DOUBLE, 1, b),
                       targets, results));
    for (int i = 0; i < SHIFTS; i++) {
        const number *found = naive_schur(&f.naive, false, shifts[i], vector_of(&f, x, i));
        BELOW(relative_error(f.length, found, b), 1e-8);
    }
    cr_expect(results[1].iterations > 50, "only %d iterations", results[1].iterations);
    ql_solver_destroy(solver);
    destroy_fixture(&f);
}

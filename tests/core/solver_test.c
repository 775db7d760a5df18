/* Every residual here is recomputed with the naive operators. */
#include "tests/support/fixture.h"

#include <math.h>
#include <omp.h>

static const box small = {{4, 2, 6, 4}};
static const ql_residual tight = {1e-11, 0};

static fixture problem(const char *action, double mass)
{
    return make_fixture(small, (recipe){action, mass, {0, 0, 0, 1}, NULL, NULL});
}

static double residual_of(const fixture *f, bool dagger, const number *x, const number *b)
{
    return relative_error(f->length, naive_apply(&f->naive, dagger, x), b);
}

static ql_solve_result expect_solution(fixture *f, ql_solver_options options, const number *b)
{
    ql_solve_result result;
    const double residual =
        residual_of(f, options.dagger, solved(f, options, b, tight, &result), b);
    cr_expect(result.converged, "method %d, precision %d", options.method, options.inner_precision);
    BELOW(residual, tight.l2);
    BELOW(fabs(result.residual.l2 - residual), 1e-13);
    return result;
}

Test(solver, converges_with_every_method_and_precision)
{
    for (int action = 0; action < 4; action++) {
        fixture f = problem(all_actions[action], action ? 0.1 : -0.3);
        for (int variant = 0; variant < 15; variant++) {
            const ql_solver_options options = {variant % 3, variant / 3, .dagger = variant % 2};
            const ql_solve_result result = expect_solution(&f, options, random_numbers(f.length));
            /* Nothing here is hard enough to need a change of plan. */
            cr_expect(options.method == QL_METHOD_AUTO || result.method == options.method);
            cr_expect(options.inner_precision == QL_INNER_AUTO ||
                      result.inner_precision == options.inner_precision);
        }
        destroy_fixture(&f);
    }
}

Test(solver, takes_few_more_iterations_in_low_precision)
{
    fixture f =
        make_fixture((box){{6, 6, 6, 6}}, (recipe){"staggered", 0.05, {0, 0, 0, 1}, NULL, NULL});
    const number *b = random_numbers(f.length);
    const int exact =
        expect_solution(&f, (ql_solver_options){.inner_precision = QL_INNER_DOUBLE}, b).iterations;
    BELOW(expect_solution(&f, (ql_solver_options){0}, b).iterations, 1.15 * exact);
    destroy_fixture(&f);
}

Test(solver, ignores_the_scale_of_the_source)
{
    const double scales[] = {1e-30, 1e30, 1e-250, 1e250};
    for (int action = 0; action < 2; action++) {
        fixture f = problem(all_actions[action], 0.3);
        const number *b = random_numbers(f.length);
        for (ql_inner_precision inner = QL_INNER_HALF; inner <= QL_INNER_DOUBLE; inner++) {
            const ql_solver_options options = {.inner_precision = inner};
            const int iterations = expect_solution(&f, options, b).iterations;
            for (int i = 0; i < 4; i++)
                cr_expect_eq(
                    expect_solution(&f, options, sum_of(f.length, scales[i], b, 0, b)).iterations,
                    iterations);
        }
        destroy_fixture(&f);
    }
}

Test(solver, gives_each_member_of_a_batch_its_own_solve)
{
    enum { COUNT = 14, ZERO = 3 };
    for (int action = 0; action < 4; action += 3) {
        fixture f = problem(all_actions[action], 0.2);
        number *b = random_numbers(COUNT * f.length);
        for (size_t i = 0; i < COUNT * f.length; i++)
            b[i] *= i / f.length == ZERO ? 0 : pow(1e4, (int)(i / f.length) - 7);
        ql_field *x =
            make_field(&f, QL_ALL_SITES, QL_DOUBLE, COUNT, random_numbers(COUNT * f.length));
        ql_solver *solver = NULL;
        ql_solve_result results[COUNT], alone;
        OK(ql_solver_create(f.op, NULL, &solver));
        OK(ql_solve(solver, x, make_field(&f, QL_ALL_SITES, QL_DOUBLE, COUNT, b), tight, results));
        for (int index = 0; index < COUNT; index++) {
            const number *own = b + index * f.length, *found = vector_of(&f, x, index);
            cr_expect(results[index].converged);
            cr_expect(!memcmp(found, solved(&f, (ql_solver_options){0}, own, tight, &alone),
                              f.length * sizeof *found));
            if (index != ZERO)
                BELOW(residual_of(&f, false, found, own), tight.l2);
            else
                cr_expect(results[index].iterations == 0 &&
                          dot_product(f.length, found, found) == 0);
        }
        ql_solver_destroy(solver);
        destroy_fixture(&f);
    }
}

Test(solver, solves_on_one_parity_and_uses_a_guess)
{
    for (int variant = 0; variant < 4; variant++) {
        const int parity = variant % 2;
        fixture f = problem(variant / 2 ? "asqtad" : "wilson", 0.1);
        const number *b = on_parity(&f.naive, parity, random_numbers(f.length));
        ql_field *source = make_field(&f, QL_ALL_SITES, QL_DOUBLE, 1, b);
        /* A guess this bad has to be thrown away. */
        ql_field *x = make_field(&f, parity, QL_DOUBLE, 1, sum_of(f.length, 1e200, b, 0, b));
        ql_solver *solver = NULL;
        ql_solve_result rough, rest, again;
        OK(ql_solver_create(f.op, &(ql_solver_options){.use_guess = true}, &solver));
        OK(ql_solve_schur(solver, parity, x, source, (ql_residual){1e-9, 0}, &rough));
        OK(ql_solve_schur(solver, parity, x, source, tight, &rest));
        OK(ql_solve_schur(solver, parity, x, source, tight, &again));
        BELOW(relative_error(
                  f.length,
                  naive_schur(&f.naive, false, pow(f.naive.diagonal, 2), vector_of(&f, x, 0)), b),
              tight.l2);
        cr_expect(rest.converged && rest.iterations < rough.iterations / 2);
        cr_expect(again.converged && again.iterations == 0);
        OK(ql_solve_schur(solver, 1 - parity, make_field(&f, 1 - parity, QL_DOUBLE, 1, b), source,
                          tight, &again));
        cr_expect(again.converged && again.iterations == 0 && again.residual.l2 == 0);
        ql_solver_destroy(solver);
        destroy_fixture(&f);
    }
}

Test(solver, copes_with_no_diagonal_and_with_negative_masses)
{
    const double masses[] = {0, 1e-9, 2e-6, -0.1};
    for (int i = 0; i < 4; i++) {
        fixture f = make_fixture(
            small, (recipe){"staggered", masses[i], {0, 1, 0, 1}, NULL, random_links(small, 0.3)});
        expect_solution(&f, (ql_solver_options){0}, random_numbers(f.length));
        destroy_fixture(&f);
    }
}

Test(solver, reports_the_true_residual_when_it_cannot_converge)
{
    for (int action = 0; action < 2; action++) {
        fixture f = problem(all_actions[action], 0.01);
        const number *b = random_numbers(f.length);
        ql_solve_result result;
        const number *x = solved(&f, (ql_solver_options){.max_iterations = 3}, b, tight, &result);
        cr_expect(!result.converged && result.iterations == 3);
        BELOW(fabs(result.residual.l2 - residual_of(&f, false, x, b)), 1e-13);
        BELOW(result.residual.l2, 1);
        x = solved(&f, (ql_solver_options){0}, b, (ql_residual){1e-25, 0}, &result);
        cr_expect(!result.converged && result.iterations < 5000);
        BELOW(residual_of(&f, false, x, b), 1e-14);
        destroy_fixture(&f);
    }
}

Test(solver, gives_up_on_a_singular_operator)
{
    for (int action = 0; action < 2; action++) {
        fixture f = make_fixture(
            small, (recipe){.action = all_actions[action], .links = random_links(small, 0)});
        const number *b = random_numbers(f.length);
        ql_solve_result result;
        const number *x =
            solved(&f, (ql_solver_options){.max_iterations = 3000}, b, tight, &result);
        cr_expect(!result.converged);
        BELOW(result.residual.l2, 1 + 1e-12);
        cr_expect(isfinite(creal(dot_product(f.length, x, x))));
        destroy_fixture(&f);
    }
}

Test(solver, raises_the_precision_when_it_stalls)
{
    /* Nearly free and periodic, so the lowest modes are far below what 16 bits can resolve. */
    fixture f = make_fixture(
        small, (recipe){.action = "staggered", .mass = 1e-4, .links = random_links(small, 1e-4)});
    const number *b = random_numbers(f.length);
    ql_solve_result result;
    const number *x = solved(&f, (ql_solver_options){.inner_precision = QL_INNER_HALF}, b,
                             (ql_residual){1e-9, 0}, &result);
    cr_expect(result.converged && result.inner_precision >= QL_INNER_SINGLE);
    BELOW(residual_of(&f, false, x, b), 1e-9);
    destroy_fixture(&f);
}

Test(solver, changes_method_when_bicgstab_fails)
{
    /* Far past the critical mass, where the spectrum surrounds the origin. */
    fixture f = problem("wilson", -2.5);
    cr_expect_eq(expect_solution(&f, (ql_solver_options){0}, random_numbers(f.length)).method,
                 QL_METHOD_CG);
    destroy_fixture(&f);
}

Test(solver, solves_point_sources_on_unit_links)
{
    for (int variant = 0; variant < 8; variant++) {
        fixture f = make_fixture(
            small,
            (recipe){all_actions[variant % 2], 0.2, {0, 0, 0, 1}, NULL, random_links(small, 0)});
        number *b = allocate(f.length, sizeof *b);
        b[variant / 2 % 2 * 3L * f.naive.spins] = 1;
        expect_solution(&f, (ql_solver_options){.method = 1 + variant / 4}, b);
        destroy_fixture(&f);
    }
}

/* The hopping expansion adds only terms of each site's own size, so it is right at any depth. */
static number *heavy_propagator(const fixture *f, const number *b)
{
    const double inverse = 1 / f->naive.diagonal;
    number *x = sum_of(f->length, inverse, b, 0, b);
    for (int order = 0; order < 90; order++)
        x = sum_of(f->length, inverse, b, -inverse, naive_hop(&f->naive, false, x));
    return x;
}

Test(solver, gets_far_slices_right_under_a_fermilab_target)
{
    const box long_box = {{2, 2, 2, 64}};
    for (int action = 0; action < 2; action++) {
        fixture f =
            make_fixture(long_box, (recipe){all_actions[action], 12, {0, 0, 0, 1}, NULL, NULL});
        const size_t slice = f.length / 64;
        number *b = allocate(f.length, sizeof *b);
        b[3L * f.naive.spins] = 1;
        const number *expected = heavy_propagator(&f, b);
        BELOW(cabs(expected[32 * slice]), 1e-35);
        for (int variant = 0; variant < 10; variant++) {
            ql_solve_result result;
            const ql_residual target = {variant % 2 ? 1e-10 : 0, 1e-9};
            const number *x =
                solved(&f, (ql_solver_options){.inner_precision = variant / 2}, b, target, &result);
            cr_expect(result.converged && result.residual.fermilab < target.fermilab, "%d",
                      variant);
            for (size_t t = 0; t < 64; t++)
                BELOW(relative_error(slice, x + t * slice, expected + t * slice), 1e-8);
        }
        destroy_fixture(&f);
    }
}

Test(solver, reports_the_fermilab_residual)
{
    fixture f = problem("staggered", 0.2);
    const number *b = random_numbers(f.length);
    ql_solve_result result;
    const number *x = solved(&f, (ql_solver_options){0}, b, (ql_residual){1e-4, 0}, &result);
    const number *r = sum_of(f.length, 1, b, -1, naive_apply(&f.naive, false, x));
    double sum = 0;
    for (size_t i = 0; i < f.length; i += 3)
        sum += creal(dot_product(3, r + i, r + i) / dot_product(3, x + i, x + i));
    BELOW(fabs(result.residual.fermilab / sqrt(sum / volume_of(small)) - 1), 1e-9);
    destroy_fixture(&f);
}

Test(solver, meets_the_target_of_every_shift)
{
    enum { SHIFTS = 15, SOURCES = 3 };
    const double shifts[SHIFTS] = {0.3, 1e-3, 40, 0.02, 0.3, 5e3,  1,  2,
                                   3,   0.07, 7,  9,    0,   1e-6, 1e8};
    fixture f = problem("hisq", 5);
    number *b = random_numbers(SOURCES * f.length);
    for (size_t i = f.length; i < SOURCES * f.length; i++)
        b[i] *= i < 2 * f.length ? 1e-30 : 0;
    ql_residual targets[SHIFTS];
    for (int i = 0; i < SHIFTS; i++)
        targets[i] = (ql_residual){i == 6 ? 0 : i == 3 ? 1e-5 : 3e-11, 0};
    for (ql_inner_precision inner = QL_INNER_AUTO; inner <= QL_INNER_DOUBLE; inner++) {
        const int parity = (int)inner % 2;
        ql_field *x = make_field(&f, parity, QL_DOUBLE, SHIFTS * SOURCES,
                                 random_numbers(f.length * SHIFTS * SOURCES));
        ql_solver *solver = NULL;
        ql_solve_result results[SHIFTS * SOURCES];
        OK(ql_solver_create(f.op, &(ql_solver_options){.inner_precision = inner}, &solver));
        OK(ql_solve_shifts(solver, parity, SHIFTS, shifts, x,
                           make_field(&f, parity, QL_DOUBLE, SOURCES, b), targets, results));
        for (int i = 0; i < SHIFTS * SOURCES; i++) {
            const number *found = vector_of(&f, x, i);
            cr_expect(results[i].converged);
            if (i % SOURCES == 2)
                cr_expect(results[i].iterations == 0 && dot_product(f.length, found, found) == 0);
            else
                BELOW(relative_error(f.length,
                                     naive_schur(&f.naive, false, shifts[i / SOURCES], found),
                                     on_parity(&f.naive, parity, b + i % SOURCES * f.length)),
                      i / SOURCES == 3 ? 1e-5 : 3e-11);
            /* In double the shared pass does all of the work, which shows that it is right. */
            cr_expect(inner != QL_INNER_DOUBLE ||
                      results[i].iterations == results[i % SOURCES].iterations);
        }
        ql_solver_destroy(solver);
    }
    destroy_fixture(&f);
}

Test(solver, gives_the_same_bits_on_any_number_of_threads)
{
    for (int action = 0; action < 4; action += 3) {
        const box shape = {{6, 6, 4, 10}};
        const recipe how = {all_actions[action], 0.5, {0, 0, 0, 1}, NULL, random_links(shape, 1)};
        const number *b = random_numbers(12UL * volume_of(shape)), *first = NULL;
        for (int threads = 1; threads <= 3; threads++) {
            omp_set_num_threads(threads);
            fixture f = make_bare_fixture(shape, how);
            ql_solve_result result;
            const number *x =
                solved(&f, (ql_solver_options){0}, b, (ql_residual){1e-6, 0}, &result);
            first = first ? first : x;
            cr_expect(result.converged && !memcmp(x, first, f.length * sizeof *x));
            destroy_fixture(&f);
        }
    }
}

Test(solver, refuses_bad_requests)
{
    fixture f = problem("wilson", 0.1);
    ql_field *x = make_field(&f, QL_ALL_SITES, QL_DOUBLE, 1, NULL);
    ql_field *b = make_field(&f, QL_ALL_SITES, QL_DOUBLE, 1, NULL);
    ql_solver *solver = NULL;
    ql_solve_result result;
    REFUSED(ql_solver_create(f.op, &(ql_solver_options){.max_iterations = -1}, &solver),
            "negative");
    OK(ql_solver_create(f.op, NULL, &solver));
    REFUSED(ql_solve(solver, x, x, tight, &result), "different fields");
    REFUSED(ql_solve(solver, x, b, (ql_residual){0, 0}, &result), "both tolerances are zero");
    REFUSED(ql_solve(solver, x, b, (ql_residual){NAN, 0}, &result), "finite");
    REFUSED(ql_solve(solver, x, make_field(&f, QL_ALL_SITES, QL_SINGLE, 1, NULL), tight, &result),
            "double");
    REFUSED(ql_solve(solver, x, make_field(&f, QL_ALL_SITES, QL_DOUBLE, 2, NULL), tight, &result),
            "2 are needed");
    REFUSED(ql_solve_shifts(solver, QL_EVEN, 1, (double[]){1}, x, b, &tight, &result),
            "anti-Hermitian");
    ql_solver_destroy(solver);
    destroy_fixture(&f);
}

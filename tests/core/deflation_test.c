/* Solves that learn low modes. Every residual is recomputed with the naive operator. */
#include "core/lattice.h"
#include "tests/support/fixture.h"

#include <math.h>
#include <omp.h>
#include <quarkline/eigen.h>

static const box shape = {{4, 4, 6, 4}};
static const ql_residual target = {1e-10, 0};
static const ql_solver_options automatic = {0}, plain = {.method = QL_METHOD_CG},
                               expecting = {.expected_sources = 30};

static fixture problem(double mass, const matrix *links)
{
    return make_fixture(
        shape,
        (recipe){"staggered", mass, {0, 0, 0, 1}, NULL, links ? links : random_links(shape, 0.6)});
}

static void set_mass(fixture *f, double mass)
{
    OK(ql_operator_set_mass(f->op, mass));
    f->naive.diagonal = 2 * mass;
}

/* Solves for `count` new sources in one call, and returns the most iterations after the first. */
static int solve_on(fixture *f, ql_sites sites, ql_solver_options options, int count)
{
    const number *b = random_numbers(count * f->length);
    ql_field *x = make_field(f, sites, QL_DOUBLE, count, NULL),
             *source = make_field(f, sites, QL_DOUBLE, count, b);
    ql_solve_result *results = allocate(count, sizeof *results);
    ql_solver *solver = NULL;
    OK(ql_solver_create(f->op, &options, &solver));
    OK(sites == QL_ALL_SITES ? ql_solve(solver, x, source, target, results)
                             : ql_solve_schur(solver, sites, x, source, target, results));
    ql_solver_destroy(solver);
    int most = 0;
    for (int i = 0; i < count; i++, b += f->length) {
        const number *found = vector_of(f, x, i);
        cr_expect(results[i].converged);
        BELOW(sites == QL_ALL_SITES
                  ? relative_error(f->length, naive_apply(&f->naive, options.dagger, found), b)
                  : relative_error(f->length,
                                   naive_schur(&f->naive, false, pow(f->naive.diagonal, 2), found),
                                   on_parity(&f->naive, sites, b)),
              1.01 * target.l2);
        most = i == 1 || results[i].iterations > most ? results[i].iterations : most;
    }
    return most;
}

Test(deflation, speeds_up_later_single_solves_on_either_parity)
{
    fixture f = problem(0.004, NULL);
    for (int parity = 0; parity < 2; parity++) {
        const int first = solve_on(&f, parity, automatic, 1);
        cr_expect_eq(ql_operator_low_modes(f.op, parity), 0, "a lone solve must not pay for it");
        for (int repeat = 0; repeat < 5; repeat++)
            solve_on(&f, parity, automatic, 1);
        BELOW(solve_on(&f, parity, automatic, 1), 0.7 * first);
        cr_expect_gt(ql_operator_low_modes(f.op, parity), 0);
    }
    destroy_fixture(&f);
}

Test(deflation, learns_within_a_batch_and_serves_other_masses_and_precisions)
{
    fixture f = problem(0.004, NULL);
    const int before = solve_on(&f, QL_ALL_SITES, plain, 1);
    BELOW(solve_on(&f, QL_ALL_SITES, automatic, 4), 0.7 * before);
    for (ql_inner_precision inner = QL_INNER_HALF; inner <= QL_INNER_DOUBLE; inner++) {
        set_mass(&f, inner % 2 ? 0.01 : -0.007);
        BELOW(solve_on(&f, QL_ALL_SITES,
                       (ql_solver_options){.inner_precision = inner, .dagger = inner > 2}, 1),
              0.7 * before);
    }
    destroy_fixture(&f);
}

Test(deflation, leaves_explicit_cg_and_heavy_masses_alone)
{
    fixture f = problem(0.004, NULL);
    const number *b = random_numbers(f.length), *light[2], *heavy[2];
    ql_solve_result result;
    for (int learned = 0; learned < 2; learned++) {
        set_mass(&f, 0.5);
        heavy[learned] = solved(&f, automatic, b, target, &result);
        solve_on(&f, QL_ALL_SITES, automatic, 3);
        set_mass(&f, 0.004);
        light[learned] = solved(&f, plain, b, (ql_residual){1e-3, 0}, &result);
        cr_expect_eq(ql_operator_low_modes(f.op, QL_EVEN) > 0, learned);
        if (!learned)
            solve_on(&f, QL_ALL_SITES, expecting, 2);
    }
    cr_expect(!memcmp(light[0], light[1], f.length * sizeof *b));
    cr_expect(!memcmp(heavy[0], heavy[1], f.length * sizeof *b));
    destroy_fixture(&f);
}

Test(deflation, gives_the_same_bits_on_any_number_of_threads)
{
    const matrix *links = random_links(shape, 0.6);
    const number *b = random_numbers(3UL * volume_of(shape)), *x[2];
    for (int i = 0; i < 2; i++) {
        omp_set_num_threads(1 + i);
        fixture f = problem(0.004, links);
        ql_solve_result result;
        for (int repeat = 0; repeat < 2; repeat++)
            x[i] = solved(&f, expecting, b, target, &result);
        cr_expect(ql_operator_low_modes(f.op, QL_EVEN) > 0 &&
                  !memcmp(x[i], x[0], f.length * sizeof *b));
        destroy_fixture(&f);
    }
}

/* Returns the iterations of the lightest shift. */
static int solve_shifts(fixture *f)
{
    enum { COUNT = 4 };
    const double shifts[COUNT] = {0.7, 1e-4, 3, 0.4};
    const ql_residual targets[COUNT] = {target, target, {0, 0}, target};
    const number *b = on_parity(&f->naive, QL_ODD, random_numbers(f->length));
    ql_field *x = make_field(f, QL_ODD, QL_DOUBLE, COUNT, random_numbers(COUNT * f->length));
    ql_solve_result results[COUNT];
    ql_solver *solver = NULL;
    OK(ql_solver_create(f->op, NULL, &solver));
    OK(ql_solve_shifts(solver, QL_ODD, COUNT, shifts, x, make_field(f, QL_ODD, QL_DOUBLE, 1, b),
                       targets, results));
    ql_solver_destroy(solver);
    for (int i = 0; i < COUNT; i++)
        BELOW(relative_error(f->length,
                             naive_schur(&f->naive, false, shifts[i], vector_of(f, x, i)), b),
              1.01 * target.l2);
    return results[1].iterations;
}

Test(deflation, takes_given_eigenvectors_also_for_shifts)
{
    enum { COUNT = 30 };
    fixture f = problem(0.004, NULL);
    const int before = solve_shifts(&f);
    ql_field *modes = make_field(&f, QL_ODD, QL_SINGLE, COUNT, NULL);
    OK(ql_eigensolve(f.op, QL_ODD, NULL, modes, (double[COUNT]){0}, &(ql_eigen_result){0}));
    OK(ql_operator_set_low_modes(f.op, QL_ODD, modes));
    cr_expect_eq(ql_operator_low_modes(f.op, QL_ODD), COUNT);
    BELOW(solve_shifts(&f), 0.4 * before);
    BELOW(solve_on(&f, QL_ODD, automatic, 2), 0.4 * before);
    OK(ql_operator_set_low_modes(f.op, QL_ODD, NULL));
    cr_expect_eq(ql_operator_low_modes(f.op, QL_ODD), 0);
    destroy_fixture(&f);
}

Test(deflation, converges_whatever_it_is_given)
{
    enum { COUNT = 5 };
    fixture f = problem(0.05, NULL);
    number *junk = random_numbers(COUNT * f.length);
    memset(junk, 0, f.length * sizeof *junk);
    memcpy(junk + f.length, junk + 2 * f.length, f.length * sizeof *junk);
    ql_solve_result result;
    /* One vector low enough to switch deflation on, and far from an eigenvector. */
    memcpy(junk + 3 * f.length, solved(&f, plain, junk + f.length, target, &result),
           f.length * sizeof *junk);
    OK(ql_operator_set_low_modes(f.op, QL_EVEN, make_field(&f, QL_EVEN, QL_DOUBLE, COUNT, junk)));
    BELOW(solve_on(&f, QL_ALL_SITES, automatic, 1), 1.2 * result.iterations);
    destroy_fixture(&f);
}

Test(deflation, stops_harvesting_on_links_that_keep_changing)
{
    fixture f = problem(0.004, NULL);
    ql_links *links = make_links(f.lattice, f.thin_links);
    for (int step = 1; step <= 3; step++) {
        ql_operator_destroy(f.op);
        OK(ql_operator_create(
            f.lattice, "staggered",
            (ql_setting[]){{"links", .links = links}, {"mass", .value = {0.004}}, {0}}, &f.op));
        solve_on(&f, QL_EVEN, automatic, 1);
        cr_expect_eq(f.lattice->unused_harvests, step < 2 ? step : 2);
    }
    solve_on(&f, QL_EVEN, automatic, 1);
    cr_expect_eq(f.lattice->unused_harvests, 0);
    ql_links_destroy(links);
    destroy_fixture(&f);
}

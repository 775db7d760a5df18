/* Multigrid, and the automatic choice of it, judged by the naive operators. */
#include "tests/support/wilson_fixture.h"

#include <math.h>

static const ql_residual tight = {1e-10, 0};

static ql_solve_result expect_solution(fixture *f, const naive_wilson *twin,
                                       ql_solver_options options)
{
    const number *b = random_numbers(f->length);
    ql_solve_result result;
    const number *x = solved(f, options, b, tight, &result);
    cr_expect(result.converged);
    BELOW(relative_error(f->length, naive_wilson_apply(twin, options.dagger, x), b), tight.l2);
    return result;
}

static void set_mass(const fixture *f, naive_wilson *twin, double mass)
{
    twin->mass = mass;
    twin->site_term = naive_site_term(twin);
    OK(ql_operator_set_mass(f->op, mass));
}

/* Where the basis is whole, and where aggregates are single sites, unequal, or across an odd half.
 */
Test(multigrid, serves_every_action_on_any_lattice)
{
    const box shapes[] = {{{2, 2, 2, 2}}, {{4, 2, 6, 2}},  {{2, 14, 2, 2}},
                          {{4, 4, 2, 4}}, {{2, 2, 2, 18}}, {{6, 2, 2, 6}}};
    seed_random(81);
    for (int trial = 0; trial < WILSON_KINDS; trial++) {
        naive_wilson twin = random_wilson(shapes[trial],
                                          trial == 1   ? 2
                                          : trial == 4 ? 4
                                                       : 3,
                                          trial == 3, trial, trial % 2);
        fixture f = make_wilson_fixture(&twin);
        for (int pass = 0; pass < 2; pass++) {
            const ql_solve_result result = expect_solution(
                &f, &twin, (ql_solver_options){QL_METHOD_MULTIGRID, .dagger = pass});
            cr_expect(result.method == QL_METHOD_MULTIGRID && result.iterations < 12,
                      "trial %d: %d iterations", trial, result.iterations);
            set_mass(&f, &twin, twin.mass - 0.1);
        }
        destroy_fixture(&f);
    }
}

/* On unit links a momentum of pi / 32 in time makes the massless operator nearly singular. */
static naive_wilson nearly_singular(box shape)
{
    naive_wilson twin = {.lattice = shape,
                         .colours = 3,
                         .links = (const number *)random_links(shape, 0.15),
                         .mass = -0.02,
                         .boundary = {0, 0, 0, 0.1},
                         .anisotropy = {1, 1, 1, 1}};
    twin.site_term = naive_site_term(&twin);
    return twin;
}

Test(multigrid, keeps_its_pace_as_the_mass_falls_and_sets_up_once)
{
    seed_random(82);
    naive_wilson twin = nearly_singular((box){{4, 4, 4, 16}});
    fixture f = make_wilson_fixture(&twin);
    const ql_solver_options multigrid = {.method = QL_METHOD_MULTIGRID},
                            bicgstab = {.method = QL_METHOD_BICGSTAB};
    const int light = expect_solution(&f, &twin, multigrid).iterations;
    const double seconds = ql_operator_learning_seconds(f.op);
    cr_expect_eq(expect_solution(&f, &twin, (ql_solver_options){0}).method, QL_METHOD_MULTIGRID);
    cr_expect(seconds > 0 && ql_operator_learning_seconds(f.op) == seconds);
    cr_expect_gt(expect_solution(&f, &twin, bicgstab).iterations, 4 * light);
    set_mass(&f, &twin, 0.3);
    const int heavy = expect_solution(&f, &twin, multigrid).iterations;
    cr_expect_lt(light, 2 * heavy, "%d and %d iterations", light, heavy);
    destroy_fixture(&f);
}

Test(multigrid, a_third_level_solves_the_second_as_well)
{
    seed_random(85);
    const naive_wilson twin = nearly_singular((box){{2, 4, 2, 32}});
    fixture f = make_wilson_fixture(&twin);
    const int two =
        expect_solution(&f, &twin, (ql_solver_options){QL_METHOD_MULTIGRID, .multigrid_levels = 2})
            .iterations;
    const ql_solve_result three =
        expect_solution(&f, &twin, (ql_solver_options){QL_METHOD_MULTIGRID, .multigrid_levels = 3});
    cr_expect(three.method == QL_METHOD_MULTIGRID && three.iterations <= two + 1,
              "%d and %d iterations", two, three.iterations);
    destroy_fixture(&f);
}

Test(multigrid, solves_batches_on_either_parity)
{
    enum { COUNT = 7 };
    for (int parity = 0; parity < 2; parity++) {
        const naive_wilson twin =
            random_wilson((box){{4, 2, 2, 6}}, 3, false, parity ? CLOVER : PLAIN, false);
        fixture f = make_wilson_fixture(&twin);
        number *b = random_numbers(COUNT * f.length);
        for (size_t i = 0; i < 2 * f.length; i++)
            b[f.length + i] *= i < f.length ? 0 : 1e-30;
        ql_field *x = make_field(&f, parity, QL_DOUBLE, COUNT, NULL);
        ql_solver *solver = NULL;
        ql_solve_result results[COUNT];
        OK(ql_solver_create(f.op, &(ql_solver_options){.method = QL_METHOD_MULTIGRID}, &solver));
        OK(ql_solve_schur(solver, parity, x, make_field(&f, parity, QL_DOUBLE, COUNT, b), tight,
                          results));
        for (int i = 0; i < COUNT; i++) {
            const number *found = naive_wilson_schur(&twin, false, vector_of(&f, x, i));
            cr_expect(results[i].converged && results[i].method == QL_METHOD_MULTIGRID &&
                      results[i].iterations < 12);
            if (i != 1)
                BELOW(relative_error(f.length,
                                     sum_of(f.length, parity ? 1 : 4 + twin.mass, found, 0, b),
                                     wilson_on_parity(&twin, parity, b + i * f.length)),
                      tight.l2);
        }
        cr_expect_eq(results[1].iterations, 0);
        ql_solver_destroy(solver);
        destroy_fixture(&f);
    }
}

Test(multigrid, is_chosen_only_where_it_pays)
{
    seed_random(83);
    naive_wilson twin = nearly_singular((box){{4, 4, 6, 24}});
    fixture f = make_wilson_fixture(&twin);
    const ql_solver_options many = {.expected_sources = 1000};
    cr_expect_eq(expect_solution(&f, &twin, (ql_solver_options){0}).method, QL_METHOD_BICGSTAB);
    set_mass(&f, &twin, 1);
    cr_expect_eq(expect_solution(&f, &twin, many).method, QL_METHOD_BICGSTAB);
    cr_expect_eq(ql_operator_learning_seconds(f.op), 0);
    set_mass(&f, &twin, -0.02);
    cr_expect_eq(expect_solution(&f, &twin, many).method, QL_METHOD_MULTIGRID);
    destroy_fixture(&f);
}

Test(multigrid, a_large_twisted_mass_goes_to_cg_instead)
{
    seed_random(86);
    naive_wilson twin = random_wilson((box){{4, 4, 2, 6}}, 3, false, TWISTED, false);
    twin.twisted_mass = 0.3;
    fixture f = make_wilson_fixture(&twin);
    set_mass(&f, &twin, -2.5);
    const ql_solve_result automatic = expect_solution(&f, &twin, (ql_solver_options){0});
    cr_expect_eq(automatic.method, QL_METHOD_CG);
    cr_expect_lt(
        automatic.iterations,
        expect_solution(&f, &twin, (ql_solver_options){.method = QL_METHOD_BICGSTAB}).iterations);
    destroy_fixture(&f);
}

/* Far past the critical mass the smoother diverges. */
Test(multigrid, gives_way_where_it_cannot_converge)
{
    seed_random(84);
    naive_wilson twin = random_wilson((box){{2, 4, 2, 4}}, 3, false, PLAIN, false);
    fixture f = make_wilson_fixture(&twin);
    set_mass(&f, &twin, -3.3);
    cr_expect_neq(
        expect_solution(&f, &twin, (ql_solver_options){.method = QL_METHOD_MULTIGRID}).method,
        QL_METHOD_MULTIGRID);
    ql_solver *solver = NULL;
    REFUSED(ql_solver_create(
                f.op, &(ql_solver_options){QL_METHOD_MULTIGRID, .inner_precision = QL_INNER_HALF},
                &solver),
            "single precision");
    set_mass(&f, &twin, -4);
    REFUSED(ql_solver_create(f.op, &(ql_solver_options){.method = QL_METHOD_MULTIGRID}, &solver),
            "4 + mass");
    destroy_fixture(&f);
    f = make_bare_fixture((box){{2, 2, 2, 2}}, (recipe){.action = "staggered"});
    REFUSED(ql_solver_create(f.op, &(ql_solver_options){.method = QL_METHOD_MULTIGRID}, &solver),
            "Wilson-type");
    destroy_fixture(&f);
}

Test(multigrid, is_unaffected_by_a_solve_at_another_mass)
{
    seed_random(87);
    const naive_wilson twin = random_wilson((box){{4, 2, 2, 6}}, 3, false, CLOVER, false);
    fixture f = make_wilson_fixture(&twin);
    const number *b = random_numbers(f.length);
    const ql_solver_options multigrid = {.method = QL_METHOD_MULTIGRID},
                            other = {QL_METHOD_BICGSTAB, .inner_precision = QL_INNER_HALF_LINKS};
    ql_solve_result result;
    const number *before = solved(&f, multigrid, b, tight, &result);
    OK(ql_operator_set_mass(f.op, twin.mass + 3));
    solved(&f, other, b, tight, &result);
    OK(ql_operator_set_mass(f.op, twin.mass));
    cr_expect_eq(relative_error(f.length, solved(&f, multigrid, b, tight, &result), before), 0);
    destroy_fixture(&f);
}

/* The Wilson family against dense naive operators, for every kind of site term and link. */
#include "tests/support/wilson_fixture.h"

#include <math.h>

static const box small_shapes[] = {{{2, 4, 2, 6}}, {{4, 2, 6, 2}}, {{6, 2, 2, 4}}, {{2, 2, 4, 4}}};

static void expect_operator(fixture *f, const naive_wilson *twin, bool dagger, int parity)
{
    const number *in = random_numbers(f->length), *whole = naive_wilson_apply(twin, dagger, in);
    const bool scalar = twin->csw[0] == 0 && twin->twisted_mass == 0;
    const number *schur = naive_wilson_schur(twin, dagger, wilson_on_parity(twin, parity, in));
    schur = sum_of(f->length, scalar ? twin->site_term[0] : 1, schur, 0, in);
    for (ql_precision precision = QL_DOUBLE; precision <= QL_HALF; precision++) {
        ql_field *out = make_field(f, QL_ALL_SITES, precision, 1, NULL),
                 *half = make_field(f, parity, precision, 1, in);
        OK(ql_operator_apply(f->op, dagger, out, make_field(f, QL_ALL_SITES, precision, 1, in)));
        BELOW(relative_error(f->length, vector_of(f, out, 0), whole), tolerance_of[precision]);
        OK(ql_operator_schur(f->op, dagger, parity, half, half));
        BELOW(relative_error(f->length, vector_of(f, half, 0), schur), 2 * tolerance_of[precision]);
    }
}

Test(wilson, every_action_matches_the_naive_one_for_any_colours)
{
    const int colours[] = {3, 3, 3, 2, 4, 1, 5};
    seed_random(41);
    for (int trial = 0; trial < 7 * WILSON_KINDS; trial++) {
        const int row = trial / WILSON_KINDS;
        const bool real = row == 2 || (row > 2 && trial % 5 == 0),
                   weighted = row == 1 || (row > 1 && trial % 4 < 2);
        const naive_wilson twin = random_wilson(small_shapes[trial % 4], colours[row], real,
                                                trial % WILSON_KINDS, weighted);
        fixture f = make_wilson_fixture(&twin);
        for (int dagger = 0; dagger < 2; dagger++)
            expect_operator(&f, &twin, dagger, (trial + dagger) % 2);
        destroy_fixture(&f);
    }
}

Test(wilson, serves_the_largest_dimension)
{
    const naive_wilson twin =
        random_wilson((box){{2, 2, 2, 2}}, QL_MAX_COLOURS, false, TWISTED_CLOVER, true);
    fixture f = make_wilson_fixture(&twin);
    expect_operator(&f, &twin, true, QL_ODD);
    destroy_fixture(&f);
}

Test(wilson, solves_with_every_method_and_inner_precision)
{
    seed_random(42);
    for (int trial = 0; trial < 24; trial++) {
        const naive_wilson twin =
            random_wilson(small_shapes[3], trial % 8 < 4 ? 3 : 2, trial % 5 == 0,
                          trial % WILSON_KINDS, trial % 3 == 0);
        fixture f = make_wilson_fixture(&twin);
        const ql_solver_options options = {.method = trial / 8,
                                           .inner_precision = QL_INNER_HALF + trial % 4,
                                           .dagger = trial % 7 < 3};
        const number *b = random_numbers(f.length);
        ql_solve_result result;
        const number *x = solved(&f, options, b, (ql_residual){1e-11, 0}, &result);
        cr_expect(result.converged && result.inner_precision == options.inner_precision, "trial %d",
                  trial);
        BELOW(relative_error(f.length, naive_wilson_apply(&twin, options.dagger, x), b), 1e-11);
        ql_solver *solver = NULL;
        ql_field *y = make_field(&f, QL_ODD, QL_DOUBLE, 1, NULL);
        OK(ql_solver_create(f.op, &options, &solver));
        OK(ql_solve_schur(solver, QL_ODD, y, make_field(&f, QL_ODD, QL_DOUBLE, 1, b),
                          (ql_residual){1e-11, 0}, &result));
        OK(ql_operator_schur(f.op, options.dagger, QL_ODD, y, y));
        BELOW(relative_error(f.length, vector_of(&f, y, 0), wilson_on_parity(&twin, QL_ODD, b)),
              1e-11);
        ql_solver_destroy(solver);
        destroy_fixture(&f);
    }
}

/* A wrong hop on 16-bit links would still converge, after many more steps or in more precision. */
Test(wilson, sixteen_bit_links_cost_few_iterations)
{
    seed_random(43);
    for (int trial = 0; trial < 3 * WILSON_KINDS; trial++) {
        const int row = trial / WILSON_KINDS;
        const naive_wilson twin = random_wilson(small_shapes[trial % 4], row < 2 ? 3 : 2, row == 1,
                                                trial % WILSON_KINDS, trial % 4 < 2);
        fixture f = make_wilson_fixture(&twin);
        const number *b = random_numbers(f.length);
        ql_solve_result results[2];
        for (int exact = 0; exact < 2; exact++)
            solved(&f,
                   (ql_solver_options){.method = QL_METHOD_BICGSTAB,
                                       .inner_precision =
                                           exact ? QL_INNER_DOUBLE : QL_INNER_HALF_LINKS,
                                       .dagger = trial % 3 == 0},
                   b, (ql_residual){1e-10, 0}, &results[exact]);
        cr_expect(results[0].converged && results[0].inner_precision == QL_INNER_HALF_LINKS &&
                      results[0].iterations <= 1.15 * results[1].iterations + 2,
                  "trial %d: %d iterations for %d", trial, results[0].iterations,
                  results[1].iterations);
        destroy_fixture(&f);
    }
}

/* A CPU takes such a batch in stretches of 256 cells, and this lattice has 600. */
Test(wilson, a_batch_on_many_cells_matches_the_naive_hop)
{
    const naive_wilson twin = random_wilson((box){{10, 8, 10, 12}}, 3, false, PLAIN, false);
    fixture f = make_wilson_fixture(&twin);
    const number *in = random_numbers(2 * f.length);
    ql_field *out = make_field(&f, QL_ALL_SITES, QL_SINGLE, 2, NULL);
    OK(ql_operator_apply(f.op, false, out, make_field(&f, QL_ALL_SITES, QL_SINGLE, 2, in)));
    for (int m = 0; m < 2; m++)
        BELOW(relative_error(f.length, vector_of(&f, out, m),
                             naive_wilson_apply(&twin, false, in + m * f.length)),
              tolerance_of[QL_SINGLE]);
    destroy_fixture(&f);
}

Test(wilson, hops_along_each_leg_and_along_all_at_once)
{
    for (int trial = 0; trial < 6; trial++) {
        const naive_wilson twin = random_wilson(small_shapes[trial % 4], trial < 4 ? 3 : 4,
                                                trial == 3, trial % 2 * CLOVER, trial > 1);
        fixture f = make_wilson_fixture(&twin);
        const ql_precision precision = trial % 3;
        const bool dagger = trial % 2;
        const number *in = random_numbers(2 * f.length);
        ql_field *from = make_field(&f, QL_ALL_SITES, precision, 2, in),
                 *one = make_field(&f, QL_ALL_SITES, precision, 2, NULL);
        ql_field *all = make_field(&f, QL_ALL_SITES, precision, 16, NULL);
        OK(ql_operator_leg(f.op, dagger, QL_ALL_LEGS, all, from));
        for (int leg = 0; leg < 8; leg++) {
            const number *expected = naive_wilson_hop(&twin, dagger, 1U << leg, in + f.length);
            OK(ql_operator_leg(f.op, dagger, leg, one, from));
            BELOW(relative_error(f.length, vector_of(&f, one, 1), expected),
                  tolerance_of[precision]);
            BELOW(relative_error(f.length, vector_of(&f, all, 8 + leg), expected),
                  tolerance_of[precision]);
        }
        REFUSED(ql_operator_leg(f.op, false, 8, one, from), "leg 8");
        REFUSED(ql_operator_leg(f.op, false, 0, one, one), "in place");
        REFUSED(ql_operator_leg(f.op, false, QL_ALL_LEGS, one, from), "8 vectors for each");
        destroy_fixture(&f);
    }
}

Test(wilson, theta_is_the_boundary_phase_in_another_gauge)
{
    const box shape = small_shapes[0];
    const ql_setting phases = {"boundary", .value = {0.3, -0.8, 0, 1}};
    const number *host = random_group_links(shape, 3, false),
                 *in = random_numbers(12UL * volume_of(shape));
    number *results[2], *gauge = allocate(12UL * volume_of(shape), sizeof *gauge),
                        *turned = sum_of(12UL * volume_of(shape), 1, in, 0, in);
    for (int i = 0; i < 12 * volume_of(shape); i++) {
        gauge[i] = 1;
        for (int mu = 0; mu < 4; mu++)
            gauge[i] *= cexp(I * M_PI * phases.value[mu] * coordinate(shape, i / 12, mu) /
                             shape.extent[mu]);
        turned[i] *= gauge[i];
    }
    for (int spread = 0; spread < 2; spread++) {
        ql_links *links = NULL;
        fixture f = begin_wilson_fixture(shape, 3, host, &links);
        ql_setting settings[] = {phases, {"links", .links = links}, {0}};
        settings[0].name = spread ? "theta" : "boundary";
        OK(ql_operator_create(f.lattice, "wilson", settings, &f.op));
        end_wilson_fixture(&f, shape, links);
        results[spread] = applied(&f, false, spread ? in : turned);
        destroy_fixture(&f);
    }
    for (int i = 0; i < 12 * volume_of(shape); i++)
        results[1][i] *= gauge[i];
    BELOW(relative_error(12UL * volume_of(shape), results[1], results[0]), 1e-14);
}

/* A unitary representation with the right characters is the right one; the reference data fixes
 * the bases. */
Test(wilson, representations_multiply_like_the_group_and_have_its_characters)
{
    const char *names[] = {"adjoint", "symmetric", "antisymmetric"};
    const box shape = {{2, 2, 2, 2}};
    for (int trial = 0; trial < 12; trial++) {
        const int n = 2 + trial / 3, kind = trial % 3;
        const int d = kind == 0 ? n * n - 1 : kind == 1 ? n * (n + 1) / 2 : n * (n - 1) / 2;
        number *u = random_group_links(shape, n, false), *r = allocate(64UL * d * d, sizeof *r),
               *uv = u + 2 * n * n;
        number trace_u = 0, trace_uu = 0, trace_r = 0, *rr = allocate((size_t)d * d, sizeof *rr);
        memset(uv, 0, sizeof *uv * n * n);
        for (int k = 0; k < n * n * n; k++)
            uv[k / n] += u[k / n / n * n + k % n] * u[n * n + k % n * n + k / n % n];
        ql_links *links = NULL, *represented = NULL;
        fixture f = begin_wilson_fixture(shape, n, u, &links);
        OK(ql_links_represent(links, names[kind], &represented));
        OK(ql_links_export(represented, r, (ql_host_layout){0}));
        for (int k = 0; k < d * d * d; k++)
            rr[k / d] += r[k / d / d * d + k % d] * r[d * d + k % d * d + k / d % d];
        BELOW(relative_error((size_t)d * d, rr, r + 2 * d * d), 1e-14);
        for (int k = 0; k < n * n; k++) {
            trace_u += u[k] * (k % (n + 1) == 0);
            trace_uu += u[k] * u[k % n * n + k / n];
        }
        for (int i = 0; i < d; i++)
            trace_r += r[i * (d + 1)];
        BELOW(
            cabs(trace_r - (kind == 0 ? trace_u * conj(trace_u) - 1
                                      : (trace_u * trace_u + (kind == 1 ? 1 : -1) * trace_uu) / 2)),
            1e-13);
        ql_links_destroy(links);
        ql_links_destroy(represented);
        destroy_fixture(&f);
    }
}

Test(wilson, refuses_what_it_cannot_do)
{
    const struct {
        const char *action;
        ql_setting settings[2];
        const char *message;
    } cases[] = {{"wilson", {{"representation", .text = "adjoint"}}, "SU(6) has dimension 35"},
                 {"wilson", {{"representation", .text = "sextet"}}, "'sextet'"},
                 {"wilson", {{"gamma-basis", .text = "dirac"}}, "'dirac'"},
                 {"wilson", {{"anisotropy", .value = {1, 1, 0, 1}}}, "anisotropy in z"},
                 {"wilson", {{"chemical-potential", .value = {1e3}}}, "chemical potential"},
                 {"wilson", {{"csw", .value = {1}}}, "'csw' does not apply"},
                 {"clover", {{0}}, "needs the setting 'csw'"},
                 {"clover", {{.name = "blocks"}}, "needs a field"},
                 {"clover", {{"csw", .value = {1}}, {"blocks-factor", .value = {2}}}, "either"},
                 {"exp-clover", {{"csw", .value = {1}}, {"mass", .value = {-4}}}, "4 + mass"}};
    ql_links *links = NULL;
    fixture f = begin_wilson_fixture((box){{2, 2, 2, 2}}, 6, NULL, &links);
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++)
        REFUSED(ql_operator_create(
                    f.lattice, cases[i].action,
                    (ql_setting[]){
                        {"links", .links = links}, cases[i].settings[0], cases[i].settings[1], {0}},
                    &f.op),
                cases[i].message);
    ql_links_destroy(links);
    destroy_fixture(&f);
}

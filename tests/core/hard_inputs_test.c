/* Inputs that have broken other libraries, across every action and method. */
#include "tests/support/wilson_fixture.h"

#include <math.h>

static const box shape = {{2, 4, 2, 4}};

/* Every way to iterate: each method in each precision, and multigrid. */
enum { WAYS = 9 };
static ql_solver_options way(int index)
{
    return index == WAYS - 1 ? (ql_solver_options){.method = QL_METHOD_MULTIGRID}
                             : (ql_solver_options){.method = QL_METHOD_CG + index / 4,
                                                   .inner_precision = QL_INNER_HALF + index % 4};
}

/* Powers of two near 1e-30 and 1e30, so that not even rounding differs. */
static void expect_no_sense_of_scale(fixture *f, int ways)
{
    const number *b = random_numbers(f->length);
    const ql_residual target = {1e-8, 1e-7};
    for (int i = 0; i < ways; i++) {
        ql_solve_result plain, result;
        const number *x = solved(f, way(i), b, target, &plain);
        cr_expect(plain.converged);
        for (int power = -100; power <= 100; power += 200) {
            const double scale = ldexp(1, power);
            const number *y = solved(f, way(i), sum_of(f->length, scale, b, 0, b), target, &result);
            cr_expect(result.converged && result.iterations == plain.iterations, "way %d", i);
            BELOW(relative_error(f->length, y, sum_of(f->length, scale, x, 0, x)), 1e-15);
        }
        x = solved(f, way(i), sum_of(f->length, 0, b, 0, b), target, &result);
        cr_expect(result.converged && result.iterations == 0 && dot_product(f->length, x, x) == 0);
    }
    destroy_fixture(f);
}

Test(hard_inputs, tiny_huge_and_zero_sources_suit_every_method)
{
    const naive_wilson twin = random_wilson(shape, 3, false, CLOVER, false);
    fixture f = make_wilson_fixture(&twin);
    expect_no_sense_of_scale(&f, WAYS);
    f = make_bare_fixture(shape, (recipe){.action = "hisq", .mass = 0.5});
    expect_no_sense_of_scale(&f, WAYS - 1);
}

/* On so small a lattice the critical mass is wherever the lowest eigenvalue happens to be, so this
 * closes in on it by inverse iteration, and then solves ever nearer. */
Test(hard_inputs, clover_converges_at_the_edge_of_its_critical_mass)
{
    seed_random(12);
    naive_wilson twin = random_wilson(shape, 3, false, PLAIN, false);
    twin.links = (const number *)random_links(shape, 0.05);
    twin.csw[0] = twin.csw[1] = 1.769;
    twin.mass = 0.02;
    memset(twin.boundary, 0, sizeof twin.boundary);
    fixture f = make_wilson_fixture(&twin);
    const number *b = random_numbers(f.length);
    ql_solve_result result;
    bool escalated = false;
    for (int step = 0; step < 5; step++) {
        OK(ql_operator_set_mass(f.op, twin.mass));
        twin.site_term = naive_site_term(&twin);
        const ql_solver_options start = {QL_METHOD_BICGSTAB, .inner_precision = QL_INNER_HALF};
        const number *x = solved(&f, start, b, (ql_residual){1e-8, 0}, &result);
        cr_expect(result.converged, "mass %g", twin.mass);
        BELOW(relative_error(f.length, naive_wilson_apply(&twin, false, x), b), 1e-8);
        escalated |= result.inner_precision != QL_INNER_HALF || result.method != start.method;
        const double norm2 = creal(dot_product(f.length, x, x));
        twin.mass -= step ? 0.95 * creal(dot_product(f.length, x, b)) / norm2 : 0;
        b = sum_of(f.length, 1 / sqrt(norm2), x, 1e-3 * (step == 0), b);
    }
    cr_expect(escalated);
    destroy_fixture(&f);
}

/* Rounded to single precision, with a phase each, scaled as a Naik epsilon does, fat, and unit. */
enum { LINK_KINDS = 5 };
static matrix *awkward_links(int kind)
{
    matrix *links = random_links(shape, kind == 4 ? 0 : 0.5);
    for (int link = 0; link < 4 * volume_of(shape); link++)
        for (int k = 0; k < 9; k++) {
            number *entry = &links[link].e[k / 3][k % 3];
            *entry = (number[]){(float complex) * entry, *entry * cexp(0.1 * I * (link % 7)),
                                *entry * 0.85, *entry + 0.1 * uniform(), *entry}[kind];
        }
    return links;
}

static void expect_product(fixture *f, const number *in, const number *expected)
{
    for (ql_precision precision = QL_DOUBLE; precision <= QL_HALF; precision++) {
        ql_field *out = make_field(f, QL_ALL_SITES, precision, 1, NULL);
        OK(ql_operator_apply(f->op, false, out, make_field(f, QL_ALL_SITES, precision, 1, in)));
        BELOW(relative_error(f->length, vector_of(f, out, 0), expected), tolerance_of[precision]);
    }
    destroy_fixture(f);
}

Test(hard_inputs, no_action_compresses_links_that_are_not_su3)
{
    const number *in = random_numbers(12UL * volume_of(shape));
    for (int kind = 0; kind < LINK_KINDS; kind++) {
        const matrix *links = awkward_links(kind);
        for (int action = 1; action < 4; action++) {
            fixture f = make_fixture(
                shape, (recipe){all_actions[action], 0.1, {0.3, 0, 0, 1}, NULL, links});
            expect_product(&f, in, naive_apply(&f.naive, false, in));
        }
        naive_wilson twin = random_wilson(shape, 3, false, CLOVER, false);
        twin.links = (const number *)links;
        twin.site_term = naive_site_term(&twin);
        fixture f = make_wilson_fixture(&twin);
        expect_product(&f, in, naive_wilson_apply(&twin, false, in));
    }
}

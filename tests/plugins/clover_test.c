/* The site term on its own: its forms, its inverse and determinant, and blocks from the caller. */
#include "tests/support/wilson_fixture.h"

#include <math.h>

static const box shape = {{2, 4, 2, 4}};

static void expect_site_term(fixture *f, const naive_wilson *twin, ql_site_term_form form,
                             ql_precision precision, double limit)
{
    const number *in = random_numbers(f->length);
    ql_field *field = make_field(f, QL_ALL_SITES, precision, 1, in);
    OK(ql_operator_site_term(f->op, form, QL_ALL_SITES, field, field));
    BELOW(relative_error(f->length, vector_of(f, field, 0),
                         sum_of(f->length, 1, naive_site_apply(twin, form.dagger, form.inverse, in),
                                form.accumulate, in)),
          limit);
}

static void expect_log_determinant(const fixture *f, const naive_wilson *twin)
{
    double odd = 0, all = 0;
    OK(ql_operator_log_determinant(f->op, QL_ODD, &odd));
    OK(ql_operator_log_determinant(f->op, QL_ALL_SITES, &all));
    BELOW(fabs(odd - naive_log_determinant(twin, 1)), 1e-13 * (double)f->length);
    BELOW(fabs(all - odd - naive_log_determinant(twin, 0)), 1e-13 * (double)f->length);
}

Test(clover, every_form_works_in_place_and_follows_a_new_mass)
{
    seed_random(43);
    for (int trial = 0; trial < 2 * WILSON_KINDS; trial++) {
        naive_wilson twin =
            random_wilson(shape, trial < WILSON_KINDS ? 3 : 2, false, trial % WILSON_KINDS, false);
        fixture f = make_wilson_fixture(&twin);
        for (int pass = 0; pass < 2; pass++) {
            for (int form = 0; form < 8; form++)
                expect_site_term(&f, &twin, (ql_site_term_form){form & 1, form & 2, form & 4},
                                 form % 3, tolerance_of[form % 3]);
            expect_log_determinant(&f, &twin);
            twin.mass += 0.7;
            twin.site_term = naive_site_term(&twin);
            OK(ql_operator_set_mass(f.op, twin.mass));
        }
        destroy_fixture(&f);
    }
}

/* With no diagonal at all, every block is indefinite. The limit allows for their condition. */
Test(clover, inverts_indefinite_blocks)
{
    seed_random(44);
    naive_wilson twin = random_wilson(shape, 3, false, CLOVER, false);
    twin.mass = -4;
    twin.site_term = naive_site_term(&twin);
    fixture f = make_wilson_fixture(&twin);
    expect_site_term(&f, &twin, (ql_site_term_form){.inverse = true}, QL_DOUBLE, 1e-12);
    destroy_fixture(&f);
}

Test(clover, the_exponential_is_exact_for_large_coefficients_of_either_sign)
{
    for (int sign = -1; sign <= 1; sign += 2) {
        naive_wilson twin = random_wilson(shape, 3, false, EXP_CLOVER, false);
        twin.csw[0] = twin.csw[1] = sign * 30;
        twin.site_term = naive_site_term(&twin);
        fixture f = make_wilson_fixture(&twin);
        expect_site_term(&f, &twin, (ql_site_term_form){0}, QL_DOUBLE, 1e-14);
        const number *in = random_numbers(f.length);
        const double diagonal = 4 + twin.mass;
        ql_field *field = make_field(&f, QL_ALL_SITES, QL_DOUBLE, 1, in);
        OK(ql_operator_site_term(f.op, (ql_site_term_form){.inverse = true}, QL_ALL_SITES, field,
                                 field));
        twin.csw[0] = twin.csw[1] = -sign * 30;
        twin.site_term = naive_site_term(&twin);
        BELOW(relative_error(f.length, vector_of(&f, field, 0),
                             sum_of(f.length, pow(diagonal, -2),
                                    naive_site_apply(&twin, false, false, in), 0, in)),
              1e-14);
        destroy_fixture(&f);
    }
}

static fixture fixture_with_blocks(const naive_wilson *twin)
{
    ql_links *links = NULL;
    ql_field *blocks = NULL;
    fixture f = begin_wilson_fixture(shape, twin->colours, twin->links, &links);
    OK(ql_field_create(
        f.lattice,
        (ql_field_shape){2, 2 * twin->colours * twin->colours, 1, QL_ALL_SITES, QL_DOUBLE},
        &blocks));
    OK(ql_field_import(blocks, 0, packed_blocks(twin, 0.25), (ql_host_layout){0}));
    const double *b = twin->boundary;
    OK(ql_operator_create(f.lattice, "clover",
                          (ql_setting[]){{"links", .links = links},
                                         {"blocks", .field = blocks},
                                         {"blocks-factor", .value = {4}},
                                         {"mass", .value = {-4}},
                                         {"boundary", .value = {b[0], b[1], b[2], b[3]}},
                                         {0}},
                          &f.op));
    ql_field_destroy(blocks);
    end_wilson_fixture(&f, shape, links);
    return f;
}

Test(clover, takes_the_callers_blocks_and_names_the_site_of_a_singular_one)
{
    for (int colours = 2; colours <= 3; colours++) {
        naive_wilson twin = random_wilson(shape, colours, false, CLOVER, false);
        const int n = 4 * colours, site = 1 + 2 * (3 + 4 * (0 + 2 * 2));
        number *term = (number *)twin.site_term + site * n * n;
        /* A zero pivot first, which is no fault; then a row and column of zeros. */
        for (int singular = 0; singular < 2; singular++) {
            term[0] = 0;
            for (int k = 0; k < n && singular; k++)
                term[k * n + n - 2] = term[(n - 2) * n + k] = 0;
            fixture f = fixture_with_blocks(&twin);
            const number *in = random_numbers(f.length);
            BELOW(relative_error(f.length, applied(&f, false, in),
                                 naive_wilson_apply(&twin, false, in)),
                  1e-14);
            ql_solver *solver = NULL;
            double unused = 0;
            if (singular) {
                REFUSED(ql_solver_create(f.op, NULL, &solver), "singular at site x=1 y=3 z=0 t=2");
                REFUSED(ql_operator_log_determinant(f.op, QL_EVEN, &unused),
                        "singular at site x=1 y=3");
            } else {
                expect_site_term(&f, &twin, (ql_site_term_form){.inverse = true}, QL_DOUBLE, 1e-13);
                expect_log_determinant(&f, &twin);
            }
            destroy_fixture(&f);
        }
    }
}

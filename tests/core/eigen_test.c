/* Eigenpairs against LAPACK's dense solver on the matrix of the naive operator. */
#include "tests/support/fixture.h"
#include "tests/support/naive_eigen.h"

#include <math.h>
#include <omp.h>
#include <quarkline/eigen.h>

static void expect_pairs(fixture *f, int parity, ql_precision precision, int count,
                         ql_eigen_options options, const double *dense)
{
    const double tolerance = precision == QL_DOUBLE ? 1e-10 : 2e-4;
    ql_field *field = make_field(f, parity, precision, count, NULL);
    double *values = allocate(count, sizeof *values);
    const number **vectors = allocate(count, sizeof *vectors);
    ql_eigen_result result;
    OK(ql_eigensolve(f->op, parity, &options, field, values, &result));
    cr_expect(result.converged, "%d pairs: residual %g", count, result.residual);
    double worst = 0;
    for (int i = 0; i < count; i++) {
        vectors[i] = vector_of(f, field, i);
        BELOW(fabs(values[i] - dense[i]), precision == QL_DOUBLE ? 1e-12 : 2e-5);
        worst = fmax(worst, naive_eigen_residual(&f->naive, values[i], vectors[i]));
        for (int j = 0; j <= i; j++)
            BELOW(cabs(dot_product(f->length, vectors[j], vectors[i]) - (i == j)),
                  10 * tolerance_of[precision]);
    }
    BELOW(worst, tolerance);
    BELOW(fabs(worst - result.residual), 30 * tolerance_of[precision]);
}

Test(eigen, matches_a_dense_solver)
{
    fixture f =
        make_fixture((box){{4, 2, 6, 2}}, (recipe){"hisq", 0.3, {0, 0.3, 0, 1}, NULL, NULL});
    const double *dense = naive_eigenvalues(&f.naive);
    expect_pairs(&f, QL_EVEN, QL_DOUBLE, 1, (ql_eigen_options){0}, dense);
    expect_pairs(&f, QL_ODD, QL_DOUBLE, 14, (ql_eigen_options){0}, dense);
    expect_pairs(&f, QL_EVEN, QL_SINGLE, 27, (ql_eigen_options){0}, dense);
    /* So small a basis needs many restarts. */
    expect_pairs(&f, QL_EVEN, QL_DOUBLE, 9, (ql_eigen_options){.basis_size = 17}, dense);
    expect_pairs(&f, QL_ODD, QL_DOUBLE, 101, (ql_eigen_options){0}, dense);
    destroy_fixture(&f);
}

Test(eigen, finds_the_whole_spectrum_of_a_tiny_lattice)
{
    fixture f =
        make_fixture((box){{2, 2, 2, 2}}, (recipe){"staggered", 0, {0, 0, 0, 1}, NULL, NULL});
    const double *dense = naive_eigenvalues(&f.naive);
    for (int count = 22; count <= 24; count++)
        expect_pairs(&f, QL_EVEN, QL_DOUBLE, count, (ql_eigen_options){0}, dense);
    destroy_fixture(&f);
}

/* On unit links each eigenvalue comes 24 times or more, and without a boundary the lowest is 0. */
Test(eigen, finds_every_copy_of_a_repeated_eigenvalue)
{
    const box shape = {{4, 2, 6, 2}};
    for (int boundary = 0; boundary < 2; boundary++) {
        fixture f = make_fixture(
            shape, (recipe){"staggered", 0, {0, 0, boundary, 0}, NULL, random_links(shape, 0)});
        const double *dense = naive_eigenvalues(&f.naive);
        cr_assert(dense[23] - dense[0] < 1e-12);
        expect_pairs(&f, QL_EVEN, QL_DOUBLE, 7, (ql_eigen_options){0}, dense);
        expect_pairs(&f, QL_ODD, boundary ? QL_SINGLE : QL_DOUBLE, 30, (ql_eigen_options){0},
                     dense);
        destroy_fixture(&f);
    }
}

Test(eigen, reports_the_true_residual_when_it_cannot_converge)
{
    enum { COUNT = 5 };
    fixture f =
        make_fixture((box){{4, 2, 6, 4}}, (recipe){"staggered", 0, {0, 0, 0, 1}, NULL, NULL});
    ql_field *field = make_field(&f, QL_EVEN, QL_DOUBLE, COUNT, NULL);
    const ql_eigen_options hopeless[] = {{.max_applications = 1}, {.tolerance = 1e-30}};
    for (int i = 0; i < 2; i++) {
        double values[COUNT], worst = 0;
        ql_eigen_result result;
        OK(ql_eigensolve(f.op, QL_EVEN, &hopeless[i], field, values, &result));
        for (int k = 0; k < COUNT; k++)
            worst = fmax(worst, naive_eigen_residual(&f.naive, values[k], vector_of(&f, field, k)));
        cr_expect(!result.converged && result.applications < 3000);
        BELOW(fabs(worst - result.residual), 1e-12);
    }
    destroy_fixture(&f);
}

Test(eigen, gives_the_same_bits_on_any_number_of_threads)
{
    enum { COUNT = 2 };
    const box shape = {{6, 6, 4, 8}};
    const recipe how = {"staggered", 0, {0, 0, 0, 1}, NULL, random_links(shape, 0.5)};
    const number *found[2];
    for (int i = 0; i < 2; i++) {
        omp_set_num_threads(1 + i);
        fixture f = make_bare_fixture(shape, how);
        ql_field *field = make_field(&f, QL_EVEN, QL_SINGLE, COUNT, NULL);
        OK(ql_eigensolve(f.op, QL_EVEN, &(ql_eigen_options){.max_applications = 100}, field,
                         (double[COUNT]){0}, &(ql_eigen_result){0}));
        found[i] = vector_of(&f, field, COUNT - 1);
        cr_expect(!memcmp(found[i], found[0], f.length * sizeof(number)));
        cr_expect_eq(omp_get_max_threads(), 1 + i);
        destroy_fixture(&f);
    }
}

Test(eigen, refuses_bad_requests)
{
    const box shape = {{2, 2, 2, 2}};
    fixture f = make_bare_fixture(shape, (recipe){"staggered", 0.1, {0}, NULL, NULL});
    fixture wilson = make_bare_fixture(shape, (recipe){"wilson", 0.1, {0}, NULL, NULL});
    ql_field *v = make_field(&f, QL_EVEN, QL_DOUBLE, 2, NULL),
             *many = make_field(&f, QL_EVEN, QL_DOUBLE, 25, NULL);
    double values[25];
    ql_eigen_result result;
    REFUSED(ql_eigensolve(NULL, QL_EVEN, NULL, v, values, &result), "NULL");
    REFUSED(ql_eigensolve(f.op, QL_EVEN, NULL, NULL, values, &result), "NULL");
    REFUSED(ql_eigensolve(f.op, QL_EVEN, NULL, v, NULL, &result), "NULL");
    REFUSED(ql_eigensolve(f.op, QL_ALL_SITES, NULL, v, values, &result), "parity");
    REFUSED(ql_eigensolve(f.op, QL_ODD, NULL, v, values, &result), "eigenvectors");
    REFUSED(ql_eigensolve(wilson.op, QL_EVEN, NULL, v, values, &result), "anti-Hermitian");
    REFUSED(ql_eigensolve(f.op, QL_EVEN, NULL, many, values, &result), "only 24");
    REFUSED(ql_eigensolve(f.op, QL_EVEN, NULL, make_field(&f, QL_EVEN, QL_HALF, 1, NULL), values,
                          &result),
            "single");
    REFUSED(ql_eigensolve(f.op, QL_EVEN, &(ql_eigen_options){.tolerance = NAN}, v, values, &result),
            "finite");
    REFUSED(ql_eigensolve(f.op, QL_EVEN, &(ql_eigen_options){.basis_size = 9}, v, values, &result),
            "at least 10");
    REFUSED(ql_operator_set_low_modes(wilson.op, QL_EVEN, NULL), "anti-Hermitian");
    REFUSED(ql_operator_set_low_modes(f.op, QL_EVEN, many), "too many");
    destroy_fixture(&f);
    destroy_fixture(&wilson);
}

#include "api/checks.h"
#include "core/solvers/lanczos.h"
#include "core/solvers/learning.h"

#include <math.h>
#include <quarkline/eigen.h>
#include <stdlib.h>

enum { SPARE_VECTORS = 8, LARGEST_BASIS = 32000 };

static ql_status check_operator(const ql_operator *op, ql_sites parity)
{
    QL_REQUIRE(op, "the operator is NULL");
    QL_TRY(ql_check_parity(parity));
    QL_REQUIRE(op->fermion.anti_hermitian,
               "low modes need an action whose hop is anti-Hermitian, such as a staggered one");
    return QL_OK;
}

static ql_status complete_options(const ql_field *vectors, double dimension,
                                  ql_eigen_options *options)
{
    const int count = vectors->shape.count;
    QL_REQUIRE(count <= dimension, "%d eigenvectors are wanted, but one parity has only %.0f",
               count, dimension);
    QL_REQUIRE(isfinite(options->tolerance) && options->tolerance >= 0,
               "the tolerance is %g: it must be finite and not negative", options->tolerance);
    QL_REQUIRE(options->max_applications >= 0, "the limit on applications is negative: %ld",
               options->max_applications);
    QL_REQUIRE(options->basis_size == 0 || options->basis_size >= count + SPARE_VECTORS,
               "a basis of %d vectors is too small: %d eigenvectors need at least %d",
               options->basis_size, count, count + SPARE_VECTORS);
    if (options->tolerance == 0)
        options->tolerance = vectors->shape.precision == QL_DOUBLE ? 1e-10 : 2e-4;

    options->basis_size =
        (int)fmin(options->basis_size ? options->basis_size : 2.0 * count + 32, dimension + 1);
    QL_REQUIRE(options->basis_size <= LARGEST_BASIS, "a basis of %d vectors is more than %d",
               options->basis_size, LARGEST_BASIS);
    return QL_OK;
}

/* A second survey is longer if the first could not resolve so low in the spectrum. */
static ql_status survey(ql_square *square, int count, ql_spectrum *spectrum)
{
    for (int steps = 40;; steps *= 3) {
        QL_TRY(ql_survey_spectrum(square, steps, spectrum));
        if (spectrum->nodes < 3 || spectrum->count[2] < 1.5 * count + 16 || steps > 1000 ||
            steps > square->dimension / 6)
            return QL_OK;
    }
}

static ql_status find_pairs(ql_lanczos_job *job, ql_spectrum *spectrum, ql_field *vectors,
                            double *values, ql_eigen_result *result)
{
    QL_TRY(survey(job->square, job->wanted, spectrum));
    QL_TRY(ql_lanczos(job));
    *result = (ql_eigen_result){.applications = job->square->applications};
    for (int i = 0; i < job->wanted; i++) {
        const ql_batch from = ql_basis_view(job->basis, i),
                       to = ql_field_batch(vectors, job->square->schur.parity, i);
        ql_batch_copy(&to, 1, &from);
        values[i] = job->values[i];
        result->residual = fmax(result->residual, job->residuals[i]);
    }
    return ql_wait(vectors->lattice);
}

static ql_status solve_with(ql_square *square, ql_basis *basis, ql_eigen_options options,
                            ql_field *vectors, double *values, ql_eigen_result *result)
{
    QL_TRY(complete_options(vectors, square->dimension, &options));
    QL_EXPECT_SAME(vectors->lattice->ranks, square->schur.parity, vectors->shape.count,
                   vectors->shape.precision, options.tolerance, options.basis_size,
                   (double)options.max_applications);
    QL_TRY(ql_basis_create(basis, square->hop, options.basis_size));
    QL_TRY(ql_basis_resize(basis, options.basis_size));
    double *numbers = ql_allocate(2 * (size_t)options.basis_size, sizeof *numbers);
    if (!numbers)
        return QL_ERROR_MEMORY;
    ql_spectrum spectrum;
    ql_lanczos_job job = {square,
                          &spectrum,
                          basis,
                          numbers,
                          numbers + options.basis_size,
                          .wanted = vectors->shape.count,
                          .tolerance = options.tolerance / 2,

                          .applications = options.max_applications};
    const ql_status status = find_pairs(&job, &spectrum, vectors, values, result);
    result->converged =
        status == QL_OK && !job.out_of_budget && result->residual < options.tolerance;
    free(numbers);
    return status;
}

static ql_status eigensolve(ql_operator *op, ql_sites parity, const ql_eigen_options *options,
                            ql_field *vectors, double *values, ql_eigen_result *result)
{
    QL_TRY(check_operator(op, parity));
    QL_REQUIRE(values && result, "the array of eigenvalues or the result is NULL");
    QL_TRY(ql_check_field(op, "field of eigenvectors", vectors, parity));
    const ql_precision precision = vectors->shape.precision;
    QL_REQUIRE(precision != QL_HALF, "eigenvectors need double or single precision");
    ql_square square;
    ql_basis basis = {0};
    ql_status status = ql_square_create(&square, op, parity, 1, precision, precision);
    if (status == QL_OK)
        status = solve_with(&square, &basis, options ? *options : (ql_eigen_options){0}, vectors,
                            values, result);
    ql_basis_free(&basis);
    ql_square_free(&square);
    return status;
}

ql_status ql_eigensolve(ql_operator *op, ql_sites parity, const ql_eigen_options *options,
                        ql_field *vectors, double *values, ql_eigen_result *result)
{
    return ql_agree(op ? op->lattice : NULL,
                    eigensolve(op, parity, options, vectors, values, result));
}

static ql_status set_low_modes(ql_operator *op, ql_sites parity, const ql_field *vectors)
{
    QL_TRY(check_operator(op, parity));
    const int count = vectors ? vectors->shape.count : 0;
    if (vectors)
        QL_TRY(ql_check_field(op, "field of low modes", vectors, parity));
    const double most = fmin(ql_square_dimension(op), LARGEST_BASIS);
    QL_REQUIRE(count <= most, "%d low modes are too many: there can be %.0f", count, most);
    QL_EXPECT_SAME(op->lattice->ranks, parity, count);
    return ql_learn_from_field(op, parity, vectors);
}

ql_status ql_operator_set_low_modes(ql_operator *op, ql_sites parity, const ql_field *vectors)
{
    return ql_agree(op ? op->lattice : NULL, set_low_modes(op, parity, vectors));
}

int ql_operator_low_modes(const ql_operator *op, ql_sites parity)
{
    return op && parity < QL_ALL_SITES ? ql_learned_mode_count(op, parity) : 0;
}

#include "core/solvers/spectrum.h"

#include "core/kernels/dense.h"
#include "core/solvers/small_eigen.h"

#include <math.h>
#include <stdlib.h>

static int numbers_of(const ql_operator *op)
{
    const ql_field_shape shape = ql_operator_field_shape(op);
    return shape.spins * shape.colours;
}

double ql_square_dimension(const ql_operator *op)
{
    return ql_lattice_volume(op->lattice) / 2 * numbers_of(op);
}

ql_batch ql_square_shape(const ql_operator *op, ql_precision precision)
{
    return (ql_batch){
        .lattice = op->lattice, .triples = QL_TRIPLES(numbers_of(op)), .precision = precision};
}

ql_status ql_square_create(ql_square *square, ql_operator *op, int parity, int members,
                           ql_precision vectors, ql_precision links)
{
    *square = (ql_square){.schur = ql_schur_of(op, false, parity, links),
                          .dimension = ql_square_dimension(op)};
    const ql_batch like = ql_square_shape(op, vectors);
    QL_TRY(ql_operator_reserve(op, members));
    ql_status status = ql_operator_prepare(op, links);
    for (int i = 0; i < 2; i++)
        square->pair[i] = ql_batch_allocate(&like, vectors, ql_first_members(members), &status);
    square->hop = ql_batch_allocate(&like, vectors, ql_first_members(members), &status);
    return status;
}

void ql_square_free(ql_square *square)
{
    ql_batch_free(&square->pair[0]);
    ql_batch_free(&square->pair[1]);
    ql_batch_free(&square->hop);
}

void ql_square_apply(ql_square *square, unsigned members, const ql_batch *out, const ql_batch *in,
                     double centre, const double *step, ql_member_sums *sums)
{
    QL_FOR_MEMBERS (m, members) {
        square->schur.shift[m] = -centre;
        square->applications++;
    }
    ql_schur_apply(&square->schur, members, &square->hop,
                   (ql_hop_request){
                       .out = out, .add = in, .dot = sums ? in : NULL, .sums = sums, .step = step});
}

/* A hop can add to a vector but not negate it, so the terms are kept with signs + + - - + + ... */
void ql_square_filter(ql_square *square, ql_polynomial filter, unsigned members,
                      const ql_batch *out, const ql_batch *in)
{
    const double centre = (filter.top + filter.cut) / 2, slope = -2 / (filter.top - filter.cut);
    ql_batch_copy(&square->pair[0], members, in);
    ql_batch_zero(&square->pair[1], members);
    for (int n = 1; n <= filter.degree; n++) {
        const double step = n == 1 ? slope : n % 2 ? 2 * slope : -2 * slope;
        ql_square_apply(square, members, &square->pair[n % 2], &square->pair[1 - n % 2], centre,
                        ql_for_all(step).of, NULL);
    }
    const double sign = filter.degree % 4 < 2 ? 1 : -1;
    ql_batch_combine(out, members, ql_for_all(sign).of, &square->pair[filter.degree % 2], NULL,
                     NULL, NULL);
}

static void scale(const ql_batch *v, double factor)
{
    ql_batch_combine(v, 1, &factor, v, NULL, NULL, NULL);
}

static void draw(ql_square *square, const ql_batch *out)
{
    const ql_noise_arguments arguments = {out->vectors.of[0], ql_lattice_coordinates(out->lattice),
                                          square->schur.parity,
                                          numbers_of(square->schur.hopping.op), square->draws++};
    ql_run(out->lattice, &(ql_launch){.kernels = QL_OWN_KERNELS,
                                      .name = "fill_noise",
                                      .precision = out->precision,
                                      .arguments = &arguments,
                                      .members = 1});
    ql_member_sums sums;
    ql_batch_dot(out, 1, out, &sums);
    scale(out, 1 / sqrt(ql_sum_norm2(&sums, 0)));
}

void ql_square_extend(ql_square *square, const ql_basis *basis, int index)
{
    const ql_batch w = ql_basis_view(basis, index);
    draw(square, &w);
    ql_basis_orthonormalise(basis, (ql_span){0, index}, 0);
}

/* Fills the tridiagonal matrix, and returns its order, which is less if the Krylov space ends.
 * `beta` gets the entry that would come next. */
static int tridiagonalise(ql_square *square, int steps, double *matrix, double *beta)
{
    draw(square, &square->pair[0]);
    ql_batch_zero(&square->pair[1], 1);
    for (int j = 0;; j++) {
        const ql_batch *q = &square->pair[j % 2], *w = &square->pair[1 - j % 2];
        double norm2 = 0;
        ql_member_sums sums;
        ql_square_apply(square, 1, w, q, 0, &(double){1}, &sums);
        const double alpha = creal(ql_sum_product(&sums, 0));
        ql_batch_combine(w, 1, NULL, w, &(double complex){-alpha}, q, &norm2);
        *beta = sqrt(norm2);
        matrix[(size_t)j * steps + j] = alpha;
        if (j + 1 == steps || !(*beta > 1e-5 * alpha))
            return j + 1;
        matrix[(size_t)(j + 1) * steps + j] = *beta;
        scale(w, 1 / *beta);
        scale(q, -*beta);
    }
}

static void summarise(int n, const double *values, double beta, double dimension, ql_spectrum *out)
{
    const double *vectors = values + n, margin = 1.02;
    *out = (ql_spectrum){.top = margin * values[n - 1] + beta * fabs(vectors[(size_t)n * n - 1])};
    if (!(out->top > 0))
        out->top = 1;
    double below = 0;
    for (int i = 0; i < n && i < QL_SURVEY_NODES; i++, out->nodes++) {
        const double weight = dimension * pow(vectors[(size_t)i * n], 2);
        out->root[i] = sqrt(fmax(values[i], 0));
        out->count[i] = below + weight / 2;
        below += weight;
    }
}

ql_status ql_survey_spectrum(ql_square *square, int steps, ql_spectrum *out)
{
    ql_lattice *lattice = square->hop.lattice;
    QL_TRY(ql_ranks_doubt(lattice->ranks));
    double *matrix = ql_allocate((size_t)steps * (2 * steps + 1), sizeof *matrix), beta = 0;
    if (!matrix)
        return QL_ERROR_MEMORY;
    double *values = matrix + (size_t)steps * steps;
    const int n = tridiagonalise(square, steps, matrix, &beta);
    const ql_status status = ql_small_eigen(lattice, n, matrix, steps, 1, values);
    if (status == QL_OK)
        summarise(n, values, beta, square->dimension, out);
    free(matrix);
    return status;
}

double ql_spectrum_at(const ql_spectrum *spectrum, double count)
{
    double root = 0, below = 0;
    for (int i = 0; i < spectrum->nodes; i++) {
        if (spectrum->count[i] > count) {
            const double along = (count - below) / (spectrum->count[i] - below);
            return pow(root + along * (spectrum->root[i] - root), 2);
        }
        root = spectrum->root[i];
        below = spectrum->count[i];
    }
    return spectrum->top;
}

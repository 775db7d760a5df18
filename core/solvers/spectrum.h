/* A = -H H on one parity, for an anti-Hermitian hop, and a rough survey of its eigenvalues. */
#ifndef QL_CORE_SPECTRUM_H
#define QL_CORE_SPECTRUM_H

#include "core/schur.h"
#include "core/solvers/basis.h"

/* A with the vectors that a three-term recurrence needs. */
typedef struct {
    ql_schur schur;
    ql_batch pair[2], hop;
    double dimension;
    long applications;
    uint32_t draws;
} ql_square;

double ql_square_dimension(const ql_operator *op);

/* Vectors on one parity of the operator's fields, with no memory yet. */
ql_batch ql_square_shape(const ql_operator *op, ql_precision precision);

/* Free it whatever the status. */
ql_status ql_square_create(ql_square *square, ql_operator *op, int parity, int members,
                           ql_precision vectors, ql_precision links);
void ql_square_free(ql_square *square);

/* out = (A - centre) in, or with steps, out += step (A - centre) in. `sums` is optional, and gets
 * |out|^2 and <in, out>. */
void ql_square_apply(ql_square *square, unsigned members, const ql_batch *out, const ql_batch *in,
                     double centre, const double *step, ql_member_sums *sums);

/* The Chebyshev polynomial that lies within 1 from `cut` to `top`, and rises below the cut. */
typedef struct {
    double cut, top;
    int degree;
} ql_polynomial;

/* out = filter(A) in; out may be in. */
void ql_square_filter(ql_square *square, ql_polynomial filter, unsigned members,
                      const ql_batch *out, const ql_batch *in);

/* Makes that vector of a basis noise, orthonormal to the vectors before it. Noise depends only on
 * the global sites and on the draws so far. */
void ql_square_extend(ql_square *square, const ql_basis *basis, int index);

/* About count[i] eigenvalues lie below root[i]^2, and none above `top`. */
enum { QL_SURVEY_NODES = 48 };
typedef struct {
    int nodes;
    double root[QL_SURVEY_NODES], count[QL_SURVEY_NODES];
    double top;
} ql_spectrum;

/* Lanczos quadrature on a noise vector. It resolves the roots of low eigenvalues to about
 * 1.6 sqrt(top) / steps. */
ql_status ql_survey_spectrum(ql_square *square, int steps, ql_spectrum *out);

/* The estimate of the eigenvalue that has `count` below it; `top` beyond what was recorded. */
double ql_spectrum_at(const ql_spectrum *spectrum, double count);

#endif

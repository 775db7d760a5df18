/* Low modes of staggered operators. These calls are about A = -H H on one parity, for an
 * anti-Hermitian hop H. It does not depend on the mass: the Schur operator is d^2 + A. */
#ifndef QUARKLINE_EIGEN_H
#define QUARKLINE_EIGEN_H

#include <quarkline/quarkline.h>

#ifdef __cplusplus
extern "C" {
#endif

/* All zeros gives the defaults. */
typedef struct {
    double tolerance; /* for |A v - value v|; 0 means 1e-10, or 2e-4 in single precision */
    int basis_size; /* vectors to work in, at least 8 more than are wanted; 0 means 2 count + 32 */
    long max_applications; /* of A, as a rough limit; 0 allows 200 (count + 50) Lanczos steps */
} ql_eigen_options;

/* Not converging is a result, not an error: the pairs are then the best ones found. */
typedef struct {
    bool converged;
    double residual; /* the largest, recomputed from the vectors */
    long applications;
} ql_eigen_result;

/* Fills the sites of `parity` in a double or single-precision field with the lowest eigenvectors of
 * A, orthonormal, and `values` with their eigenvalues in rising order. A repeated eigenvalue comes
 * as often as it occurs. The work is done in the field's precision. `options` may be NULL. */
QL_API ql_status ql_eigensolve(ql_operator *op, ql_sites parity, const ql_eigen_options *options,
                               ql_field *vectors, double *values, ql_eigen_result *result);

/* Under QL_METHOD_AUTO an operator learns low modes from its own solves. This replaces those of one
 * parity by the span of a field's vectors, which it copies in single precision, and ends the
 * learning there. They need not be exact or orthogonal. With NULL it frees them. */
QL_API ql_status ql_operator_set_low_modes(ql_operator *op, ql_sites parity,
                                           const ql_field *vectors);

/* How many low modes the operator holds on that parity now. */
QL_API int ql_operator_low_modes(const ql_operator *op, ql_sites parity);

#ifdef __cplusplus
}
#endif
#endif

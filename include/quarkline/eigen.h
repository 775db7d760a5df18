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
    int basis_size;   /* vectors to work in, at least 8 more than are wanted; 0 means 2 count + 32 */
    long max_applications; /* of A, as a rough limit; 0 means 20000 (count + 50) */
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

#ifdef __cplusplus
}
#endif
#endif

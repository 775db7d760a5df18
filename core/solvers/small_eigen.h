/* Small dense eigenproblems, through a LAPACKE that is loaded when it is first needed. */
#ifndef QL_CORE_SMALL_EIGEN_H
#define QL_CORE_SMALL_EIGEN_H

#include "core/lattice.h"

/* `matrix` is Hermitian and n by n, and column j has its entries 0 to j from number j * stride on.
 * A number has `parts` doubles: 1 if real and 2 if complex. `out` gets the n eigenvalues, lowest
 * first, and after them the n eigenvectors. Collective: every rank gets the first one's bits. */
ql_status ql_small_eigen(ql_lattice *lattice, int n, const double *matrix, int stride, int parts,
                         double *out);

#endif

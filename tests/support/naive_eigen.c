#include "tests/support/naive_eigen.h"

#include <lapacke.h>
#include <math.h>
#include <stdlib.h>

/* They are the squares of the singular values of the block of H from even sites to odd ones. */
double *naive_eigenvalues(const naive_operator *op)
{
    const size_t length = vector_length(op);
    const int n = (int)(length / 2);
    number *block = allocate((size_t)n * n, sizeof *block), *next = block;
    number *unit = allocate(length, sizeof *unit);
    for (size_t column = 0; column < length; column++) {
        if (parity_of(op->lattice, (int)(column / 3)) != 0)
            continue;
        unit[column] = 1;
        const number *hopped = naive_hop(op, false, unit);
        unit[column] = 0;
        for (size_t row = 0; row < length; row++)
            if (parity_of(op->lattice, (int)(row / 3)) == 1)
                *next++ = hopped[row];
    }
    double *singular = allocate(n, sizeof *singular), *values = allocate(n, sizeof *values);
    if (LAPACKE_zgesvd(LAPACK_COL_MAJOR, 'N', 'N', n, n, block, n, singular, NULL, 1, NULL, 1,
                       values))
        abort();
    for (int i = 0; i < n; i++)
        values[i] = pow(singular[n - 1 - i], 2);
    return values;
}

double naive_eigen_residual(const naive_operator *op, double value, const number *v)
{
    const number *r = naive_schur(op, false, -value, v);
    return sqrt(creal(dot_product(vector_length(op), r, r)));
}

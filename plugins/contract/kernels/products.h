/* Sums over colour, for double- or single-precision vectors of any dimension. */
#ifndef QL_CONTRACT_PRODUCTS_H
#define QL_CONTRACT_PRODUCTS_H

#include "plugins/contract/kernels/arguments.h"

#include <quarkline/kernel/vectors.h>

QL_INLINE char *locate_numbers(ql_precision precision, const void *vector, int numbers,
                               ql_site site)
{
    return ql_locate(precision, vector, (numbers + 2) / 3 * 3, site);
}

/* row[b] += sum over c of conj(left_ac) right_bc */
QL_INLINE void add_open_row(ql_complex row[SPINS], ql_precision precision, const char *left, int a,
                            const char *right, int colours)
{
    for (int c = 0; c < colours; c++) {
        const ql_complex x = ql_conj(ql_load_complex(precision, left, a * colours + c));
        QL_UNROLLED (b, SPINS)
            row[b] = ql_add_mul(row[b], x, ql_load_complex(precision, right, b * colours + c));
    }
}

QL_INLINE ql_complex inner_product(ql_precision precision, const char *left, const char *right,
                                   int numbers)
{
    ql_complex sum = ql_zero();
    for (int k = 0; k < numbers; k++)
        sum = ql_add_mul(sum, ql_conj(ql_load_complex(precision, left, k)),
                         ql_load_complex(precision, right, k));
    return sum;
}

#endif

/* Sums over colour, for double- or single-precision vectors of any dimension. */
#ifndef QL_CONTRACT_PRODUCTS_H
#define QL_CONTRACT_PRODUCTS_H

#include "plugins/contract/kernels/arguments.h"

#include <quarkline/kernel/vectors.h>

QL_INLINE char *locate_numbers(ql_precision precision, const void *vector, int numbers,
                               ql_site site)
{
    return ql_locate(precision, vector, 3 * QL_TRIPLES(numbers), site);
}

/* A GPU has registers for all rows of an open-spin matrix, and so reads each operand once. */
enum { ROWS_AT_ONCE = QL_WIDTH == 1 ? SPINS : 1 };

/* Fetches about two visits ahead. Asking for a whole site at once would stall for many colours. */
QL_INLINE void prefetch_number(ql_precision precision, const char *at, int colours)
{
    ql_prefetch_bytes(ql_skip(precision, at, 2 * SPINS * colours), QL_WIDTH * (16 >> precision));
}

/* rows[i][b] += sum over c of conj(left_ac) right_bc, with a = spins[i]. The colour moves the
 * pointers: as part of an index it would cost Clang more instructions than the arithmetic. */
QL_INLINE void add_open_rows(ql_complex (*rows)[SPINS], const int *spins, ql_precision precision,
                             const char *left, const char *right, int colours)
{
    for (int c = 0; c < colours; c++) {
        QL_UNROLLED (i, ROWS_AT_ONCE) {
            const char *own = ql_skip(precision, left, spins[i] * colours);
            prefetch_number(precision, own, colours);
            prefetch_number(precision, ql_skip(precision, right, spins[i] * colours), colours);
            const ql_complex x = ql_load_complex(precision, own, 0);
            QL_UNROLLED (b, SPINS) {
                const ql_complex y =
                    ql_load_complex(precision, ql_skip(precision, right, b * colours), 0);
                QL_UNROLLED (part, 2)
                    ql_product_step(&rows[i][b], QL_ADD, part, x, true, y);
            }
        }
        left = ql_skip(precision, left, 1);
        right = ql_skip(precision, right, 1);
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

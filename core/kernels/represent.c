/* Links in a two-index representation. Members are parities. */
#include "core/kernels/arguments.h"

#include <quarkline/kernel/algebra.h>

QL_INLINE ql_complex represented_entry(const ql_represent_arguments *a, const char *u, int row,
                                       int column)
{
    ql_complex sum = ql_zero();
    for (int i = a->first[row]; i < a->first[row + 1]; i++)
        for (int j = a->first[column]; j < a->first[column + 1]; j++) {
            const ql_basis_entry left = a->entries[i], right = a->entries[j];
            const ql_complex first =
                ql_load_complex(QL_DOUBLE, u, left.row * a->colours + right.row);
            const ql_complex second =
                ql_load_complex(QL_DOUBLE, u, left.column * a->colours + right.column);
            sum =
                ql_add_mul(sum, ql_mul(ql_conj(ql_constant(left.value)), ql_constant(right.value)),
                           ql_mul(first, a->real ? ql_conj(second) : second));
        }
    return a->real ? ql_make(sum.re, ql_splat(0)) : sum;
}

QL_INLINE void represent_links(const ql_represent_arguments *a, ql_work work, ql_sums *sums)
{
    (void)sums;
    const int d = a->dimension;
    for (int mu = 0; mu < 4; mu++) {
        const char *u = ql_locate(QL_DOUBLE, a->fundamental[mu].on[work.member],
                                  a->colours * a->colours, work.site);
        char *to = ql_locate(QL_DOUBLE, a->represented[mu].on[work.member], d * d, work.site);
        for (int row = 0; row < d; row++)
            for (int column = 0; column < d; column++)
                ql_store_complex(QL_DOUBLE, to, row * d + column,
                                 represented_entry(a, u, row, column), false);
    }
}
QL_KERNEL(represent_links, ql_represent_arguments, 0);

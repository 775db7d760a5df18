/* Square matrices of any size in a room, row by row, and blocks in memory. */
#ifndef QL_CLOVER_MATRICES_H
#define QL_CLOVER_MATRICES_H

#include "plugins/clover/arguments.h"

#include <quarkline/kernel/links.h>

QL_INLINE void exchange_rooms(ql_room *a, ql_room *b)
{
    const ql_room kept = *a;
    *a = *b;
    *b = kept;
}

/* out = a b, three rows at a time; out is neither of them. */
QL_INLINE void multiply(ql_room out, ql_room a, ql_room b, int n)
{
    for (int first = 0; first < n; first += 3)
        for (int j = 0; j < n; j++) {
            ql_complex acc[3] = {ql_zero(), ql_zero(), ql_zero()};
            for (int k = 0; k < n; k++) {
                const ql_complex x = *ql_in_room(b, k * n + j);
                QL_UNROLLED (i, 3)
                    acc[i] =
                        ql_add_mul(acc[i], *ql_in_room(a, ql_least(first + i, n - 1) * n + k), x);
            }
            QL_UNROLLED (i, 3)
                *ql_in_room(out, ql_least(first + i, n - 1) * n + j) = acc[i];
        }
}

QL_INLINE void set_identity(ql_room a, int n)
{
    for (int k = 0; k < n * n; k++)
        *ql_in_room(a, k) = ql_zero();
    for (int i = 0; i < n; i++)
        ql_in_room(a, i * n + i)->re = ql_splat(1);
}

QL_INLINE char *locate_block(const clover_arguments *a, const ql_matrices *blocks,
                             ql_precision precision, ql_work work, int chirality)
{
    const int n = 2 * a->colours;
    return ql_skip(
        precision,
        ql_locate(precision, blocks->on[work.member], BLOCK_SITE_NUMBERS(precision, n), work.site),
        chirality * BLOCK_NUMBERS(n));
}

QL_INLINE void load_block(ql_room out, const char *block, int n)
{
    for (int j = 0; j < n; j++) {
        const ql_complex pair = ql_load_complex(QL_DOUBLE, block, j / 2);
        *ql_in_room(out, j * n + j) = ql_make(j % 2 ? pair.im : pair.re, ql_splat(0));
        for (int i = j + 1; i < n; i++) {
            const ql_complex entry = ql_load_complex(QL_DOUBLE, block, BLOCK_INDEX(n, i, j));
            *ql_in_room(out, i * n + j) = entry;
            *ql_in_room(out, j * n + i) = ql_conj(entry);
        }
    }
}

/* Stores the Hermitian part of factor a. */
QL_INLINE void store_block(char *block, ql_complex factor, ql_room a, int n)
{
    for (int j = 0; j < n; j += 2)
        ql_store_complex(QL_DOUBLE, block, j / 2,
                         ql_make(ql_mul(factor, *ql_in_room(a, j * (n + 1))).re,
                                 ql_mul(factor, *ql_in_room(a, (j + 1) * (n + 1))).re),
                         false);
    factor = ql_scale(ql_splat(0.5), factor);
    for (int j = 0; j < n; j++)
        for (int i = j + 1; i < n; i++)
            ql_store_complex(QL_DOUBLE, block, BLOCK_INDEX(n, i, j),
                             ql_add(ql_mul(factor, *ql_in_room(a, i * n + j)),
                                    ql_conj(ql_mul(factor, *ql_in_room(a, j * n + i)))),
                             false);
}

#endif

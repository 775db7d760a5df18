/* A matrix of 16-bit numbers times the vectors of a batch: nearly all of multigrid's own
 * arithmetic. */
#ifndef QL_CORE_MULTIGRID_PRODUCT_H
#define QL_CORE_MULTIGRID_PRODUCT_H

#include "core/multigrid/kernels/arguments.h"

#include <quarkline/kernel/links.h>

typedef struct {
    const char *words;
    int row_stride, column_stride, columns;
    bool conjugate;
    ql_real unit;
} word_matrix;

/* Two members, or the last one twice. */
typedef struct {
    int of[2];
} member_pair;

QL_INLINE int lowest_member(unsigned members)
{
#ifdef __CUDACC__
    return __ffs(members) - 1;
#else
    return __builtin_ctz(members);
#endif
}

QL_INLINE member_pair take_pair(unsigned *members)
{
    member_pair pair;
    pair.of[0] = lowest_member(*members);
    *members &= *members - 1;
    pair.of[1] = *members ? lowest_member(*members) : pair.of[0];
    *members &= *members - 1;
    return pair;
}

QL_INLINE char *locate_numbers(const void *field, int numbers, ql_site site, int first)
{
    return ql_skip(QL_SINGLE, ql_locate(QL_SINGLE, field, numbers, site), first);
}

/* Two rows for two vectors: eight sums, which fill a CPU's pipes, in fourteen registers. */
typedef struct {
    ql_complex of[2][2]; /* by vector and row */
} row_sums;

QL_INLINE row_sums no_sums(void)
{
    const row_sums sums = {{{ql_zero(), ql_zero()}, {ql_zero(), ql_zero()}}};
    return sums;
}

/* Adds rows `row` and `row` + 1 times the inputs, whose lanes are permuted by `mask`. */
QL_INLINE void add_rows(row_sums *sums, const word_matrix *a, int row, const char *const in[2],
                        unsigned mask)
{
    const char *words[2] = {ql_skip(QL_HALF, a->words, row * a->row_stride),
                            ql_skip(QL_HALF, a->words, (row + 1) * a->row_stride)};
    QL_ROLL
    for (int k = 0; k < a->columns; k++) {
        ql_complex x[2] = {ql_load_complex(QL_SINGLE, in[0], k),
                           ql_load_complex(QL_SINGLE, in[1], k)};
        if (QL_RARELY(mask)) {
            QL_UNROLLED (m, 2)
                x[m] = ql_permute_complex(x[m], mask);
        }
        QL_UNROLLED (part, 2)
            QL_UNROLLED (i, 2) {
                const ql_complex entry = ql_load_entry(QL_HALF, words[i], k * a->column_stride);
                QL_UNROLLED (m, 2)
                    ql_product_step(&sums->of[m][i], QL_ADD, part, entry, a->conjugate, x[m]);
            }
    }
}

/* The two outputs may be the same. */
QL_INLINE void store_rows(char *const out[2], bool accumulates, int row, ql_real unit,
                          row_sums sums)
{
    QL_UNROLLED (i, 2) {
        QL_UNROLLED (m, 2)
            sums.of[m][i] =
                ql_add_scaled(accumulates ? ql_load_complex(QL_SINGLE, out[m], row + i) : ql_zero(),
                              unit, sums.of[m][i]);
        QL_UNROLLED (m, 2)
            ql_store_complex(QL_SINGLE, out[m], row + i, sums.of[m][i], false);
    }
}

QL_INLINE void multiply_rows(char *const out[2], bool accumulates, const word_matrix *a, int row,
                             const char *const in[2], unsigned mask)
{
    row_sums sums = no_sums();
    add_rows(&sums, a, row, in, mask);
    store_rows(out, accumulates, row, a->unit, sums);
}

/* The numbers that fill up a site's last triple have to be zero. */
QL_INLINE void clear_padding(char *site, int numbers)
{
    for (int k = numbers; k < 3 * QL_TRIPLES(numbers); k++)
        ql_store_complex(QL_SINGLE, site, k, ql_zero(), false);
}

#endif

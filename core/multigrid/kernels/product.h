/* A matrix of 16-bit numbers times the vectors of a batch: nearly all of multigrid's own
 * arithmetic. */
#ifndef QL_CORE_MULTIGRID_PRODUCT_H
#define QL_CORE_MULTIGRID_PRODUCT_H

#include "core/multigrid/kernels/arguments.h"

#include <quarkline/kernel/links.h>

typedef struct {
    const char *words, *next;
    int rows, columns, row_stride, column_stride;
    bool conjugate;
    ql_real unit;
} word_matrix;

/* Two members, or the last one twice. Pairs take turns on a matrix, and each prefetches its share
 * of the next one, so that memory stays busy throughout. */
typedef struct {
    int of[2];
    unsigned waiting;
    int turn;
    int fetched; /* bytes, for each column of two rows */
} member_pair;

QL_INLINE int lowest_member(unsigned members)
{
#ifdef __CUDACC__
    return __ffs(members) - 1;
#else
    return __builtin_ctz(members);
#endif
}

QL_INLINE member_pair before_pairs(unsigned members)
{
    int turns = 0;
    for (unsigned rest = members; rest; turns++)
        rest &= rest - 1;
    turns = (turns + 1) / 2;
    const member_pair none = {{0, 0}, members, -1, turns ? (QL_LINE_BYTES + turns - 1) / turns : 0};
    return none;
}

/* False once none is left. */
QL_INLINE bool take_pair(member_pair *pair)
{
    if (!pair->waiting)
        return false;
    pair->of[0] = lowest_member(pair->waiting);
    pair->waiting &= pair->waiting - 1;
    pair->of[1] = pair->waiting ? lowest_member(pair->waiting) : pair->of[0];
    pair->waiting &= pair->waiting - 1;
    pair->turn++;
    return true;
}

QL_INLINE char *locate_numbers(const void *field, int numbers, ql_site site, int first)
{
    return ql_skip(QL_SINGLE, ql_locate(QL_SINGLE, field, numbers, site), first);
}

/* Two rows for two vectors: eight sums, which fill a CPU's pipes, in fifteen registers. */
typedef struct {
    ql_complex of[2][2]; /* by vector and row */
} row_sums;

QL_INLINE row_sums no_sums(void)
{
    const row_sums sums = {{{ql_zero(), ql_zero()}, {ql_zero(), ql_zero()}}};
    return sums;
}

/* Adds rows `row` and `row` + 1 times the inputs. */
QL_INLINE void add_rows(row_sums *sums, const word_matrix *a, int row, const member_pair *pair,
                        const char *const in[2])
{
    const char *words[2] = {ql_skip(QL_HALF, a->words, row * a->row_stride),
                            ql_skip(QL_HALF, a->words, (row + 1) * a->row_stride)};
    const char *soon =
        a->next + (size_t)((pair->turn * a->rows + row) / 2 * a->columns * pair->fetched);
    QL_ROLL
    for (int k = 0; k < a->columns; k++, soon += pair->fetched) {
        ql_prefetch_line(soon);
        ql_complex entries[2];
        QL_UNROLLED (i, 2)
            entries[i] = ql_load_entry(QL_HALF, words[i], k * a->column_stride);
        QL_UNROLLED (m, 2) {
            const ql_complex x = ql_load_complex(QL_SINGLE, in[m], k);
            QL_UNROLLED (part, 2)
                QL_UNROLLED (i, 2)
                    ql_add_part(&sums->of[m][i], false, part, part ? entries[i].im : entries[i].re,
                                a->conjugate, x);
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
                             const member_pair *pair, const char *const in[2])
{
    row_sums sums = no_sums();
    add_rows(&sums, a, row, pair, in);
    store_rows(out, accumulates, row, a->unit, sums);
}

/* The numbers that fill up a site's last triple have to be zero. */
QL_INLINE void clear_padding(char *site, int numbers)
{
    for (int k = numbers; k < 3 * QL_TRIPLES(numbers); k++)
        ql_store_complex(QL_SINGLE, site, k, ql_zero(), false);
}

#endif

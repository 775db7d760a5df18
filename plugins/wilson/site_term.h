/* The site term of every Wilson-type action: a number plus Hermitian blocks on each chirality. */
#ifndef QL_WILSON_SITE_TERM_H
#define QL_WILSON_SITE_TERM_H

#include "plugins/wilson/blocks.h"
#include "plugins/wilson/hop.h"

QL_INLINE const char *locate_blocks(const ql_hop_arguments *a, ql_link_format format, int which,
                                    ql_site site)
{
    return ql_locate(format.precision, a->site.blocks[which].on[a->parity],
                     BLOCK_SITE_NUMBERS(format.precision, 2 * format.colours), site);
}

QL_INLINE void add_block_column(ql_colour_vector *acc, ql_precision precision, const char *block,
                                int n, int first_row, int j, ql_complex x)
{
    QL_UNROLLED (part, 2)
        QL_UNROLLED (i, 3) {
            const int row = ql_least(first_row + i, n - 1);
            if (row == j && part == 0) {
                const ql_complex pair = ql_load_entry(precision, block, j / 2);
                ql_product_step(&acc->c[i], QL_ADD, 0, j % 2 ? ql_make(pair.im, pair.im) : pair,
                                false, x);
            } else if (row > j) {
                ql_product_step(&acc->c[i], QL_ADD, part,
                                ql_load_entry(precision, block, BLOCK_INDEX(n, row, j)), false, x);
            } else if (row < j) {
                ql_product_step(&acc->c[i], QL_ADD, part,
                                ql_load_entry(precision, block, BLOCK_INDEX(n, j, row)), true, x);
            }
        }
}

/* factor (three rows of one chirality's first or second block) operand. */
QL_INLINE ql_colour_vector block_rows(ql_real factor, ql_room operand, const ql_hop_arguments *a,
                                      ql_work work, ql_link_format format, int which, int chirality,
                                      int first_row)
{
    const int n = 2 * format.colours;
    /* Or the compiler loads it all at once, and has no registers left. */
    operand.start = (ql_complex *)ql_opaque(ql_in_room(operand, chirality * n));
    const char *blocks = locate_blocks(a, format, which, work.site);
    const char *block = ql_skip(format.precision, blocks, chirality * BLOCK_NUMBERS(n));
    ql_colour_vector acc;
    QL_UNROLLED (i, 3)
        acc.c[i] = ql_zero();
    COLOUR_LOOP (j, n)
        add_block_column(&acc, format.precision, ql_opaque(block), n, first_row, j,
                         *ql_in_room(operand, j));
    if (format.precision == QL_HALF)
        factor *= ql_from_float_bits(ql_load_word(blocks, n * n + chirality));
    QL_UNROLLED (i, 3)
        acc.c[i] = ql_scale(factor, acc.c[i]);
    return acc;
}

QL_INLINE void split_as(bool on_hop, ql_room total, ql_room operand, const ql_complex *sum,
                        const ql_hop_arguments *a, ql_work work, ql_link_format format,
                        int first_row)
{
    const ql_room hopped = on_hop ? operand : total, own = on_hop ? total : operand;
    const ql_real factor = ql_splat(hop_factor(a, work, format)),
                  add_factor = ql_splat(a->add_factor[work.member]);
    const char *add =
        ql_locate_member(&a->add, QL_TRIPLES(SPINS * format.colours), work, work.site);
    QL_UNROLLED (spin, SPINS)
        QL_UNROLLED (c, 3) {
            const int k = spin * format.colours + first_row + c;
            if (first_row + c >= format.colours)
                break;
            *ql_in_room(hopped, k) = ql_scale(factor, sum[3 * spin + c]);
            *ql_in_room(own, k) =
                a->has_add ? ql_scale(add_factor, ql_load_number(QL_STORED, add, k)) : ql_zero();
        }
}

/* Of the hop and the added vector, the one that the site term acts on goes to `operand` and the
 * other to `total`, which may be the sum itself. */
QL_INLINE void split(ql_room total, ql_room operand, const ql_complex *sum,
                     const ql_hop_arguments *a, ql_work work, ql_link_format format, int first_row)
{
    if (a->site_on_hop)
        split_as(true, total, operand, sum, a, work, format, first_row);
    else
        split_as(false, total, operand, sum, a, work, format, first_row);
}

/* total += (three rows of one chirality's whole site term) operand. */
QL_INLINE void add_site_rows(ql_room total, ql_room operand, const ql_hop_arguments *a,
                             ql_work work, ql_link_format format, int chirality, int first_row)
{
    const int n = 2 * format.colours, first = chirality * n + first_row;
    const ql_complex number = ql_constant(a->site.number[chirality]);
    QL_UNROLLED (i, 3)
        if (first_row + i < n)
            *ql_in_room(total, first + i) =
                ql_add_mul(*ql_in_room(total, first + i), number, *ql_in_room(operand, first + i));
    QL_ROLL for (int which = 0; which < a->site.count; which++)
    {
        const ql_colour_vector rows =
            block_rows(ql_splat(1), operand, a, work, format, which, chirality, first_row);
        total.start = (ql_complex *)ql_opaque(total.start);
        QL_UNROLLED (i, 3) {
            if (first_row + i >= n)
                break;
            ql_complex *to = ql_in_room(total, first + i);
            *to = QL_RARELY(which)
                      ? ql_add_scaled(*to, ql_splat(a->site.sign), ql_rotate(1, rows.c[i]))
                      : ql_add(*to, rows.c[i]);
        }
    }
}

#endif

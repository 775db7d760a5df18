/* The hop of every Wilson-type action, fused with its site term. A site is worked on three colours
 * at a time. The including file sets ANY_COLOURS: to 0 for three, where loops over them are
 * unrolled, or to 1 for a number that is known only at run time. */
#ifndef QL_WILSON_HOP_H
#define QL_WILSON_HOP_H

#include "plugins/wilson/blocks.h"
#include "plugins/wilson/gamma.h"

#include <quarkline/kernel/hop.h>

#if ANY_COLOURS
/* NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is being declared */
#define SITE_LOOP(index, count) QL_ROLL for (int index = 0; (index) < (count); (index)++)
#else
#define SITE_LOOP QL_UNROLLED
#endif

#if ANY_COLOURS || QL_STORAGE_BITS == 16
#define SPIN_LOOP QL_LOOPED
#else
#define SPIN_LOOP QL_UNROLLED
#endif

/* In double precision the hop waits on memory, and gains from having all its loads in line. */
#if ANY_COLOURS || QL_STORAGE_BITS < 64
#define PAIR_LOOP QL_LOOPED
#else
#define PAIR_LOOP QL_UNROLLED
#endif

/* One leg's projector on one upper spin: psi[spin] + sign i^power psi[partner]. The sign is a
 * number, so that the same instructions serve both spins, two directions and the adjoint. Unrolled,
 * a hop would not fit in a CPU's cache of decoded instructions. */
typedef struct {
    int spin, partner, power;
    ql_real sign;
} projector;

QL_INLINE ql_complex project(projector p, ql_complex upper, ql_complex lower)
{
    return ql_add_rotated(upper, p.power, ql_scale(p.sign, lower));
}

/* Three colours of an upper spin, as the leg brings them. */
QL_INLINE ql_colour_vector carry(const ql_leg *leg, bool counts, projector p, int first_row)
{
    ql_colour_vector half;
#if !ANY_COLOURS
    (void)counts, (void)first_row;
    const int triple = QL_STORED == QL_HALF ? 4 : 3;
    const char *upper = ql_skip(QL_STORED, leg->in, p.spin * triple),
               *lower = ql_skip(QL_STORED, leg->in, p.partner * triple);
    ql_colour_vector projected;
    QL_UNROLLED (c, 3)
        projected.c[c] =
            project(p, ql_load_number(QL_STORED, upper, c), ql_load_number(QL_STORED, lower, c));
    ql_transport(&half, QL_STORE, leg, projected);
    return half;
#else
    QL_UNROLLED (c, 3)
        half.c[c] = ql_zero();
    const int colours = leg->format.colours;
    const int columns = counts ? colours : 0;
    SITE_LOOP (colour, columns) {
        ql_complex x = project(p, ql_load_number(QL_STORED, leg->in, p.spin * colours + colour),
                               ql_load_number(QL_STORED, leg->in, p.partner * colours + colour));
        if (!leg->adjoint && QL_RARELY(leg->mask))
            x = ql_permute_complex(x, leg->mask);
        ql_add_column(&half, QL_ADD, leg, first_row, colour, x);
    }
    return leg->adjoint ? ql_permute_vector(half, leg->mask) : half;
#endif
}

QL_INLINE const char *locate_blocks(const ql_hop_arguments *a, ql_link_format format, int which,
                                    ql_site site)
{
    return ql_locate(format.precision, a->site.blocks[which].on[a->parity],
                     BLOCK_SITE_NUMBERS(format.precision, 2 * format.colours), site);
}

/* The two legs of a direction join the sums together, which spares a CPU a quarter of its stores.
 * What has to wait does so in memory, behind ql_opaque, to leave the registers free. */
QL_INLINE void add_direction(ql_complex sum[SPINS * 3], const ql_hop_arguments *a, ql_work work,
                             ql_link_format format, int mu, bool imaginary, int first_row,
                             const ql_real *signs)
{
    ql_colour_vector room, forward[2];
    /* In double precision the links leave no prefetches to spare for the blocks. */
    if (!ANY_COLOURS && QL_STORAGE_BITS < 64 && work.leads && a->site.count) {
        const int quarter = BLOCK_SITE_NUMBERS(format.precision, 6) * (16 >> format.precision) / 4;
        ql_prefetch(work, locate_blocks(a, format, 0, work.ahead) + mu * quarter * QL_LANES,
                    quarter);
    }
    QL_UNROLLED (backward, 2) {
        const int which = backward * QL_BACKWARD + mu;
        const ql_leg leg = ANY_COLOURS
                               ? ql_locate_ends(a, 0, format, SPINS, work, mu, backward)
                               : ql_find_leg(a, 0, format, SPINS, work, mu, backward, &room);
        SPIN_LOOP (spin, 2) {
            const projector p = {spin, gamma_partner(mu, spin), imaginary + (backward ? 0 : 2),
                                 signs[2 * mu + spin]};
            const ql_colour_vector half = ql_weigh(
                a, work, which, carry(&leg, a->legs[work.member] >> which & 1, p, first_row));
            ql_colour_vector *waiting = (ql_colour_vector *)ql_opaque(&forward[spin]);
            if (!backward) {
                *waiting = half;
                continue;
            }
            ql_complex *upper = (ql_complex *)ql_opaque(sum + 3 * spin),
                       *lower = (ql_complex *)ql_opaque(sum + 3 * p.partner);
            QL_UNROLLED (c, 3) {
                const ql_complex earlier = waiting->c[c];
                upper[c] = ql_add(upper[c], ql_add(half.c[c], earlier));
                lower[c] = ql_add_rotated(lower[c], 4 - p.power,
                                          ql_scale(p.sign, ql_sub(half.c[c], earlier)));
            }
        }
    }
}

/* Colours from `first_row` on of all four spins, short of hop_factor. */
QL_INLINE void hop_rows(ql_complex sum[SPINS * 3], const ql_hop_arguments *a, ql_work work,
                        ql_link_format format, int first_row)
{
    ql_real signs[QL_LEGS];
    const ql_real way = ql_splat(a->dagger ? -1 : 1);
    QL_UNROLLED (k, QL_LEGS)
        signs[k] = gamma_power(k / 2, k % 2) < 2 ? way : -way;
    QL_UNROLLED (k, SPINS * 3)
        sum[k] = ql_zero();
    PAIR_LOOP (pair, 2)
        QL_UNROLLED (second, 2)
            if (!ANY_COLOURS ||
                a->legs[work.member] >> (2 * pair + second) & (1 | 1 << QL_BACKWARD))
                add_direction(sum, a, work, format, 2 * pair + second, !second, first_row, signs);
}

QL_INLINE double hop_factor(const ql_hop_arguments *a, ql_work work, ql_link_format format)
{
    return -0.5 * a->factor[work.member] * ql_link_unit(&a->links[0], format);
}

/* ---- The site term: total = (the other part) + (number + blocks) operand ---- */

QL_INLINE void split_as(bool on_hop, ql_room total, ql_room operand, const ql_complex *sum,
                        const ql_hop_arguments *a, ql_work work, ql_link_format format,
                        int first_row)
{
    const ql_real factor = ql_splat(hop_factor(a, work, format)),
                  add_factor = ql_splat(a->add_factor[work.member]);
    const char *add =
        ql_locate_member(&a->add, QL_TRIPLES(SPINS * format.colours), work, work.site);
    QL_UNROLLED (spin, SPINS) {
        const ql_complex number = ql_constant(a->site.number[spin / 2]);
        QL_UNROLLED (c, 3) {
            const int k = spin * format.colours + first_row + c;
            if (first_row + c >= format.colours)
                break;
            const ql_complex hopped = ql_scale(factor, sum[3 * spin + c]);
            const ql_complex own =
                a->has_add ? ql_scale(add_factor, ql_load_number(QL_STORED, add, k)) : ql_zero();
            *ql_in_room(operand, k) = on_hop ? hopped : own;
            *ql_in_room(total, k) =
                ql_add_mul(on_hop ? own : hopped, number, on_hop ? hopped : own);
        }
    }
}

/* All but the blocks, for the colours that hop_rows has summed. `total` may be the sum itself. */
QL_INLINE void split(ql_room total, ql_room operand, const ql_complex *sum,
                     const ql_hop_arguments *a, ql_work work, ql_link_format format, int first_row)
{
    if (a->site_on_hop)
        split_as(true, total, operand, sum, a, work, format, first_row);
    else
        split_as(false, total, operand, sum, a, work, format, first_row);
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

/* Three rows of one chirality. */
QL_INLINE void add_block_rows(ql_room total, ql_room operand, const ql_hop_arguments *a,
                              ql_work work, ql_link_format format, int chirality, int first_row)
{
    const int n = 2 * format.colours;
    operand = ql_room_from(operand, chirality * n);
    total = ql_room_from(total, chirality * n);
    QL_ROLL for (int which = 0; which < a->site.count; which++)
    {
        /* Or the compiler loads both ahead of this loop, and has no registers left. */
        operand.start = (ql_complex *)ql_opaque(operand.start);
        total.start = (ql_complex *)ql_opaque(total.start);
        const char *blocks = locate_blocks(a, format, which, work.site);
        const char *block = ql_skip(format.precision, blocks, chirality * BLOCK_NUMBERS(n));
        ql_colour_vector acc;
        QL_UNROLLED (i, 3)
            acc.c[i] = ql_zero();
        SITE_LOOP (j, n)
            add_block_column(&acc, format.precision, ql_opaque(block), n, first_row, j,
                             *ql_in_room(operand, j));
        const ql_real unit = format.precision == QL_HALF
                                 ? ql_from_float_bits(ql_load_word(blocks, n * n + chirality))
                                 : ql_splat(1);
        QL_UNROLLED (i, 3) {
            if (first_row + i >= n)
                break;
            ql_complex *to = ql_in_room(total, first_row + i);
            *to = QL_RARELY(which)
                      ? ql_add_scaled(*to, unit * ql_splat(a->site.sign), ql_rotate(1, acc.c[i]))
                      : ql_add_scaled(*to, unit, acc.c[i]);
        }
    }
}

QL_INLINE void add_blocks(ql_room total, ql_room operand, const ql_hop_arguments *a, ql_work work,
                          ql_link_format format)
{
    QL_LOOPED (chirality, 2)
        SITE_LOOP (t, QL_TRIPLES(2 * format.colours))
            add_block_rows(total, operand, a, work, format, chirality, 3 * t);
}

QL_INLINE void finish(const ql_hop_arguments *a, ql_work work, ql_sums *sums, ql_room total,
                      int colours, double factor, bool still_to_add)
{
    const int numbers = SPINS * colours;
    const ql_ending ending = ql_locate_ending(a, QL_TRIPLES(numbers), work);
    SITE_LOOP (t, QL_TRIPLES(numbers)) {
        ql_triple out;
        QL_UNROLLED (i, 3)
            out.c[i] = 3 * t + i < numbers
                           ? ql_scale(ql_splat(factor), *ql_in_room(total, 3 * t + i))
                           : ql_zero();
        ql_finish_triple(a, work, sums, &ending, still_to_add, t, out);
    }
}

#endif

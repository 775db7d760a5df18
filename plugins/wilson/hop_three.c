/* The hop for three colours: one kernel on every device. */
#define COLOUR_LOOP QL_UNROLLED
#include "plugins/wilson/star.h"

/* The two legs take turns, column by column, so that a CPU has twelve sums under way. */
QL_INLINE void add_direction(ql_complex sum[SPINS * 3], const ql_hop_arguments *a, ql_work work,
                             star *found, ql_link_format format, int mu)
{
#if QL_WIDTH > 1
    const lookahead soon = look_ahead(found, a, work, format, mu);
#endif
    const bool dagger = a->dagger && !legs_trade_places(format);
    ql_colour_vector halves[QL_WIDTH == 1 ? 2 : 1][2];
    QL_UNROLLED (spin, 2) {
        const projector p = projector_of(mu, mu % 2 == 0, spin, dagger);
        ql_colour_vector *half = halves[QL_WIDTH == 1 ? spin : 0];
        ql_leg legs[2];
        QL_UNROLLED (side, 2)
            legs[side] = leg_of(found, a, work, format, mu, side);
        QL_UNROLLED (j, 3) {
#if QL_WIDTH > 1
            prefetch(soon, legs, mu, 3 * spin + j, 6);
#endif
            QL_UNROLLED (side, 2)
                ql_add_column(&half[side], j ? QL_ADD : QL_STORE, &legs[side], 0, j,
                              project(p, side,
                                      ql_load_from_triple(QL_STORED, legs[side].in, p.spin, j),
                                      ql_load_from_triple(QL_STORED, legs[side].in, p.partner, j)));
        }
        if (QL_WIDTH > 1)
            reconstruct(sum, mu == 0, p, half);
    }
#if QL_WIDTH == 1
    /* With no branch before here, a GPU can start all of a direction's loads together. */
    if (a->weights.needed[mu] | a->weights.needed[QL_BACKWARD + mu]) {
        QL_UNROLLED (k, 4)
            halves[k / 2][k % 2] = ql_weigh(
                a, work, is_backward(a, format, k % 2) * QL_BACKWARD + mu, halves[k / 2][k % 2]);
    }
    QL_UNROLLED (spin, 2)
        reconstruct(sum, mu == 0, projector_of(mu, mu % 2 == 0, spin, dagger), halves[spin]);
#endif
}

/* What solvers ask for in each iteration: the inverse of an untwisted clover term, which is one
 * block and no number, on the hop. */
QL_INLINE void finish_with_block(const ql_hop_arguments *a, ql_work work, ql_sums *sums,
                                 ql_complex *sum, ql_link_format format)
{
    const ql_ending ending = ql_locate_ending(a, SPINS, work);
    const ql_real factor = ql_splat(hop_factor(a, work, format));
    const ql_room operand = {sum, 1};
    QL_LOOPED (chirality, 2)
        QL_UNROLLED (spin, 2) {
            const ql_colour_vector rows =
                block_rows(factor, operand, a, work, format, 0, chirality, 3 * spin);
            const ql_triple out = {{rows.c[0], rows.c[1], rows.c[2]}};
            ql_finish_triple(a, work, sums, &ending, a->has_add, 2 * chirality + spin, out);
        }
}

/* Leaves in `sum` the hop and the added vector, with the site term on one of them. */
QL_INLINE void apply_site_term(const ql_hop_arguments *a, ql_work work, ql_complex *sum,
                               ql_link_format format)
{
    ql_complex displaced[SPINS * 3];
    const ql_room total = {sum, 1}, operand = {displaced, 1};
    split(total, operand, sum, a, work, format, 0);
    QL_LOOPED (chirality, 2)
        QL_UNROLLED (spin, 2)
            add_site_rows(total, operand, a, work, format, chirality, 3 * spin);
}

QL_INLINE void finish(const ql_hop_arguments *a, ql_work work, ql_sums *sums, ql_complex *sum,
                      ql_link_format format)
{
    if (a->site_on_hop && a->site.count == 1) {
        finish_with_block(a, work, sums, sum, format);
        return;
    }
    if (a->has_site)
        apply_site_term(a, work, sum, format);
    const ql_ending ending = ql_locate_ending(a, SPINS, work);
    const ql_real factor = ql_splat(a->has_site ? 1 : hop_factor(a, work, format));
    QL_UNROLLED (spin, SPINS) {
        ql_triple out;
        QL_UNROLLED (c, 3)
            out.c[c] = ql_scale(factor, sum[3 * spin + c]);
        ql_finish_triple(a, work, sums, &ending, a->has_add && !a->has_site, spin, out);
    }
}

/* One copy serves every form of link. */
APART void finish_any(const ql_hop_arguments *__restrict a, ql_work work, ql_sums *__restrict sums,
                      ql_complex *sum, ql_precision links)
{
    if (QL_STORED == QL_SINGLE && links == QL_HALF)
        finish(a, work, sums, sum, ql_format(QL_HALF, QL_WHOLE_LINKS, 3));
    else
        finish(a, work, sums, sum, ql_format(QL_STORED, QL_WHOLE_LINKS, 3));
}

QL_INLINE void hop(const ql_hop_arguments *a, ql_work work, ql_sums *sums, ql_link_format format,
                   int unused)
{
    (void)unused;
    ql_complex sum[SPINS * 3];
    star found;
    find_star(&found, a, work, format);
    QL_UNROLLED (mu, 4)
        add_direction(sum, a, work, &found, format, mu);
    finish_any(a, work, sums, sum, format.precision);
}

QL_HOP_KERNEL(wilson, hop, QL_STORED, QL_WHOLE_LINKS, 0);
QL_HOP_KERNEL(wilson_real, hop, QL_STORED, QL_REAL_LINKS, 0);
#if QL_STORAGE_BITS == 32 || (QL_STORAGE_BITS == 16 && QL_WIDTH == 1)
QL_HOP_KERNEL(wilson_two_rows, hop, QL_STORED, QL_TWO_ROWS, 0);
#endif
#if QL_STORAGE_BITS == 32
QL_HOP_KERNEL(wilson_half_links, hop, QL_HALF, QL_WHOLE_LINKS, 0);
QL_HOP_KERNEL(wilson_half_links_real, hop, QL_HALF, QL_REAL_LINKS, 0);
#endif
#if QL_STORAGE_BITS == 32 && QL_WIDTH == 1
QL_HOP_KERNEL(wilson_half_links_two_rows, hop, QL_HALF, QL_TWO_ROWS, 0);
#endif

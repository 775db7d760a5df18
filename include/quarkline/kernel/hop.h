/* The parts that every hop kernel shares: one leg's link, and the fused ending. */
#ifndef QUARKLINE_KERNEL_HOP_H
#define QUARKLINE_KERNEL_HOP_H

#include <quarkline/kernel/links.h>

/* A leg's link is stored once, at its starting site: here going forward, at the neighbour going
 * backward. Permuting the vector to the link's lanes is cheaper than the reverse. */
typedef struct {
    ql_matrix link;
    ql_place neighbour;
    bool backward;
} ql_leg;

QL_INLINE void ql_load_leg(ql_leg *out, const ql_hop_arguments *a, int term, ql_link_format format,
                           ql_work work, int leg)
{
    const ql_steps *steps = &a->steps[term];
    const ql_link_view *links = &a->links[term];
    const int mu = leg % QL_BACKWARD, parity = a->parity;
    out->backward = leg >= QL_BACKWARD;
    const int link_parity = out->backward ? 1 - parity : parity;
    if (work.leads) {
        const ql_site soon =
            out->backward ? ql_step(steps, ql_place_at(work.ahead, parity), leg).site : work.ahead;
        ql_prefetch(links->along[mu].on[link_parity], ql_link_bytes(format), soon);
    }
    out->neighbour = ql_step(steps, ql_place_at(work.site, parity), leg);
    ql_load_link(&out->link, links, format, link_parity,
                 out->backward ? out->neighbour.site : work.site, mu);
}

/* Carries v, as loaded from the neighbour, along the leg to the site being worked on. */
QL_INLINE ql_colour_vector ql_transport(const ql_leg *leg, ql_colour_vector v)
{
    if (leg->backward)
        return ql_permute_vector(ql_matrix_vector(&leg->link, true, v), leg->neighbour.mask);
    return ql_matrix_vector(&leg->link, false, ql_permute_vector(v, leg->neighbour.mask));
}

/* Stores out = factor * unit * hop + add_factor * add, and takes the sums. */
QL_INLINE void ql_finish_hop(const ql_hop_arguments *a, ql_work work, ql_sums *sums, double unit,
                             const ql_colour_vector *hop, int spins)
{
    const int numbers = spins * QL_COLOURS, triples = (numbers + 2) / 3, m = work.member;
    const ql_real factor = ql_splat(a->factor * unit);
    QL_UNROLLED (t, triples) {
        ql_triple out;
        QL_UNROLLED (i, 3) {
            const int k = 3 * t + i;
            out.c[i] =
                k < numbers ? ql_scale(factor, hop[k / QL_COLOURS].c[k % QL_COLOURS]) : ql_zero();
        }
        if (a->has_add)
            out = ql_triple_add_scaled(out, ql_splat(a->add_factor[m]),
                                       ql_load_triple(QL_STORED, a->add.of[m], triples, work.site, t));
        if (a->has_dot) {
            sums->value[0] += ql_triple_norm2(out);
            ql_sum_dot(sums, ql_load_triple(QL_STORED, a->dot.of[m], triples, work.site, t), out);
        }
        if (a->stream)
            ql_write_triple(QL_STORED, a->out.of[m], triples, work.site, t, out, true);
        else
            ql_store_triple(QL_STORED, a->out.of[m], triples, work.site, t, out);
    }
}

/* Makes kernel `name` of `void body(arguments, work, sums, link format, variant)`. */
#define QL_HOP_KERNEL(name, body, link_precision, compressed, variant)                             \
    QL_INLINE void name(const ql_hop_arguments *a, ql_work work, ql_sums *sums)                    \
    {                                                                                              \
        body(a, work, sums, ql_format(link_precision, compressed), variant);                       \
    }                                                                                              \
    QL_KERNEL(name, ql_hop_arguments, 3)

#endif

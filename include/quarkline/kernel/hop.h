/* What every hop kernel does for one leg: finds its link, and carries a vector along it. */
#ifndef QUARKLINE_KERNEL_HOP_H
#define QUARKLINE_KERNEL_HOP_H

#include <quarkline/kernel/ending.h>
#include <quarkline/kernel/links.h>

/* Without a copy of its own, a backward leg crosses the adjoint of the neighbour's link. That stays
 * in the neighbour's lanes, since permuting the vector afterwards costs less than permuting the
 * link. */
typedef struct {
    const char *in; /* the neighbour's vector */
    unsigned mask;
    bool backward, adjoint;
    ql_link_format format;
    const char *link;
    const ql_colour_vector *third_row;
} ql_leg;

QL_INLINE const char *ql_locate_input(const ql_hop_arguments *a, int triples, ql_work work,
                                      ql_site site)
{
    const void *field = a->in.of[work.member];
    if (QL_RARELY(site >= a->first_ghost))
        field = ql_opaque(a->ghosts.of[work.member]);
    return ql_locate_vector(QL_STORED, field, triples, site);
}

QL_INLINE ql_place ql_neighbour(const ql_hop_arguments *a, int term, ql_site site, int mu,
                                bool backward)
{
    return ql_step(&a->steps[term], ql_place_at(site, a->parity), backward * QL_BACKWARD + mu);
}

QL_INLINE const char *ql_locate_link(const ql_hop_arguments *a, int term, ql_link_format format,
                                     ql_site site, int mu, bool backward)
{
    const ql_link_view *links = &a->links[term];
    if (ql_has_own_legs(format))
        return ql_locate_leg(links, format, a->parity, site, mu, backward);
    const ql_place start =
        backward ? ql_neighbour(a, term, site, mu, true) : ql_place_at(site, a->parity);
    return ql_locate(QL_DOUBLE, links->along[mu].on[start.parity], ql_link_numbers(format),
                     start.site);
}

/* A CPU can have only so many prefetches under way. Whole links in single precision stream fastest
 * with nothing competing for those, and in double precision the links alone use them all. */
QL_INLINE void ql_prefetch_leg(const ql_hop_arguments *a, int term, ql_link_format format,
                               int triples, ql_work work, int mu, bool backward)
{
    if (work.leads && format.precision == QL_SINGLE && format.form == QL_WHOLE_LINKS)
        return;
    if (work.leads && !(backward && format.form == QL_REAL_LINKS))
        ql_prefetch(work, ql_locate_link(a, term, format, work.ahead, mu, backward),
                    ql_link_bytes(format));
    /* Large sites are worth it only on the legs that lead to ones not seen lately. */
    const bool seen = QL_STORED == QL_SINGLE && triples > 1 && (backward || mu < 2);
    if (ql_has_own_legs(format) && !seen) {
        /* For a ghost this fetches something useless, which costs less than telling them apart. */
        const ql_site soon = ql_neighbour(a, term, work.ahead, mu, backward).site;
        ql_prefetch(work, ql_locate_member(&a->in, triples, work, soon - soon % QL_LANES),
                    triples * QL_TRIPLE_BYTES(QL_STORED));
    }
}

QL_INLINE ql_leg ql_locate_ends(const ql_hop_arguments *a, int term, ql_link_format format,
                                int spins, ql_work work, int mu, bool backward)
{
    const ql_place neighbour = ql_neighbour(a, term, work.site, mu, backward);
    const ql_leg leg = {
        ql_locate_input(a, QL_TRIPLES(spins * format.colours), work, neighbour.site),
        neighbour.mask,
        backward,
        backward && !ql_has_own_legs(format),
        format,
        ql_locate_link(a, term, format, work.site, mu, backward),
        NULL};
    return leg;
}

/* For three colours. A leg of two rows keeps its third in `room`. */
QL_INLINE ql_leg ql_complete_leg(const ql_hop_arguments *a, int term, ql_leg leg,
                                 ql_colour_vector *room)
{
    const ql_link_format format = leg.format;
    if (format.form != QL_TWO_ROWS)
        return leg;
    ql_matrix u;
    QL_UNROLLED (k, 6)
        u.e[k / 3][k % 3] = ql_load_entry(format.precision, leg.link, k);
    QL_UNROLLED (j, 3) {
        room->c[j] = ql_conj_cofactor(&u, 2, j);
        if (format.precision == QL_HALF)
            room->c[j] = ql_scale(ql_splat(ql_link_unit(&a->links[term], format)), room->c[j]);
    }
    leg.third_row = room;
    return leg;
}

QL_INLINE ql_leg ql_find_leg(const ql_hop_arguments *a, int term, ql_link_format format, int spins,
                             ql_work work, int mu, bool backward, ql_colour_vector *room)
{
    ql_prefetch_leg(a, term, format, spins, work, mu, backward);
    return ql_complete_leg(a, term, ql_locate_ends(a, term, format, spins, work, mu, backward),
                           room);
}

/* Three rows of the leg's column j, from `first_row` on, times x. Rows past the end repeat the
 * last. Each entry is loaded where it is used: a whole matrix would not fit in a CPU's registers.
 */
QL_INLINE void ql_add_column(ql_colour_vector *acc, ql_mode mode, const ql_leg *leg, int first_row,
                             int j, ql_complex x)
{
    const ql_link_format format = leg->format;
    const bool real = format.form == QL_REAL_LINKS;
    QL_UNROLLED (part, 2 - real)
        QL_UNROLLED (i, 3) {
            const int row = ql_least(first_row + i, format.colours - 1);
            const int index = leg->adjoint ? j * format.colours + row : row * format.colours + j;
            ql_complex entry = format.form == QL_TWO_ROWS && i == 2
                                   ? leg->third_row->c[j]
                                   : ql_load_entry(format.precision, leg->link, index);
            if (real && leg->backward)
                entry.re = entry.im;
            ql_product_step(&acc->c[i], mode, part, entry, leg->adjoint, x);
        }
}

/* Carries three colours, as loaded from the neighbour, along the leg to the site being worked on,
 * and stores, adds or subtracts them. */
QL_INLINE void ql_transport(ql_colour_vector *acc, ql_mode mode, const ql_leg *leg,
                            ql_colour_vector v)
{
    if (!leg->adjoint)
        v = ql_permute_vector(v, leg->mask);
    else if (mode != QL_STORE)
        *acc = ql_permute_vector(*acc, leg->mask);
    ql_leg afresh = *leg;
    afresh.link = ql_opaque(leg->link);
    if (leg->format.form == QL_TWO_ROWS)
        afresh.third_row = (const ql_colour_vector *)ql_opaque(leg->third_row);
    QL_UNROLLED (j, 3)
        ql_add_column(acc, mode == QL_STORE && j > 0 ? QL_ADD : mode, &afresh, 0, j, v.c[j]);
    if (leg->adjoint)
        *acc = ql_permute_vector(*acc, leg->mask);
}

QL_INLINE unsigned ql_wrapping_lanes(const ql_hop_arguments *a, ql_site site, int leg)
{
    return a->weights.wraps[a->parity][(size_t)(site / QL_LANES) * QL_LEGS + leg];
}

/* False if the leg's weight is 1 throughout the site's cell. */
QL_INLINE bool ql_is_weighted(const ql_hop_arguments *a, ql_site site, int leg)
{
    return a->weights.needed[leg] &&
           (ql_wrapping_lanes(a, site, leg) | QL_EVERYWHERE) & a->weights.needed[leg];
}

QL_INLINE ql_complex ql_leg_weight(const ql_hop_arguments *a, ql_site site, int leg)
{
    const ql_condition wrapping = ql_lanes_in(ql_wrapping_lanes(a, site, leg) >> site % QL_LANES);
    const ql_complex outer = ql_constant(a->weights.wrapping[leg]),
                     inner = ql_constant(a->weights.inside[leg]);
    return ql_make(ql_select(wrapping, outer.re, inner.re),
                   ql_select(wrapping, outer.im, inner.im));
}

/* Multiplies what a leg has brought by its weight. */
QL_INLINE ql_colour_vector ql_weigh(const ql_hop_arguments *a, ql_work work, int leg,
                                    ql_colour_vector v)
{
    if (QL_RARELY(ql_is_weighted(a, work.site, leg))) {
        const ql_complex weight = ql_leg_weight(a, work.site, leg);
        QL_UNROLLED (i, 3)
            v.c[i] = ql_mul(weight, v.c[i]);
    }
    return v;
}

QL_INLINE bool ql_is_wanted(const ql_hop_arguments *a, ql_work work)
{
    return !a->wanted || a->wanted[work.site / QL_LANES] & a->legs[work.member];
}

/* Makes kernel `name` of `void body(arguments, work, sums, link format, variant)`. */
#define QL_HOP_KERNEL(name, body, link_precision, form, variant)                                   \
    QL_INLINE void name(const ql_hop_arguments *a, ql_work work, ql_sums *sums)                    \
    {                                                                                              \
        body(a, work, sums, ql_format(link_precision, form, QL_COLOURS), variant);                 \
    }                                                                                              \
    QL_KERNEL(name, ql_hop_arguments, 3)

#endif

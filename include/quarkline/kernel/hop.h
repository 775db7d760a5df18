/* The parts that every hop kernel shares: one leg's link, and the fused ending. */
#ifndef QUARKLINE_KERNEL_HOP_H
#define QUARKLINE_KERNEL_HOP_H

#include <quarkline/kernel/links.h>

/* A backward leg in double precision crosses the adjoint of the neighbour's link. That stays in
 * the neighbour's lanes, since permuting the vector afterwards costs less than permuting the link.
 */
typedef struct {
    const char *in; /* the neighbour's vector */
    unsigned mask;
    bool adjoint;
    ql_link_format format;
    const char *link;
    const ql_colour_vector *third_row;
} ql_leg;

QL_INLINE char *ql_locate_member(const ql_vectors *vectors, int spins, ql_work work, ql_site site)
{
    return ql_locate_vector(QL_STORED, vectors->of[work.member], ql_triples_for(spins), site);
}

QL_INLINE const char *ql_locate_input(const ql_hop_arguments *a, int spins, ql_work work,
                                      ql_site site)
{
    const void *field = a->in.of[work.member];
    if (QL_RARELY(site >= a->first_ghost))
        field = ql_opaque(a->ghosts.of[work.member]);
    return ql_locate_vector(QL_STORED, field, ql_triples_for(spins), site);
}

QL_INLINE ql_place ql_neighbour(const ql_hop_arguments *a, int term, ql_site site, int mu,
                                bool backward)
{
    return ql_step(&a->steps[term], ql_place_at(site, a->parity), backward ? QL_BACKWARD + mu : mu);
}

QL_INLINE const char *ql_locate_link(const ql_hop_arguments *a, int term, ql_link_format format,
                                     ql_site site, int mu, bool backward)
{
    const ql_link_view *links = &a->links[term];
    if (format.precision != QL_DOUBLE)
        return ql_locate_leg(links, format, a->parity, site, mu, backward);
    return ql_locate_matrix(&links->along[mu], backward ? ql_neighbour(a, term, site, mu, true)
                                                        : ql_place_at(site, a->parity));
}

/* A CPU can have only so many prefetches under way. Whole links in single precision stream fastest
 * with nothing competing for those, and in double precision the links alone use them all. */
QL_INLINE void ql_prefetch_leg(const ql_hop_arguments *a, int term, ql_link_format format,
                               int spins, ql_work work, int mu, bool backward)
{
    if (work.leads && format.precision == QL_SINGLE && !format.compressed)
        return;
    if (work.leads)
        ql_prefetch(work, ql_locate_link(a, term, format, work.ahead, mu, backward),
                    ql_link_bytes(format));
    if (format.precision != QL_DOUBLE) {
        /* For a ghost this fetches something useless, which costs less than telling them apart. */
        const ql_site soon = ql_neighbour(a, term, work.ahead, mu, backward).site;
        ql_prefetch(work, ql_locate_member(&a->in, spins, work, soon - soon % QL_LANES),
                    ql_triples_for(spins) * QL_TRIPLE_BYTES(QL_STORED));
    }
}

/* A compressed leg keeps its third row in `room`. */
QL_INLINE ql_leg ql_find_leg(const ql_hop_arguments *a, int term, ql_link_format format, int spins,
                             ql_work work, int mu, bool backward, ql_colour_vector *room)
{
    ql_prefetch_leg(a, term, format, spins, work, mu, backward);
    const ql_place neighbour = ql_neighbour(a, term, work.site, mu, backward);
    const ql_leg leg = {ql_locate_input(a, spins, work, neighbour.site),
                        neighbour.mask,
                        backward && format.precision == QL_DOUBLE,
                        format,
                        ql_locate_link(a, term, format, work.site, mu, backward),
                        room};
    if (format.compressed) {
        ql_matrix u;
        QL_UNROLLED (k, 6)
            u.e[k / 3][k % 3] = ql_load_link_entry(format, leg.link, k / 3, k % 3);
        *room = ql_third_row(&u, &a->links[term], format, ql_place_at(work.site, a->parity),
                             backward ? QL_BACKWARD + mu : mu);
    }
    return leg;
}

/* Carries v, as loaded from the neighbour, along the leg to the site being worked on, and stores,
 * adds or subtracts it. Each entry of the link is loaded where it is used: a whole matrix would not
 * fit in a CPU's registers. */
QL_INLINE void ql_transport(ql_colour_vector *acc, ql_mode mode, const ql_leg *leg,
                            ql_colour_vector v)
{
    if (!leg->adjoint)
        v = ql_permute_vector(v, leg->mask);
    else if (mode != QL_STORE)
        *acc = ql_permute_vector(*acc, leg->mask);
    const char *link = ql_opaque(leg->link);
    const ql_colour_vector *third_row =
        leg->format.compressed ? (const ql_colour_vector *)ql_opaque(leg->third_row) : NULL;
    QL_UNROLLED (step, 2 * QL_COLOURS)
        QL_UNROLLED (i, QL_COLOURS) {
            const int j = step / 2, row = leg->adjoint ? j : i, column = leg->adjoint ? i : j;
            const ql_complex entry = leg->format.compressed && row == 2
                                         ? third_row->c[column]
                                         : ql_load_link_entry(leg->format, link, row, column);
            ql_product_step(&acc->c[i], mode, step, entry, leg->adjoint, v.c[j]);
        }
    if (leg->adjoint)
        *acc = ql_permute_vector(*acc, leg->mask);
}

/* Ends a hop as ql_hop_arguments describes, with hop(in) = unit * hop. */
QL_INLINE void ql_finish_hop(const ql_hop_arguments *a, ql_work work, ql_sums *sums, double unit,
                             const ql_colour_vector *hop, int spins)
{
    const ql_real factor = ql_splat(a->factor[work.member] * unit);
    const char *add = ql_locate_member(&a->add, spins, work, work.site);
    const char *dot = ql_locate_member(&a->dot, spins, work, work.site);
    char *to = ql_locate_member(&a->out, spins, work, work.site);
    const int triples = ql_triples_for(spins);
    QL_UNROLLED (t, triples) {
        ql_triple out;
        QL_UNROLLED (i, 3) {
            const int spin = (3 * t + i) / QL_COLOURS, colour = (3 * t + i) % QL_COLOURS;
            out.c[i] = spin < spins ? ql_scale(factor, hop[spin].c[colour]) : ql_zero();
        }
        if (a->has_add)
            out = ql_triple_add_scaled(out, ql_splat(a->add_factor[work.member]),
                                       ql_load_triple(QL_STORED, add, t));
        if (a->accumulates)
            out = ql_triple_add_scaled(out, ql_splat(1), ql_load_triple(QL_STORED, to, t));
        if (a->has_norm)
            sums->value[0] += ql_triple_norm2(out);
        if (a->has_dot)
            ql_sum_dot(sums, ql_load_triple(QL_STORED, dot, t), out);
        if (a->stream)
            ql_store_triple(QL_STORED, to, t, out, true);
        else
            ql_store_triple(QL_STORED, to, t, out, false);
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

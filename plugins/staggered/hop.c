/* The staggered hop, on links that carry their phases. See docs/conventions.md, and for the two
 * halves of a round trip core/round_trips.h. */
#include <quarkline/kernel/hop.h>

enum { LINE = 64 };

/* One visit to a cell, for one member. */
typedef struct {
    const ql_hop_arguments *a;
    ql_work work;
    ql_link_format format;
    ql_trip_half trip;
    unsigned fetched; /* the legs whose links it prefetches for all members */
} visit;

QL_INLINE bool has_leg(unsigned legs, int mu, bool backward)
{
    return legs >> (backward * QL_BACKWARD + mu) & 1;
}

QL_INLINE ql_colour_vector scaled(double factor, ql_colour_vector v)
{
    QL_UNROLLED (c, QL_COLOURS)
        v.c[c] = ql_scale(ql_splat(factor), v.c[c]);
    return v;
}

QL_INLINE char *locate_room(visit v, ql_site site)
{
    return ql_locate_vector(QL_STORED, v.a->rooms.of[v.work.member], 1, site);
}

QL_INLINE void store_room(char *room, ql_colour_vector v)
{
    QL_UNROLLED (c, QL_COLOURS)
        ql_store_complex(QL_COMPUTED, room, c, v.c[c], false);
}

/* ---- Prefetching. Later cells mostly have their data, and their neighbours, further on. ---- */

QL_INLINE void prefetch(const char *at, int bytes)
{
    const ql_work first_lanes = {0};
    ql_prefetch(first_lanes, at, bytes / QL_WIDTH);
}

QL_INLINE void prefetch_vector(const char *at, int cells_ahead)
{
    const int bytes = QL_TRIPLE_BYTES(QL_STORED);
    prefetch(at + cells_ahead * QL_LANES * bytes, QL_WIDTH * bytes);
}

/* A link comes in two halves, so that memory stays busy while the result is sent back. */
QL_INLINE void prefetch_half_link(visit v, const char *link, int half)
{
    const int bytes = QL_WIDTH * ql_link_bytes(v.format), cut = (bytes / LINE + 1) / 2 * LINE;
    const int cell = QL_LANES * ql_link_bytes(v.format) * (ql_has_own_legs(v.format) ? 4 : 1);
    link += (v.trip == QL_HOMEWARD ? 4 : 1) * cell;
    prefetch(link + half * cut, half ? bytes - cut : cut);
}

/* Each member takes a leg, and the first those that are left. A lone one-way hop is faster if it
 * leaves large links to the hardware. */
QL_INLINE unsigned legs_to_fetch(const ql_hop_arguments *a, ql_work work, ql_link_format format,
                                 ql_trip_half trip)
{
    if (format.precision == QL_SINGLE && trip == QL_ONE_WAY && !(a->members & (a->members - 1)))
        return 0;
    const unsigned taken = a->members | a->members >> QL_LEGS;
    return 1U << (unsigned)work.member % QL_LEGS | (work.leads ? ~taken : 0);
}

QL_INLINE void prefetch_own(visit v, int terms)
{
    enum { CELLS = 4 };
    const ql_hop_arguments *a = v.a;
    const ql_ending ending = ql_locate_ending(a, 1, v.work);
    QL_UNROLLED (term, terms)
        prefetch((const char *)&a->steps[term].from[a->parity][v.work.site + CELLS * QL_LEGS],
                 LINE);
    if (!a->stream)
        prefetch_vector(ending.out, CELLS);
    if (a->has_add)
        prefetch_vector(ending.add, CELLS);
    if (v.trip == QL_HOMEWARD)
        prefetch_vector(locate_room(v, v.work.site), CELLS);
}

/* ---- The hop ---- */

/* Adds the forward legs of `count` terms from `first` on, less their backward ones. */
QL_INLINE void gather(ql_colour_vector *sum, visit v, int first, int count, unsigned legs)
{
    QL_UNROLL_ON_GPU
    for (int mu = 0; mu < 4; mu++)
        QL_UNROLLED (i, 2 * count) {
            const int term = first + i / 2, backward = i % 2;
            if (v.trip == QL_HOMEWARD && !has_leg(legs >> term * QL_LEGS, mu, backward))
                continue;
            const ql_leg leg = ql_locate_ends(v.a, term, v.format, 1, v.work, mu, backward);
            if (has_leg(v.fetched, mu, backward)) {
                prefetch_half_link(v, leg.link, 0);
                if (v.trip != QL_OUTWARD)
                    prefetch_half_link(v, leg.link, 1);
            }
            if (v.fetched)
                prefetch_vector(leg.in, 1);
            ql_transport(sum, backward ? QL_SUBTRACT : QL_ADD, &leg, ql_load_colours(leg.in, 0));
        }
}

/* Adds to each neighbour's room what its own hop would gather from `result`. */
QL_INLINE void scatter(ql_colour_vector result, visit v, int term, unsigned legs)
{
    QL_ROLL
    for (int mu = 0; mu < 4; mu++)
        QL_UNROLLED (backward, 2) {
            const char *link = ql_locate_link(v.a, term, v.format, v.work.site, mu, backward);
            if (has_leg(v.fetched, mu, backward))
                prefetch_half_link(v, link, 1);
            if (QL_RARELY(!has_leg(legs, mu, backward)))
                continue;
            const ql_place to = ql_neighbour(v.a, term, v.work.site, mu, backward);
            const ql_leg reversed = {.mask = to.mask,
                                     .adjoint = !backward || ql_has_own_legs(v.format),
                                     .format = v.format,
                                     .link = link};
            char *room = locate_room(v, to.site);
            prefetch_vector(room, 1);
            ql_colour_vector sum = ql_load_colours(room, 0);
            ql_transport(&sum, backward ? QL_ADD : QL_SUBTRACT, &reversed, result);
            store_room(room, sum);
        }
}

/* Taking the terms together keeps more of memory's streams going. But 16-bit links have a unit for
 * each term, and the sum is kept in that of the term in hand. */
QL_INLINE void travel(const ql_hop_arguments *a, ql_work work, ql_sums *sums, ql_link_format format,
                      int terms, ql_trip_half trip)
{
    const visit v = {a, work, format, trip, legs_to_fetch(a, work, format, trip)};
    const size_t cell = work.site / QL_LANES;
    const unsigned legs = trip == QL_HOMEWARD ? ~(unsigned)a->trip_legs[cell].received : ~0U;
    prefetch_own(v, terms);
    ql_colour_vector sum, zero;
    QL_UNROLLED (c, QL_COLOURS)
        sum.c[c] = zero.c[c] = ql_zero();
    const int together = format.precision == QL_HALF || trip != QL_ONE_WAY ? 1 : terms;
    QL_UNROLLED (term, terms / together) {
        if (legs >> term * QL_LEGS & ((1 << together * QL_LEGS) - 1))
            gather(&sum, v, term, together, legs);
        const double next = term + together < terms ? ql_link_unit(&a->links[term + 1], format) : 1;
        sum = scaled(ql_link_unit(&a->links[term], format) / next, sum);
    }
    if (trip == QL_HOMEWARD) {
        char *room = locate_room(v, work.site);
        const ql_colour_vector received = ql_load_colours(room, 0);
        QL_UNROLLED (c, QL_COLOURS)
            sum.c[c] = ql_add(sum.c[c], received.c[c]);
        store_room(room, zero);
    }
    ql_finish_hop(a, work, sums, 1, &sum, 1);
    QL_UNROLLED (term, terms)
        if (trip == QL_OUTWARD)
            scatter(scaled(a->factor[work.member] * ql_link_unit(&a->links[term], format), sum), v,
                    term, a->trip_legs[cell].sent >> term * QL_LEGS);
}

QL_INLINE void hop(const ql_hop_arguments *a, ql_work work, ql_sums *sums, ql_link_format format,
                   int terms)
{
    if (QL_WIDTH == 1 || QL_STORED == QL_HALF || a->trip == QL_ONE_WAY)
        travel(a, work, sums, format, terms, QL_ONE_WAY);
    else if (a->trip == QL_OUTWARD)
        travel(a, work, sums, format, terms, QL_OUTWARD);
    else
        travel(a, work, sums, format, terms, QL_HOMEWARD);
}

QL_HOP_KERNEL(one_link, hop, QL_STORED, false, 1);
QL_HOP_KERNEL(improved, hop, QL_STORED, false, 2);
#if QL_STORAGE_BITS == 32
QL_HOP_KERNEL(one_link_half_links, hop, QL_HALF, false, 1);
QL_HOP_KERNEL(improved_half_links, hop, QL_HALF, false, 2);
#endif

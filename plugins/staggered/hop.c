/* The staggered hop, on links that carry their phases. See docs/conventions.md, and for the two
 * halves of a round trip core/round_trips.h. */
#include <quarkline/kernel/hop.h>

/* One visit to a cell, for one member. */
typedef struct {
    const ql_hop_arguments *a;
    ql_work work;
    ql_link_format format;
    ql_trip_half trip;
    int own_lines; /* how far past a link it prefetches, going one way */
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

QL_INLINE void prefetch_vector(const char *at, int cells_ahead)
{
    const int bytes = QL_TRIPLE_BYTES(QL_STORED);
    ql_prefetch_bytes(at + cells_ahead * QL_LANES * bytes, QL_WIDTH * bytes);
}

QL_INLINE int link_stride(ql_link_format format)
{
    return QL_LANES * ql_link_bytes(format) * (ql_has_own_legs(format) ? 4 : 1);
}

/* Going one way over large links, each of three or more members fetches two lines of the next
 * cell's. Fewer leave single-precision links to the hardware, and fetch double ones whole. */
QL_INLINE int own_lines(const ql_hop_arguments *a, ql_work work, ql_link_format format)
{
    const int shares =
        (QL_WIDTH * ql_link_bytes(format) + 2 * QL_LINE_BYTES - 1) / (2 * QL_LINE_BYTES);
    const unsigned others = a->members & (a->members - 1);
    return others & (others - 1) ? link_stride(format) + work.member % shares * 2 * QL_LINE_BYTES
                                 : 0;
}

/* Outward a link comes in two halves, so that memory stays busy while the result is sent back. */
QL_INLINE void prefetch_link(visit v, const char *link, bool sending)
{
    const int bytes = QL_WIDTH * ql_link_bytes(v.format),
              cut = (bytes / QL_LINE_BYTES + 1) / 2 * QL_LINE_BYTES;
    const char *next = link + (v.trip == QL_HOMEWARD ? 4 : 1) * link_stride(v.format);
    if (v.trip == QL_OUTWARD)
        ql_prefetch_bytes(next + sending * cut, sending ? bytes - cut : cut);
    else if (v.trip == QL_HOMEWARD || v.format.precision == QL_HALF ||
             (v.format.precision == QL_DOUBLE && !v.own_lines))
        ql_prefetch_bytes(next, bytes);
    else
        ql_prefetch_bytes(link + v.own_lines, 2 * QL_LINE_BYTES);
}

QL_INLINE void prefetch_own(visit v, int terms)
{
    enum { CELLS = 4 };
    const ql_hop_arguments *a = v.a;
    const ql_ending ending = ql_locate_ending(a, 1, v.work);
    QL_UNROLLED (term, terms)
        ql_prefetch_bytes(
            (const char *)&a->steps[term].from[a->parity][v.work.site + CELLS * QL_LEGS],
            QL_LINE_BYTES);
    const int bytes = QL_TRIPLE_BYTES(QL_STORED);
    QL_UNROLLED (line, QL_WIDTH * bytes / QL_LINE_BYTES)
        if (!a->stream)
            ql_prefetch_line_to_write(ending.out + CELLS * QL_LANES * bytes + line * QL_LINE_BYTES);
    if (a->has_add)
        prefetch_vector(ending.add, CELLS);
    if (v.trip == QL_HOMEWARD)
        prefetch_vector(locate_room(v, v.work.site), CELLS);
}

/* ---- Legs. A CPU is bound by the number of instructions, so it finds them by small steps. ---- */

/* A term's legs along one direction: forward, then backward. */
typedef struct {
    const ql_site *steps;
    const char *links[2];
} axis;

QL_INLINE axis first_axis(visit v, int term)
{
    axis along = {v.a->steps[term].from[v.a->parity] + (size_t)(v.work.site / QL_LANES) * QL_LEGS,
                  {NULL, NULL}};
    QL_UNROLLED (backward, 2)
        along.links[backward] = ql_locate_link(v.a, term, v.format, v.work.site, 0, backward);
    return along;
}

QL_INLINE const char *link_of(visit v, const axis *along, int term, int mu, bool backward)
{
    return QL_WIDTH > 1 && ql_has_own_legs(v.format)
               ? along->links[backward]
               : ql_locate_link(v.a, term, v.format, v.work.site, mu, backward);
}

QL_INLINE void turn(axis *along, ql_link_format format)
{
    along->steps++;
    QL_UNROLLED (backward, 2)
        along->links[backward] =
            ql_skip(format.precision, along->links[backward], QL_COLOURS * QL_COLOURS);
}

/* The neighbour of the first lane. What it leaves over QL_WIDTH is the mask of a ql_place. */
QL_INLINE ql_site neighbour_of(visit v, const axis *along, bool backward)
{
    return along->steps[backward * QL_BACKWARD] ^
           (QL_WIDTH == QL_LANES ? 0 : v.work.site % QL_LANES);
}

/* Adds the forward legs of `count` terms from `first` on, less their backward ones. */
QL_INLINE void gather(ql_colour_vector *sum, visit v, int first, int count, unsigned legs)
{
    axis along[QL_MAX_TERMS];
    QL_UNROLLED (i, count)
        along[i] = first_axis(v, first + i);
    QL_UNROLL_ON_GPU
    for (int mu = 0; mu < 4; mu++) {
        QL_UNROLLED (i, 2 * count) {
            const int term = first + i / 2, backward = i % 2;
            if (v.trip == QL_HOMEWARD && !has_leg(legs >> term * QL_LEGS, mu, backward))
                continue;
            const ql_site site = neighbour_of(v, &along[i / 2], backward);
            const ql_leg leg = {.in = ql_locate_input(v.a, 1, v.work, site - site % QL_WIDTH),
                                .mask = site % QL_WIDTH,
                                .adjoint = backward && !ql_has_own_legs(v.format),
                                .format = v.format,
                                .link = link_of(v, &along[i / 2], term, mu, backward)};
            prefetch_link(v, leg.link, false);
            prefetch_vector(leg.in, 1);
            ql_transport(sum, backward ? QL_SUBTRACT : QL_ADD, &leg, ql_load_colours(leg.in, 0));
        }
        QL_UNROLLED (i, count)
            turn(&along[i], v.format);
    }
}

/* Adds to each neighbour's room what its own hop would gather from `result`. */
QL_INLINE void scatter(ql_colour_vector result, visit v, int term, unsigned legs)
{
    const void *rooms = v.a->rooms.of[v.work.member];
    axis along = first_axis(v, term);
    QL_ROLL
    for (int mu = 0; mu < 4; mu++, legs >>= 1, turn(&along, v.format))
        QL_UNROLLED (backward, 2) {
            const char *link = link_of(v, &along, term, mu, backward);
            prefetch_link(v, link, true);
            if (QL_RARELY(!has_leg(legs, 0, backward)))
                continue;
            const ql_site site = neighbour_of(v, &along, backward);
            const ql_leg reversed = {.mask = site % QL_WIDTH,
                                     .adjoint = !backward || ql_has_own_legs(v.format),
                                     .format = v.format,
                                     .link = link};
            char *room = ql_locate_vector(QL_STORED, rooms, 1, site - reversed.mask);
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
    const visit v = {a, work, format, trip, own_lines(a, work, format)};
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

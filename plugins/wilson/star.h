/* The eight legs of a three-colour site, with their data in the site's own lanes. A CPU finds them
 * all before it starts on the arithmetic, which then has no branches. That keeps a whole hop, of
 * some 2500 instructions, in the cache of decoded ones; beyond about 3200 the rate halves. */
#ifndef QL_WILSON_STAR_H
#define QL_WILSON_STAR_H

#include "plugins/wilson/site_term.h"

/* The adjoint has the opposite projector on each leg. Where forward and backward legs are stored
 * alike they trade places instead, so that signs are constants and cost no multiplications. */
QL_INLINE bool legs_trade_places(ql_link_format format)
{
    return ql_has_own_legs(format) && format.form != QL_REAL_LINKS;
}

/* Side 0 is that of the forward projector. */
QL_INLINE bool is_backward(const ql_hop_arguments *a, ql_link_format format, int side)
{
    return side != (legs_trade_places(format) && a->dagger);
}

#if QL_WIDTH > 1

enum { SPINOR_BYTES = SPINS * QL_TRIPLE_BYTES(QL_STORED) };

/* A visit's data takes the room of so many sites. */
#if QL_STORAGE_BITS == 64
enum { BLOCK_SITES = QL_WIDTH };
#else
enum { BLOCK_SITES = QL_LANES };
#endif

typedef struct {
    const char *in[2][4], *link[2][4];
    _Alignas(QL_LINE_BYTES) char spinors[2][4][SPINOR_BYTES * BLOCK_SITES];
    ql_matrix_room links[4];
    ql_colour_vector third_rows[4][2];
} star;

#define APART static __attribute__((noinline))

/* Copies real numbers, or words, into the lanes being worked on. */
APART const char *permuted(char *to, const char *from, int numbers, unsigned mask)
{
    enum {
        STEP = BLOCK_SITES * sizeof(ql_scalar),
        TOGETHER = QL_STORED == QL_SINGLE ? 12
                   : QL_STORED == QL_HALF ? 8
                                          : 6
    };
    for (int done = 0; done < numbers; done += TOGETHER)
        QL_UNROLLED (i, TOGETHER)
            *(ql_real *)(to + (size_t)(done + i) * STEP) =
                ql_load_permuted(from + (size_t)(done + i) * STEP, mask);
    return to;
}

/* `to` may be `from`. */
APART const char *weighted(char *to, const char *from, const ql_hop_arguments *a, ql_site site,
                           int leg)
{
    const ql_complex weight = ql_leg_weight(a, site, leg);
    QL_UNROLLED (spin, SPINS) {
        ql_triple v = ql_load_triple(QL_STORED, from, spin);
        QL_UNROLLED (c, 3)
            v.c[c] = ql_mul(weight, v.c[c]);
        ql_store_triple(QL_STORED, to, spin, v, false);
    }
    return to;
}

QL_INLINE void find_star(star *found, const ql_hop_arguments *a, ql_work work,
                         ql_link_format format)
{
    const ql_site *row = a->steps[0].from[a->parity] + (size_t)(work.site / QL_LANES) * QL_LEGS;
    QL_UNROLLED (side, 2) {
        const bool backward = is_backward(a, format, side);
        const ql_steps own = {{(const ql_site *)ql_opaque(row + backward * QL_BACKWARD)}};
        QL_UNROLLED (mu, 4) {
            const ql_place neighbour = ql_step(&own, ql_place_at(work.site % QL_LANES, 0), mu);
            const char *in = ql_locate_input(a, SPINS, work, neighbour.site);
            if (QL_RARELY(neighbour.mask))
                in = permuted(found->spinors[side][mu], in, SPINOR_BYTES / sizeof(ql_scalar),
                              neighbour.mask);
            found->in[side][mu] = in;
            const char *link = ql_locate_link(a, 0, format, work.site, mu, backward);
            if (side && !ql_has_own_legs(format) && QL_RARELY(neighbour.mask))
                link = permuted((char *)&found->links[mu], link, 2 * ql_link_numbers(format),
                                neighbour.mask);
            found->link[side][mu] = link;
            ql_complete_leg(a, 0, (ql_leg){.format = format, .link = link},
                            &found->third_rows[mu][side]);
        }
    }
    QL_UNROLLED (mu, 4)
        if (QL_RARELY(a->weights.needed[mu] | a->weights.needed[QL_BACKWARD + mu]))
            QL_LOOPED (side, 2) {
                const int leg = is_backward(a, format, side) * QL_BACKWARD + mu;
                if (ql_is_weighted(a, work.site, leg))
                    found->in[side][mu] =
                        weighted(found->spinors[side][mu], found->in[side][mu], a, work.site, leg);
            }
}

QL_INLINE ql_leg leg_of(const star *found, const ql_hop_arguments *a, ql_work work,
                        ql_link_format format, int mu, int side)
{
    (void)a, (void)work;
    found = (const star *)ql_opaque(found);
    const ql_leg leg = {.in = found->in[side][mu],
                        .backward = side,
                        .adjoint = side && !ql_has_own_legs(format),
                        .format = format,
                        .link = found->link[side][mu],
                        .third_row = &found->third_rows[mu][side]};
    return leg;
}

/* One of several equal parts of a prefetch. In a burst, they would hold up the arithmetic. */
QL_INLINE void prefetch_part(const char *start, int bytes, bool to_write, int part, int parts)
{
    const int lines = (bytes + QL_LINE_BYTES - 1) / QL_LINE_BYTES;
    QL_UNROLL
    for (int line = lines * part / parts; line < lines * (part + 1) / parts; line++)
        if (to_write)
            ql_prefetch_line_to_write(start + (size_t)line * QL_LINE_BYTES);
        else
            ql_prefetch_line(start + (size_t)line * QL_LINE_BYTES);
}

/* What a later cell needs from beyond the caches, besides links: with each direction, a quarter of
 * the blocks and one or two vectors. Where there is none, the star itself stands in. */
typedef struct {
    const char *blocks, *vectors[2];
} lookahead;

QL_INLINE int quarter_of_blocks(ql_link_format format)
{
    return BLOCK_SITE_NUMBERS(format.precision, 6) * (16 >> format.precision) * BLOCK_SITES / 4;
}

QL_INLINE lookahead look_ahead(const star *found, const ql_hop_arguments *a, ql_work work,
                               ql_link_format format, int mu)
{
    const ql_site site = work.ahead + work.site % QL_LANES;
    const char *spare = found->spinors[0][0];
    lookahead soon = {spare, {NULL, NULL}};
    if (a->site.count)
        soon.blocks = locate_blocks(a, format, 0, site) + (size_t)mu * quarter_of_blocks(format);
    /* Of the neighbours, only those in time have not been seen lately. */
    if (mu % 2 == 0)
        soon.vectors[0] =
            ql_locate_member(&a->in, SPINS, work, ql_neighbour(a, 0, site, 3, mu).site);
    else if (mu == 1)
        soon.vectors[0] = a->stream ? spare : ql_locate_member(&a->out, SPINS, work, site);
    else
        QL_UNROLLED (i, 2)
            soon.vectors[i] = ql_locate_member(i ? &a->dot : &a->add, SPINS, work, site);
    return soon;
}

QL_INLINE void prefetch(lookahead soon, const ql_leg legs[2], int mu, int part, int parts)
{
    const ql_link_format format = legs[0].format;
    const int bytes = ql_link_bytes(format),
              cell = QL_LANES * bytes * (ql_has_own_legs(format) ? 4 : 1);
    QL_UNROLLED (side, 2)
        if (!side || format.form != QL_REAL_LINKS)
            prefetch_part(legs[side].link + (size_t)QL_CELLS_AHEAD * cell, bytes * BLOCK_SITES,
                          false, part, parts);
    prefetch_part(soon.blocks, quarter_of_blocks(format), false, part, parts);
    QL_UNROLLED (i, 2)
        if (i == 0 || mu == 3)
            prefetch_part(soon.vectors[i], SPINOR_BYTES * BLOCK_SITES, mu == 1, part, parts);
}

#else

/* A GPU has no lanes to permute. It finds each leg as it comes to it, and weighs what that brings.
 */
#define APART QL_INLINE

typedef struct {
    ql_colour_vector third_rows[2];
} star;

QL_INLINE void find_star(star *found, const ql_hop_arguments *a, ql_work work,
                         ql_link_format format)
{
    (void)found, (void)a, (void)work, (void)format;
}

QL_INLINE ql_leg leg_of(star *found, const ql_hop_arguments *a, ql_work work, ql_link_format format,
                        int mu, int side)
{
    return ql_find_leg(a, 0, format, SPINS, work, mu, is_backward(a, format, side),
                       &found->third_rows[side]);
}

#endif
#endif

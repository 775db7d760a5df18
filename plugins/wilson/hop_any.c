/* The hop for any number of colours, and along any choice of legs. */
/* NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is being declared */
#define COLOUR_LOOP(index, count) QL_ROLL for (int index = 0; (index) < (count); (index)++)
#include "plugins/wilson/site_term.h"

/* Three colours of an upper spin, as the leg brings them. */
QL_INLINE ql_colour_vector carry(const ql_hop_arguments *a, ql_work work, const ql_leg *leg, int mu,
                                 projector p, int first_row)
{
    const int which = leg->backward * QL_BACKWARD + mu, colours = leg->format.colours;
    const int columns = a->legs[work.member] >> which & 1 ? colours : 0;
    ql_colour_vector half;
    QL_UNROLLED (c, 3)
        half.c[c] = ql_zero();
    COLOUR_LOOP (colour, columns) {
        ql_complex x =
            project(p, leg->backward, ql_load_number(QL_STORED, leg->in, p.spin * colours + colour),
                    ql_load_number(QL_STORED, leg->in, p.partner * colours + colour));
        if (!leg->adjoint && QL_RARELY(leg->mask))
            x = ql_permute_complex(x, leg->mask);
        ql_add_column(&half, QL_ADD, leg, first_row, colour, x);
    }
    return ql_weigh(a, work, which, leg->adjoint ? ql_permute_vector(half, leg->mask) : half);
}

/* Colours from `first_row` on of all four spins, short of hop_factor. */
QL_INLINE void hop_rows(ql_complex sum[SPINS * 3], const ql_hop_arguments *a, ql_work work,
                        ql_link_format format, int first_row)
{
    QL_UNROLLED (k, SPINS * 3)
        sum[k] = ql_zero();
    QL_LOOPED (pair, 2)
        QL_UNROLLED (second, 2) {
            const int mu = 2 * pair + second;
            if (!(a->legs[work.member] >> mu & (1 | 1 << QL_BACKWARD)))
                continue;
            ql_leg legs[2];
            QL_UNROLLED (backward, 2)
                legs[backward] = ql_locate_ends(a, 0, format, SPINS, work, mu, backward);
            QL_LOOPED (spin, 2) {
                const projector p = projector_of(mu, !second, spin, a->dagger);
                ql_colour_vector half[2];
                QL_UNROLLED (backward, 2)
                    half[backward] = carry(a, work, &legs[backward], mu, p, first_row);
                reconstruct(sum, false, p, half);
            }
        }
}

/* A site's room has its total, and after that the operand of the site term. */
QL_INLINE ql_room operand_after(ql_room total, int colours)
{
    return ql_room_from(total, SPINS * colours);
}

/* Three colours of the hop and of the added vector: the site term is still to act on one. */
QL_INLINE void hop_and_split(ql_room total, const ql_hop_arguments *a, ql_work work,
                             ql_link_format format, int first_row)
{
    ql_complex sum[SPINS * 3];
    hop_rows(sum, a, work, format, first_row);
    split(total, operand_after(total, format.colours), sum, a, work, format, first_row);
}

QL_INLINE void add_site_term(ql_room total, const ql_hop_arguments *a, ql_work work,
                             ql_link_format format, int chirality, int first_row)
{
    add_site_rows(total, operand_after(total, format.colours), a, work, format, chirality,
                  first_row);
}

QL_INLINE void finish(const ql_hop_arguments *a, ql_work work, ql_sums *sums, ql_room total)
{
    const int numbers = SPINS * a->colours;
    const ql_ending ending = ql_locate_ending(a, QL_TRIPLES(numbers), work);
    COLOUR_LOOP (t, QL_TRIPLES(numbers)) {
        ql_triple out;
        QL_UNROLLED (i, 3)
            out.c[i] = 3 * t + i < numbers ? *ql_in_room(total, 3 * t + i) : ql_zero();
        ql_finish_triple(a, work, sums, &ending, false, t, out);
    }
}

#define DECLARE_TOTAL QL_ROOM(total, 2 * SPINS * a->colours, a->rooms.of[work.member], work.site)

#if QL_WIDTH > 1

QL_INLINE void hop(const ql_hop_arguments *a, ql_work work, ql_sums *sums, ql_link_format format,
                   int unused)
{
    (void)unused;
    if (!ql_is_wanted(a, work))
        return;
    format.colours = a->colours;
    DECLARE_TOTAL;
    COLOUR_LOOP (t, QL_TRIPLES(a->colours))
        hop_and_split(total, a, work, format, 3 * t);
    QL_LOOPED (chirality, 2)
        COLOUR_LOOP (t, QL_TRIPLES(2 * a->colours))
            add_site_term(total, a, work, format, chirality, 3 * t);
    finish(a, work, sums, total);
}

#else

/* A GPU splits a site over threads, three rows to each, so that no dimension makes them spill. The
 * blocks mix the rows, and so each step is a launch of its own. */
QL_INLINE void hop(const ql_hop_arguments *a, ql_work work, ql_sums *sums, ql_link_format format,
                   int stage)
{
    if (!ql_is_wanted(a, work))
        return;
    format.colours = a->colours;
    DECLARE_TOTAL;
    if (stage == 0)
        hop_and_split(total, a, work, format, 3 * work.part);
    else if (stage == 1)
        add_site_term(total, a, work, format, work.part % 2, work.part / 2 * 3);
    else
        finish(a, work, sums, total);
}

QL_HOP_KERNEL(wilson_blocks, hop, QL_STORED, QL_WHOLE_LINKS, 1);
QL_HOP_KERNEL(wilson_finish, hop, QL_STORED, QL_WHOLE_LINKS, 2);
#if QL_STORAGE_BITS == 32
QL_HOP_KERNEL(wilson_half_blocks, hop, QL_HALF, QL_WHOLE_LINKS, 1);
#endif

#endif

QL_HOP_KERNEL(wilson_any, hop, QL_STORED, QL_WHOLE_LINKS, 0);
QL_HOP_KERNEL(wilson_any_real, hop, QL_STORED, QL_REAL_LINKS, 0);
#if QL_STORAGE_BITS == 32
QL_HOP_KERNEL(wilson_any_half_links, hop, QL_HALF, QL_WHOLE_LINKS, 0);
QL_HOP_KERNEL(wilson_any_half_links_real, hop, QL_HALF, QL_REAL_LINKS, 0);
#endif

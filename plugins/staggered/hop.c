/* The staggered hop, on links that carry their phases. See docs/conventions.md. */
#include <quarkline/kernel/hop.h>

/* Adds the forward legs of `count` terms from `first` on, less their backward ones. */
QL_INLINE void add_legs(ql_colour_vector *sum, const ql_hop_arguments *a, ql_work work,
                        ql_link_format format, int first, int count)
{
    QL_UNROLL_ON_GPU
    for (int mu = 0; mu < 4; mu++)
        QL_UNROLLED (i, 2 * count) {
            const bool backward = i % 2;
            const ql_leg leg = ql_find_leg(a, first + i / 2, format, 1, work, mu, backward, NULL);
            ql_transport(sum, backward ? QL_SUBTRACT : QL_ADD, &leg, ql_load_colours(leg.in, 0));
        }
}

/* Taking the terms together keeps more of memory's streams going, but 16-bit links have a unit for
 * each term. */
QL_INLINE void hop(const ql_hop_arguments *a, ql_work work, ql_sums *sums, ql_link_format format,
                   int terms)
{
    const int together = format.precision == QL_HALF ? 1 : terms, passes = terms / together;
    ql_colour_vector total;
    QL_UNROLLED (pass, passes) {
        ql_colour_vector sum;
        QL_UNROLLED (c, QL_COLOURS)
            sum.c[c] = ql_zero();
        add_legs(&sum, a, work, format, pass, together);
        const ql_real unit = ql_splat(ql_link_unit(&a->links[pass], format));
        QL_UNROLLED (c, QL_COLOURS)
            total.c[c] =
                pass == 0 ? ql_scale(unit, sum.c[c]) : ql_add_scaled(total.c[c], unit, sum.c[c]);
    }
    ql_finish_hop(a, work, sums, 1, &total, 1);
}

QL_HOP_KERNEL(one_link, hop, QL_STORED, false, 1);
QL_HOP_KERNEL(improved, hop, QL_STORED, false, 2);
#if QL_STORAGE_BITS == 32
QL_HOP_KERNEL(one_link_half_links, hop, QL_HALF, false, 1);
QL_HOP_KERNEL(improved_half_links, hop, QL_HALF, false, 2);
#endif

/* The staggered hop, on links that carry their phases. See docs/conventions.md. */
#include <quarkline/kernel/hop.h>

/* The forward leg of one term and direction, less the backward one. */
QL_INLINE ql_colour_vector difference(const ql_hop_arguments *a, ql_work work,
                                      ql_link_format format, int term, int mu)
{
    ql_colour_vector v[2];
    QL_UNROLLED (backward, 2) {
        const ql_leg leg = ql_find_leg(a, term, format, 1, work, mu, backward, NULL);
        v[backward] = ql_transport(&leg, ql_load_colours(leg.in, 0));
    }
    QL_UNROLLED (c, QL_COLOURS)
        v[0].c[c] = ql_sub(v[0].c[c], v[1].c[c]);
    return v[0];
}

QL_INLINE void hop(const ql_hop_arguments *a, ql_work work, ql_sums *sums, ql_link_format format,
                   int terms)
{
    ql_colour_vector total;
    QL_UNROLLED (c, QL_COLOURS)
        total.c[c] = ql_zero();
    for (int mu = 0; mu < 4; mu++)
        QL_UNROLLED (term, terms) {
            const ql_colour_vector v = difference(a, work, format, term, mu);
            const ql_real unit = ql_splat(ql_link_unit(&a->links[term], format));
            QL_UNROLLED (c, QL_COLOURS)
                total.c[c] = ql_add_scaled(total.c[c], unit, v.c[c]);
        }
    ql_finish_hop(a, work, sums, 1, &total, 1);
}

QL_HOP_KERNEL(one_link, hop, QL_STORED, false, 1);
QL_HOP_KERNEL(improved, hop, QL_STORED, false, 2);
#if QL_STORAGE_BITS == 32
QL_HOP_KERNEL(one_link_half_links, hop, QL_HALF, false, 1);
QL_HOP_KERNEL(improved_half_links, hop, QL_HALF, false, 2);
#endif

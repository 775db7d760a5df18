/* The staggered hop, on links that carry their phases. See docs/conventions.md. */
#include <quarkline/kernel/hop.h>

/* The forward legs of one term, less its backward ones. */
QL_INLINE ql_colour_vector sum_legs(const ql_hop_arguments *a, ql_work work, ql_link_format format,
                                    int term)
{
    ql_colour_vector sum;
    QL_UNROLLED (c, QL_COLOURS)
        sum.c[c] = ql_zero();
    QL_UNROLL_ON_GPU
    for (int mu = 0; mu < 4; mu++)
        QL_UNROLLED (backward, 2) {
            const ql_leg leg = ql_find_leg(a, term, format, 1, work, mu, backward, NULL);
            ql_transport(&sum, backward ? QL_SUBTRACT : QL_ADD, &leg, ql_load_colours(leg.in, 0));
        }
    return sum;
}

QL_INLINE void hop(const ql_hop_arguments *a, ql_work work, ql_sums *sums, ql_link_format format,
                   int terms)
{
    ql_colour_vector total;
    QL_UNROLLED (term, terms) {
        const ql_colour_vector sum = sum_legs(a, work, format, term);
        const ql_real unit = ql_splat(ql_link_unit(&a->links[term], format));
        QL_UNROLLED (c, QL_COLOURS)
            total.c[c] =
                term == 0 ? ql_scale(unit, sum.c[c]) : ql_add_scaled(total.c[c], unit, sum.c[c]);
    }
    ql_finish_hop(a, work, sums, 1, &total, 1);
}

QL_HOP_KERNEL(one_link, hop, QL_STORED, false, 1);
QL_HOP_KERNEL(improved, hop, QL_STORED, false, 2);
#if QL_STORAGE_BITS == 32
QL_HOP_KERNEL(one_link_half_links, hop, QL_HALF, false, 1);
QL_HOP_KERNEL(improved_half_links, hop, QL_HALF, false, 2);
#endif

/* H x(n) = - sum over mu of U_mu(n) x(n + mu) + U_mu(n - mu)^+ x(n - mu). This one source is
 * compiled for each precision, each instruction set and CUDA. */
#include <quarkline/kernel/hop.h>

QL_INLINE void hop(const ql_hop_arguments *a, ql_work work, ql_sums *sums, ql_link_format format,
                   int term)
{
    ql_colour_vector sum;
    QL_UNROLLED (c, QL_COLOURS)
        sum.c[c] = ql_zero();
    QL_UNROLL_ON_GPU
    for (int mu = 0; mu < 4; mu++)
        QL_UNROLLED (backward, 2) {
            const ql_leg leg = ql_find_leg(a, term, format, 1, work, mu, backward, NULL);
            ql_transport(&sum, QL_SUBTRACT, &leg, ql_load_colours(leg.in, 0));
        }
    /* Stores the result, with whatever sums and vector operations the solver has fused with it. */
    ql_finish_hop(a, work, sums, ql_link_unit(&a->links[term], format), &sum, 1);
}

QL_HOP_KERNEL(laplacian_hop, hop, QL_STORED, QL_WHOLE_LINKS, 0);
#if QL_STORAGE_BITS == 32
QL_HOP_KERNEL(laplacian_hop_half_links, hop, QL_HALF, QL_WHOLE_LINKS, 0);
#endif

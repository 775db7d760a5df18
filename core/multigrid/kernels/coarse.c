/* A coarse operator, 1 + H, whose legs are dense n x n matrices of 16-bit numbers, row by row. */
#include "core/multigrid/kernels/product.h"

#include <quarkline/kernel/hop.h>

QL_INLINE word_matrix coarse_matrix(const void *matrices, int n, ql_site site, int which,
                                    double unit)
{
    const char *words = ql_skip(
        QL_HALF, ql_locate(QL_HALF, matrices, QL_COARSE_MATRICES * n * n, site), which * n * n);
    /* After the last leg, or a site's own matrix, comes the same on the next site. */
    const int onward = which == QL_OWN_MATRIX ? QL_COARSE_MATRICES : which == QL_LEGS - 1 ? 2 : 1;
    const word_matrix matrix = {
        words, ql_skip(QL_HALF, words, onward * n * n), n, n, n, 1, false, ql_splat(unit)};
    return matrix;
}

QL_INLINE void add_leg(const ql_hop_arguments *a, ql_work work, unsigned members, int leg,
                       bool accumulates)
{
    const int n = 2 * a->colours;
    const ql_place from = ql_step(&a->steps[0], ql_place_at(work.site, a->parity), leg);
    const word_matrix matrix = coarse_matrix(a->links[0].legs[0].on[a->parity], n, work.site, leg,
                                             a->links[0].largest / QL_WORD_RANGE);
    for (member_pair pair = before_pairs(members); take_pair(&pair);) {
        const char *in[2];
        char *out[2];
        QL_UNROLLED (m, 2) {
            work.member = pair.of[m];
            in[m] = ql_locate_input(a, QL_TRIPLES(n), work, from.site);
            out[m] = locate_numbers(a->rooms.of[pair.of[m]], n, work.site, 0);
        }
#if QL_WIDTH > 1
        float permuted[2][2 * 2 * QL_MOST_VECTORS * QL_LANES]
            __attribute__((aligned(QL_LINE_BYTES)));
        for (int m = 0; m < 2 && from.mask; m++) {
            for (int k = 0; k < n; k++)
                ql_store_complex(
                    QL_SINGLE, (char *)permuted[m], k,
                    ql_permute_complex(ql_load_complex(QL_SINGLE, in[m], k), from.mask), false);
            in[m] = (const char *)permuted[m];
        }
#endif
        QL_FOR_PARTS (part, n / 2, work)
            multiply_rows(out, accumulates, &matrix, 2 * part, &pair, in);
    }
}

/* Leaves the bare hop in the rooms; its parts are pairs of rows. On a CPU the first member does the
 * work of all, which have the same legs, so that they share each load of a matrix. */
QL_INLINE void coarse_hop(const ql_hop_arguments *a, ql_work work, ql_sums *sums)
{
    (void)sums;
    if ((QL_WIDTH > 1 && !work.leads) || !ql_is_wanted(a, work))
        return;
    const unsigned legs = a->legs[work.member];
    for (int leg = 0; leg < QL_LEGS; leg++)
        if (legs >> leg & 1)
            add_leg(a, work, QL_WIDTH > 1 ? a->members : 1U << work.member, leg,
                    legs % (1U << leg));
}
QL_KERNEL(coarse_hop, ql_hop_arguments, 0);

QL_INLINE void coarse_finish(const ql_hop_arguments *a, ql_work work, ql_sums *sums)
{
    const int n = 2 * a->colours;
    const char *hop = locate_numbers(a->rooms.of[work.member], n, work.site, 0);
    const ql_ending ending = ql_locate_ending(a, QL_TRIPLES(n), work);
    for (int t = 0; t < QL_TRIPLES(n) && ql_is_wanted(a, work); t++) {
        ql_triple out;
        QL_UNROLLED (i, 3)
            out.c[i] = 3 * t + i < n && a->legs[work.member]
                           ? ql_scale(ql_splat(a->factor[work.member]),
                                      ql_load_complex(QL_SINGLE, hop, 3 * t + i))
                           : ql_zero();
        ql_finish_triple(a, work, sums, &ending, a->has_add, t, out);
    }
}
QL_KERNEL(coarse_finish, ql_hop_arguments, 3);

/* A launch has one member; its parts are pairs of rows. */
QL_INLINE void coarse_site_product(const ql_coarse_site_arguments *a, ql_work work, ql_sums *sums)
{
    (void)sums;
    const word_matrix matrix = coarse_matrix(a->matrices, a->n, work.site, QL_OWN_MATRIX, a->unit);
    for (member_pair pair = before_pairs(a->members); take_pair(&pair);) {
        const char *in[2];
        char *out[2];
        QL_UNROLLED (m, 2) {
            in[m] = ql_locate_vector(QL_SINGLE, a->in.of[pair.of[m]], QL_TRIPLES(a->n), work.site);
            out[m] =
                ql_locate_vector(QL_SINGLE, a->out.of[pair.of[m]], QL_TRIPLES(a->n), work.site);
            clear_padding(out[m], a->n);
        }
        QL_FOR_PARTS (part, a->n / 2, work)
            multiply_rows(out, false, &matrix, 2 * part, &pair, in);
    }
}
QL_KERNEL(coarse_site_product, ql_coarse_site_arguments, 0);

/* What every hop does with its result, as ql_hop_arguments describes. */
#ifndef QUARKLINE_KERNEL_ENDING_H
#define QUARKLINE_KERNEL_ENDING_H

#include <quarkline/kernel/vectors.h>

QL_INLINE char *ql_locate_member(const ql_vectors *vectors, int triples, ql_work work, ql_site site)
{
    return ql_locate_vector(QL_STORED, vectors->of[work.member], triples, site);
}

typedef struct {
    const char *add, *dot;
    char *out;
    ql_real step;
} ql_ending;

QL_INLINE ql_ending ql_locate_ending(const ql_hop_arguments *a, int triples, ql_work work)
{
    const bool held = QL_WIDTH == 1 && a->held_step;
    const ql_ending ending = {ql_locate_member(&a->add, triples, work, work.site),
                              ql_locate_member(&a->dot, triples, work, work.site),
                              ql_locate_member(&a->out, triples, work, work.site),
                              ql_splat(held ? a->held_step[work.member] : a->step[work.member])};
    return ending;
}

/* `out` is triple t of the hop, with its factor. */
QL_INLINE void ql_finish_triple(const ql_hop_arguments *a, ql_work work, ql_sums *sums,
                                const ql_ending *ending, bool still_to_add, int t, ql_triple out)
{
    if (still_to_add)
        out = ql_triple_add_scaled(out, ql_splat(a->add_factor[work.member]),
                                   ql_load_triple(QL_STORED, ending->add, t));
    if (a->accumulates)
        out = ql_triple_add_scaled(ql_triple_scale(ending->step, out), ql_splat(a->keep),
                                   ql_load_triple(QL_STORED, ending->out, t));
    if (a->has_norm)
        sums->value[0] += ql_triple_norm2(out);
    if (a->has_dot)
        ql_sum_dot(sums, ql_load_triple(QL_STORED, ending->dot, t), out);
    if (a->stream)
        ql_store_triple(QL_STORED, ending->out, t, out, true);
    else
        ql_store_triple(QL_STORED, ending->out, t, out, false);
}

/* For three colours and no site factor, with hop(in) = unit * hop. */
QL_INLINE void ql_finish_hop(const ql_hop_arguments *a, ql_work work, ql_sums *sums, double unit,
                             const ql_colour_vector *hop, int spins)
{
    const ql_real factor = ql_splat(a->factor[work.member] * unit);
    const ql_ending ending = ql_locate_ending(a, spins, work);
    QL_UNROLLED (spin, spins) {
        const ql_triple out = {{hop[spin].c[0], hop[spin].c[1], hop[spin].c[2]}};
        ql_finish_triple(a, work, sums, &ending, a->has_add, spin, ql_triple_scale(factor, out));
    }
}

#endif

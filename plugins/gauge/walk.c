/* Sums over general paths, and the force that they make. Members are parities. */
#include "plugins/gauge/arguments.h"

#include <quarkline/kernel/matrices.h>

QL_INLINE ql_factor link_between(const path_arguments *a, int leg, ql_place from, ql_place to)
{
    const bool backward = leg >= QL_BACKWARD;
    return ql_factor_at(&a->links[leg % QL_BACKWARD], backward ? to : from, backward);
}

QL_INLINE ql_factor cross_link(const path_arguments *a, int leg, ql_place *at)
{
    const ql_place from = *at;
    *at = ql_step(&a->steps, from, leg);
    return link_between(a, leg, from, *at);
}

QL_INLINE void put_line(ql_matrix *sum, const path_arguments *a, const path_instruction *line,
                        ql_place at)
{
    const bool is_field = line->operation == PATH_LOAD_FIELD;
    const int count = is_field ? 0 : line->length - 1;
    ql_factor leading[PATH_LINE - 1] = {{NULL, 0, false}};
    QL_UNROLLED (k, PATH_LINE - 1)
        if (k < count)
            leading[k] = cross_link(a, line->legs[k], &at);
    const ql_factor last = is_field ? ql_factor_at(&a->fields[line->index], at, false)
                                    : cross_link(a, line->legs[count], &at);
    ql_put_product(sum, line->adds, is_field ? 1 : a->weights[line->index], leading, count,
                   PATH_LINE - 1, last);
}

/* Each level works in the lanes of its own site. Sums: the trace (re, im) of the result. */
QL_INLINE void walk_paths(const path_arguments *a, ql_work work, ql_sums *sums)
{
    ql_matrix sum[PATH_LEVELS];
    ql_place at[PATH_LEVELS];
    int level = 0;
    at[0] = ql_place_at(work.site, work.member);
    if (a->accumulates)
        ql_load_matrix(&sum[0], &a->out, at[0]);
    else
        ql_matrix_set_diagonal(&sum[0], 0);
    for (const path_instruction *now = a->program; now < a->program + a->length; now++) {
        const ql_place there = at[level];
        level -= now->operation == PATH_ASCEND;
        const ql_place here = ql_place_at(at[level].site, at[level].parity);
        if (now->operation == PATH_DESCEND) {
            at[++level] = ql_step(&a->steps, here, now->legs[0]);
        } else if (now->operation == PATH_ASCEND) {
            const ql_factor link = link_between(a, now->legs[0], here, there);
            QL_UNROLL_ON_GPU
            for (int j = 0; j < QL_COLOURS; j++)
                ql_put_column(
                    &sum[level], j, now->adds, 1,
                    ql_factor_times(link, ql_matrix_column(&sum[level + 1], j, there.mask)));
        } else {
            put_line(&sum[level], a, now, here);
        }
    }
    if (a->out.on[0])
        ql_store_matrix(&a->out, at[0], &sum[0]);
    const ql_complex trace = ql_matrix_trace(&sum[0]);
    sums->value[0] = trace.re;
    sums->value[1] = trace.im;
}
QL_KERNEL(walk_paths, path_arguments, 2);

QL_INLINE void gauge_kick(const ql_kick_arguments *a, ql_work work, ql_sums *sums)
{
    (void)sums;
    ql_kick(a, ql_place_at(work.site, work.member));
}
QL_KERNEL(gauge_kick, ql_kick_arguments, 0);

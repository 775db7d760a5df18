/* Sums over general paths, and the force that they make. Members are parities. */
#include "plugins/gauge/arguments.h"

#include <quarkline/kernel/matrices.h>

/* `to` is relative to the lanes of `from`. */
QL_INLINE ql_factor link_between(const path_arguments *a, int leg, ql_place from, ql_place to)
{
    const bool backward = leg >= QL_BACKWARD;
    return ql_factor_at(&a->links[leg % QL_BACKWARD],
                        backward ? to : ql_place_at(from.site, from.parity), backward);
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
    for (int i = 0; i < a->length; i++) {
        const path_instruction now = a->program[i];
        const ql_place here = ql_place_at(at[level].site, at[level].parity);
        if (now.operation == PATH_DESCEND) {
            at[++level] = ql_step(&a->steps, here, now.leg);
        } else if (now.operation == PATH_ASCEND) {
            const ql_factor link = link_between(a, now.leg, at[level - 1], at[level]);
            QL_UNROLL_ON_GPU
            for (int j = 0; j < QL_COLOURS; j++)
                ql_put_column(
                    &sum[level - 1], j, now.adds, 1,
                    ql_factor_times(link, ql_matrix_column(&sum[level], j, at[level].mask)));
            level--;
        } else {
            const bool is_link = now.operation == PATH_ADD_LINK;
            const ql_factor factor =
                is_link ? link_between(a, now.leg, here, ql_step(&a->steps, here, now.leg))
                        : ql_factor_at(&a->fields[now.index], here, false);
            const double weight = is_link ? a->weights[now.index] : 1;
            QL_UNROLL_ON_GPU
            for (int j = 0; j < QL_COLOURS; j++)
                ql_put_column(&sum[level], j, now.adds, weight, ql_factor_column(factor, j));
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

/* The solvers' scalar steps on a GPU: one thread for each member. */
#include "core/kernels/recurrences.h"

#include <quarkline/kernel/target.h>

/* These try the rest of the iteration on copies, since the host may yet have to do it. */
QL_INLINE bool needs_host(const ql_scalars *s, int m)
{
    ql_drift_watch watch = s->watch[m];
    return ql_watch_iteration(&watch, s, m) || ql_reached_target(s, m) || !isfinite(s->norm2[m]) ||
           s->turns[m] + 1 >= s->turns_left;
}

QL_INLINE bool bicgstab_needs_host(ql_scalars *s, int m)
{
    ql_bicgstab_scalars own = s->bicgstab[m];
    return !ql_bicgstab_direction(&own, s, m);
}

QL_INLINE void check(ql_scalars *s, int m, bool cg)
{
    s->norm2[m] = s->sums.of[m][0];
    if (needs_host(s, m) || (cg ? ql_deflation_due(s, m) : bicgstab_needs_host(s, m)))
        s->halted = 1;
}

/* Every member has been checked, in this thread or by an earlier launch. */
QL_INLINE void turn(ql_scalars *s, int m, bool cg)
{
    if (s->halted) {
        s->running[m] = 0;
        return;
    }
    ql_watch_iteration(&s->watch[m], s, m);
    s->trail[m][s->turns[m]++] = s->norm2[m];
    if (cg)
        ql_cg_direction(s, m);
    else
        ql_bicgstab_direction(&s->bicgstab[m], s, m);
}

QL_INLINE void recurrence(const ql_recurrence_arguments *a, ql_work work, ql_sums *sums)
{
    (void)sums;
    ql_scalars *s = a->scalars;
    const int m = work.member;
    if (work.site > 0)
        return;
    if (a->steps & QL_SHIFT_FOLLOW) {
        a->shifts->moving[m] = s->running[0] && !a->shifts->done[m];
        if (a->shifts->moving[m])
            ql_shift_follow(a->shifts, s, m);
        return;
    }
    if (!s->running[m])
        return;
    ql_take_common_steps(s, m, a->steps);
    if (a->steps & (QL_CG_CHECK | QL_BICGSTAB_CHECK))
        check(s, m, a->steps & QL_CG_CHECK);
    if (a->steps & (QL_CG_TURN | QL_BICGSTAB_TURN))
        turn(s, m, a->steps & QL_CG_TURN);
}
QL_KERNEL(recurrence, ql_recurrence_arguments, 0);

/* The later stages of a reduction on a GPU. Members here are places in the member list. */
#include "core/kernels/arguments.h"

#include <quarkline/kernel/target.h>

QL_INLINE void fold(const ql_fold_arguments *a, ql_work work, ql_sums *sums, bool maximum)
{
    const double *partials = a->partials + (size_t)work.member * a->count * QL_MAX_SUMS;
    for (size_t term = work.site; term < a->count; term += a->stride)
        QL_UNROLLED (i, QL_MAX_SUMS)
            QL_LANE(sums->value[i], 0) =
                ql_combine(maximum, QL_LANE(sums->value[i], 0), partials[term * QL_MAX_SUMS + i]);
}

QL_INLINE void fold_sum(const ql_fold_arguments *a, ql_work work, ql_sums *sums)
{
    fold(a, work, sums, false);
}
QL_KERNEL(fold_sum, ql_fold_arguments, QL_MAX_SUMS);

QL_INLINE void fold_max(const ql_fold_arguments *a, ql_work work, ql_sums *sums)
{
    fold(a, work, sums, true);
}
QL_MAX_KERNEL(fold_max, ql_fold_arguments, QL_MAX_SUMS);

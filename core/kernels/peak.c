/* Multiplies and adds in registers and does nothing else, to show how fast that can be. */
#include "core/kernels/peak.h"

#include <quarkline/kernel/algebra.h>

QL_INLINE void multiply_adds(const ql_peak_arguments *a, ql_work work, ql_sums *sums)
{
    (void)sums;
    const ql_real growth = ql_splat(a->growth);
    ql_real chains[QL_PEAK_CHAINS], total = ql_splat(0);
    chains[0] = ql_splat(1 + work.site);
    QL_UNROLLED (i, QL_PEAK_CHAINS - 1)
        chains[i + 1] = chains[i] + ql_splat(1);
    for (int round = 0; round < a->rounds; round++)
        QL_UNROLLED (step, QL_PEAK_STEPS)
            QL_UNROLLED (i, QL_PEAK_CHAINS)
                chains[i] = ql_multiply_add(chains[i], false, chains[i], growth);
    QL_UNROLLED (i, QL_PEAK_CHAINS)
        total += chains[i];
    if (ql_any(ql_splat(0) > total))
        *a->went_negative = 1;
}
QL_KERNEL(multiply_adds, ql_peak_arguments, 0);

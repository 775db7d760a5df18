/* Moves memory and does nothing else, to show how fast that can be. */
#include "core/kernels/arguments.h"

#include <quarkline/kernel/algebra.h>

/* Reads every stream, or copies every other one to the next. */
QL_INLINE void sweep(const ql_sweep_arguments *a, ql_work work, ql_sums *sums)
{
    QL_UNROLLED (s, QL_SWEEP_STREAMS / 2) {
        const char *first = ql_locate(QL_DOUBLE, a->stream[2 * s], QL_SWEEP_NUMBERS, work.site);
        char *second = ql_locate(QL_DOUBLE, a->stream[2 * s + 1], QL_SWEEP_NUMBERS, work.site);
        ql_complex values[QL_SWEEP_NUMBERS];
        QL_UNROLLED (k, QL_SWEEP_NUMBERS)
            values[k] = ql_load_complex(QL_DOUBLE, first, k);
        QL_UNROLLED (k, QL_SWEEP_NUMBERS) {
            if (a->copy) {
                ql_store_complex(QL_DOUBLE, second, k, values[k], false);
                continue;
            }
            const ql_complex sum = ql_add(values[k], ql_load_complex(QL_DOUBLE, second, k));
            sums->value[0] += sum.re + sum.im;
        }
    }
}
QL_KERNEL(sweep, ql_sweep_arguments, 1);

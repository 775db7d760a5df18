/* Makes a kernel, compiled as scalars in the GPU layout, into something the test driver can run. */
#ifndef QL_TEST_EMULATED_KERNEL_H
#define QL_TEST_EMULATED_KERNEL_H

#include <quarkline/kernel/arguments.h>

typedef struct {
    size_t argument_bytes;
    void (*run_warp)(const void *arguments, const ql_grid *grid, uint32_t warp);
} emulated_kernel;

#ifdef QL_STORAGE_BITS
static inline void emulate_warp(void (*body)(const void *, ql_work, ql_sums *),
                                const void *arguments, const ql_grid *grid, uint32_t warp,
                                bool maximum)
{
    double totals[QL_MAX_SUMS] = {0};
    for (uint32_t lane = 0; lane < QL_WARP; lane++) {
        ql_work work;
        ql_sums sums = {0};
        if (ql_thread_work(grid, warp, lane, &work))
            body(arguments, work, &sums);
        for (int i = 0; i < QL_MAX_SUMS; i++)
            totals[i] = ql_combine(maximum, totals[i], sums.value[i]);
    }
    if (ql_warp_sums(grid, warp))
        memcpy(ql_warp_sums(grid, warp), totals, sizeof totals);
}

#define QL_DEFINE_KERNEL(name, type, count, maximum)                                               \
    static void name##_body(const void *arguments, ql_work work, ql_sums *sums)                    \
    {                                                                                              \
        name((const type *)arguments, work, sums);                                                 \
    }                                                                                              \
    static void name##_warp(const void *arguments, const ql_grid *grid, uint32_t warp)             \
    {                                                                                              \
        emulate_warp(name##_body, arguments, grid, warp, maximum);                                 \
    }                                                                                              \
    QL_API const emulated_kernel QL_GPU_SYMBOL(name) = {sizeof(type), name##_warp}
#endif

#endif

/* All that only nvcc compiles: a thread's ties to its warp, and a kernel's entry point. Include
 * through target.h. */
#ifndef QUARKLINE_KERNEL_CUDA_H
#define QUARKLINE_KERNEL_CUDA_H

/* nvcc splits a structure of our own into two loads. */
typedef double2 ql_double_pair;
typedef float2 ql_float_pair;
typedef unsigned __int128 ql_packet;

#ifndef QL_TAKES_TURNS
#define QL_TAKES_TURNS 0
#endif

QL_INLINE char *ql_global(uintptr_t address, unsigned)
{
    return (char *)__cvta_global_to_generic(address);
}

QL_INLINE ql_double_pair *ql_pair_at(char *at)
{
    return (ql_double_pair *)at;
}

/* Code for a warp keeps a slot for each lane that it runs, which here is one. */
enum { QL_LANE_SLOTS = 1 };

QL_INLINE uint32_t ql_lane_of(int)
{
    return threadIdx.x % QL_WARP;
}

/* The value of the lane `distance` above. Every lane takes part. */
QL_INLINE double ql_from_above(const double *values, int, int distance)
{
    return __shfl_down_sync(~0U, values[0], distance);
}

/* Counts the warp in, after what its first lane has written. True for the last of `expected` warps,
 * which may then read what all have written; the count is back at zero. Only that warp acquires,
 * since acquiring empties the multiprocessor's cache. */
QL_INLINE bool ql_arrives_last(uint32_t *arrivals, uint32_t expected)
{
    uint32_t earlier = 0;
    if (ql_lane_of(0) == 0) {
        asm volatile("atom.release.gpu.global.inc.u32 %0, [%1], %2;"
                     : "=r"(earlier)
                     : "l"(__cvta_generic_to_global(arrivals)), "r"(expected - 1)
                     : "memory");
        if (earlier == expected - 1)
            __threadfence();
    }
    __syncwarp();
    return __shfl_sync(~0U, earlier, 0) == expected - 1;
}

/* Past the multiprocessor's own cache. */
QL_INLINE double ql_load_fresh(const double *at)
{
    return __ldcg(at);
}

#define QL_RUNNER                                                                                  \
    template <typename Arguments, void body(const Arguments *, ql_work, ql_sums *)>                \
    QL_INLINE void ql_run_warp(const Arguments *arguments, const ql_grid *grid, uint32_t warp,     \
                               int sum_count, bool maximum)

#define QL_DEFINE_KERNEL(name, type, count, maximum)                                               \
    extern "C" __global__ void QL_GPU_SYMBOL(name)(const __grid_constant__ type arguments,         \
                                                   const __grid_constant__ ql_grid grid)           \
    {                                                                                              \
        ql_run_warp<type, name>(&arguments, &grid,                                                 \
                                blockIdx.x * (blockDim.x / QL_WARP) + threadIdx.x / QL_WARP,       \
                                count, maximum);                                                   \
    }                                                                                              \
    static_assert(sizeof(type) + sizeof(ql_grid) <= 4096, "too large for kernel parameters")

#endif

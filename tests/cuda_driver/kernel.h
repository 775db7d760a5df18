/* The test driver's counterpart of quarkline/kernel/cuda.h. It runs a warp's lanes in turn, through
 * the same loop over sites and the same tree of sums. */
#ifndef QL_TEST_EMULATED_KERNEL_H
#define QL_TEST_EMULATED_KERNEL_H

#include <quarkline/kernel/arguments.h>

typedef struct {
    size_t argument_bytes;
    const char *name;
    void (*run_warp)(const void *arguments, const ql_grid *grid, uint32_t warp);
} emulated_kernel;

/* Where device and pinned memory lie. */
extern uintptr_t reachable_start, reachable_bytes;
_Noreturn void stop(const char *what);

#ifdef QL_STORAGE_BITS
typedef struct __attribute__((may_alias)) {
    double x, y;
} ql_double_pair;

typedef struct __attribute__((may_alias)) {
    float x, y;
} ql_float_pair;

typedef unsigned __int128 __attribute__((may_alias)) ql_packet;

#define QL_TAKES_TURNS 1

/* A GPU faults on the host's memory, and on an access that its size does not divide. */
QL_INLINE char *ql_global(uintptr_t address, unsigned bytes)
{
    if (address - reachable_start >= reachable_bytes || address & (bytes - 1))
        stop("a kernel used an address that is misaligned, or not the device's");
    return (char *)address; /* NOLINT(performance-no-int-to-ptr) */
}

QL_INLINE ql_double_pair *ql_pair_at(char *at)
{
    return (ql_double_pair *)ql_global((uintptr_t)at, sizeof(ql_double_pair));
}

enum { QL_LANE_SLOTS = QL_WARP };

QL_INLINE uint32_t ql_lane_of(int slot)
{
    return slot;
}

/* As on a GPU, a lane with none above gets its own value. Lanes go upward, so those above still
 * have what they had. */
QL_INLINE double ql_from_above(const double *values, int slot, int distance)
{
    return values[slot + distance < QL_WARP ? slot + distance : slot];
}

QL_INLINE bool ql_arrives_last(uint32_t *arrivals, uint32_t expected)
{
    const uint32_t earlier = *(uint32_t *)ql_global((uintptr_t)arrivals, sizeof *arrivals);
    *arrivals = earlier >= expected - 1 ? 0 : earlier + 1;
    return earlier == expected - 1;
}

QL_INLINE double ql_load_fresh(const double *at)
{
    return *at;
}

#define QL_RUNNER                                                                                  \
    QL_INLINE void ql_run_warp(void (*body)(const void *, ql_work, ql_sums *),                     \
                               const void *arguments, const ql_grid *grid, uint32_t warp,          \
                               int sum_count, bool maximum)

#define QL_DEFINE_KERNEL(name, type, count, maximum)                                               \
    static void name##_body(const void *arguments, ql_work work, ql_sums *sums)                    \
    {                                                                                              \
        name((const type *)arguments, work, sums);                                                 \
    }                                                                                              \
    static void name##_warp(const void *arguments, const ql_grid *grid, uint32_t warp)             \
    {                                                                                              \
        ql_run_warp(name##_body, arguments, grid, warp, count, maximum);                           \
    }                                                                                              \
    QL_API const emulated_kernel QL_GPU_SYMBOL(name) = {sizeof(type), #name, name##_warp}
#endif

#endif

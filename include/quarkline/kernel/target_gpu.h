/* The GPU target: ql_real is a scalar and a thread has one site. A field is [tile][number][32],
 * so a warp's loads coalesce. Include through target.h.
 *
 * With QL_EMULATED_GPU a C compiler builds the same code for a test driver, whose header of that
 * name supplies QL_DEFINE_KERNEL. */
#ifndef QUARKLINE_KERNEL_TARGET_GPU_H
#define QUARKLINE_KERNEL_TARGET_GPU_H

#include <string.h>

#ifdef __CUDACC__
#define QL_INLINE static __device__ __forceinline__
#define QL_UNROLL _Pragma("unroll")
#define QL_ROLL _Pragma("unroll 1")
#else
#define QL_INLINE static inline
#define QL_UNROLL
#define QL_ROLL
#endif
#define QL_UNROLL_ON_GPU QL_UNROLL
#define QL_RARELY(condition) ((condition) != 0)
#define QL_WIDTH 1

typedef ql_scalar ql_real;
typedef uint32_t ql_word;
typedef bool ql_condition;

typedef struct {
    ql_real re, im;
} ql_complex;

typedef struct {
    ql_real value[QL_MAX_SUMS];
} ql_sums;

typedef struct {
    ql_site site, ahead;
    int member, part;
    bool leads;
} ql_work;

typedef struct __attribute__((aligned(16))) {
    double re, im;
} ql_double_pair;

typedef struct __attribute__((aligned(8))) {
    float re, im;
} ql_float_pair;

#define QL_FIRST_PART(work) (work).part
#define QL_LANE(vector, lane) (vector)

QL_INLINE ql_real ql_splat(double value)
{
    return (ql_real)value;
}

QL_INLINE ql_real ql_select(ql_condition condition, ql_real yes, ql_real no)
{
    return condition ? yes : no;
}

QL_INLINE ql_condition ql_lanes_in(unsigned bits)
{
    return bits & 1;
}

QL_INLINE bool ql_any(ql_condition condition)
{
    return condition;
}

QL_INLINE ql_real ql_abs(ql_real a)
{
    return (ql_real)fabs(a);
}

QL_INLINE ql_real ql_max(ql_real a, ql_real b)
{
    return (ql_real)fmax(a, b);
}

QL_INLINE ql_real ql_sqrt(ql_real a)
{
    return (ql_real)sqrt(a);
}

QL_INLINE ql_real ql_shuffle(ql_real a, ql_condition lanes)
{
    (void)lanes;
    return a;
}

QL_INLINE ql_real ql_permute(ql_real a, unsigned mask)
{
    (void)mask;
    return a;
}

QL_INLINE ql_word ql_to_word(ql_real a)
{
    return (ql_word)(int32_t)a;
}

QL_INLINE ql_real ql_from_word(ql_word a)
{
    return (ql_real)(int32_t)a;
}

QL_INLINE ql_word ql_to_float_bits(ql_real a)
{
    const float value = (float)a;
    ql_word bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

QL_INLINE ql_real ql_from_float_bits(ql_word a)
{
    float value;
    memcpy(&value, &a, sizeof value);
    return value;
}

QL_INLINE char *ql_opaque(const void *pointer)
{
    return (char *)pointer;
}

QL_INLINE int ql_unknown(int number)
{
    return number;
}

QL_INLINE ql_real ql_multiply_add(ql_real acc, bool subtract, ql_real a, ql_real b)
{
    return subtract ? acc - a * b : acc + a * b;
}

QL_INLINE ql_real ql_pin(ql_real a)
{
    return a;
}

QL_INLINE char *ql_locate(ql_precision precision, const void *field, int count, ql_site site)
{
    const size_t first = (size_t)(site - site % QL_WARP) * count + site % QL_WARP;
    return (char *)field + first * (16 >> precision);
}

QL_INLINE char *ql_skip(ql_precision precision, const char *at, int numbers)
{
    return ql_opaque(at + (size_t)numbers * (16 >> precision) * QL_WARP);
}

QL_INLINE ql_word ql_load_word(const char *at, int index)
{
    return ((const ql_word *)at)[(size_t)index * QL_WARP];
}

QL_INLINE void ql_store_word(char *at, int index, ql_word value, bool stream)
{
    (void)stream;
    ((ql_word *)at)[(size_t)index * QL_WARP] = value;
}

QL_INLINE float ql_load_lane(const char *at, unsigned lane, int index)
{
    (void)lane;
    return ((const float *)at)[(size_t)(index / 2) * 2 * QL_WARP + index % 2];
}

QL_INLINE ql_complex ql_load_complex(ql_precision precision, const char *at, int index)
{
    if (precision == QL_DOUBLE) {
        const ql_double_pair pair = ((const ql_double_pair *)at)[(size_t)index * QL_WARP];
        const ql_complex value = {(ql_real)pair.re, (ql_real)pair.im};
        return value;
    }
    const ql_float_pair pair = ((const ql_float_pair *)at)[(size_t)index * QL_WARP];
    const ql_complex value = {pair.re, pair.im};
    return value;
}

QL_INLINE void ql_store_complex(ql_precision precision, char *at, int index, ql_complex value,
                                bool stream)
{
    (void)stream;
    if (precision == QL_DOUBLE) {
        const ql_double_pair pair = {value.re, value.im};
        ((ql_double_pair *)at)[(size_t)index * QL_WARP] = pair;
    } else {
        const ql_float_pair pair = {(float)value.re, (float)value.im};
        ((ql_float_pair *)at)[(size_t)index * QL_WARP] = pair;
    }
}

QL_INLINE void ql_prefetch(ql_work work, const char *cell, int site_bytes)
{
    (void)work;
    (void)cell;
    (void)site_bytes;
}

/* A thread's arrays have to be of a fixed size, or they spill. So its room lies in `workspace`. */
#define QL_ROOM(name, numbers, workspace, site)                                                    \
    const ql_room name = {(ql_complex *)ql_locate(QL_COMPUTED, workspace, numbers, site), QL_WARP}

/* ---- The loop over sites ---- */

QL_INLINE double ql_combine(bool maximum, double a, double b)
{
    return maximum ? fmax(a, b) : a + b;
}

/* Neighbouring warps take the members of one tile, so that they share its links in cache. */
QL_INLINE uint32_t ql_warp_tile(const ql_grid *grid, uint32_t warp)
{
    return grid->first_tile + warp / (grid->members * grid->parts);
}

/* False if the thread has no site. */
QL_INLINE bool ql_thread_work(const ql_grid *grid, uint32_t warp, uint32_t lane, ql_work *work)
{
    const uint32_t position = ql_warp_tile(grid, warp) * QL_WARP + lane;
    if (position >= grid->end_site)
        return false;
    const uint32_t cell = grid->cells ? grid->cells[position / QL_LANES] : position / QL_LANES;
    work->site = work->ahead = cell * QL_LANES + position % QL_LANES;
    work->member = (int)(grid->member_list >> 4 * (warp % grid->members)) & 15;
    work->part = (int)(warp / grid->members % grid->parts);
    work->leads = false;
    return cell != QL_NO_CELL;
}

/* NULL if no sums are wanted, or the warp lies beyond the region. */
QL_INLINE double *ql_warp_sums(const ql_grid *grid, uint32_t warp)
{
    const size_t tile = ql_warp_tile(grid, warp);
    if (!grid->partials || tile * QL_WARP >= grid->end_site)
        return NULL;
    return grid->partials + ((size_t)(warp % grid->members) * grid->tiles + tile) * QL_MAX_SUMS;
}

#define QL_JOIN_SYMBOL(name, bits) ql_##name##_##bits
#define QL_EXPAND_SYMBOL(name, bits) QL_JOIN_SYMBOL(name, bits)
#define QL_GPU_SYMBOL(name) QL_EXPAND_SYMBOL(name, QL_STORAGE_BITS)

#ifdef __CUDACC__
template <typename Arguments, void Body(const Arguments *, ql_work, ql_sums *)>
QL_INLINE void ql_run_thread(const Arguments *arguments, const ql_grid *grid, int sum_count,
                             bool maximum)
{
    const uint32_t warp = blockIdx.x * (blockDim.x / QL_WARP) + threadIdx.x / QL_WARP;
    const uint32_t lane = threadIdx.x % QL_WARP;
    ql_work work;
    ql_sums sums = {};
    if (ql_thread_work(grid, warp, lane, &work))
        Body(arguments, work, &sums);
    double *totals = ql_warp_sums(grid, warp);
    if (!totals)
        return;
    QL_UNROLL
    for (int i = 0; i < QL_MAX_SUMS; i++) {
        double total = sums.value[i];
        for (int distance = QL_WARP / 2; distance > 0 && i < sum_count; distance /= 2)
            total = ql_combine(maximum, total, __shfl_down_sync(~0U, total, distance));
        if (lane == 0)
            totals[i] = total;
    }
}

#define QL_DEFINE_KERNEL(name, type, count, maximum)                                               \
    extern "C" __global__ void QL_GPU_SYMBOL(name)(const __grid_constant__ type arguments,         \
                                                   const __grid_constant__ ql_grid grid)           \
    {                                                                                              \
        ql_run_thread<type, name>(&arguments, &grid, count, maximum);                              \
    }                                                                                              \
    static_assert(sizeof(type) <= 4000, "too large for kernel parameters")
#else
#include QL_EMULATED_GPU
#endif

#endif

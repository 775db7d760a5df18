/* The GPU target: ql_real is a scalar and a thread has one site. A field is [tile][packet][32],
 * so a warp's loads coalesce. Include through target.h.
 *
 * With QL_EMULATED_GPU a C compiler builds the same code for a test driver, whose header of that
 * name supplies what cuda.h beside this one does. */
#ifndef QUARKLINE_KERNEL_TARGET_GPU_H
#define QUARKLINE_KERNEL_TARGET_GPU_H

#include <stddef.h>
#include <string.h>

#ifdef __CUDACC__
#define QL_INLINE static __device__ __forceinline__
#define QL_UNROLL _Pragma("unroll")
#define QL_ROLL _Pragma("unroll 1")
#elif defined(QL_EMULATED_UNROLLED)
#define QL_INLINE static inline __attribute__((always_inline))
#define QL_UNROLL _Pragma("GCC unroll 6")
#define QL_ROLL
#else
#define QL_INLINE static inline
#define QL_UNROLL
#define QL_ROLL
#endif

/* The looped variant takes directions two at a time, since two whole links fill their packets. */
#ifdef QL_LOOPED_VARIANT
#define QL_UNROLL_ON_GPU _Pragma("unroll 2")
#else
#define QL_UNROLL_ON_GPU QL_UNROLL
#endif
#define QL_RARELY(condition) ((condition) != 0)
#define QL_WIDTH 1
#ifndef QL_WHOLE_PACKETS
#define QL_WHOLE_PACKETS 0
#endif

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

#ifdef __CUDACC__
#include <quarkline/kernel/cuda.h>
#else
#include QL_EMULATED_GPU
#endif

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

QL_INLINE ql_real ql_from_double_bits(uint64_t a)
{
    double value;
    memcpy(&value, &a, sizeof value);
    return (ql_real)value;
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

/* ---- Addressing ---- */

/* A site's numbers lie in packets of 16 bytes if they fill them, and else of 8 or 4. Large sites
 * keep one number to a packet, since their kernels' indices are known only at run time. */
QL_INLINE unsigned ql_packet_bytes(ql_precision precision, int count)
{
    enum { MOST_NUMBERS = 40 };
    const unsigned number = 16 >> precision, site = count * number;
    return count > MOST_NUMBERS ? number : site % 16 == 0 ? 16 : site % 8 == 0 ? 8 : 4;
}

/* A pointer to numbers smaller than a packet has the packet's size in its two low bits. Where
 * counts and indices are constants all of this folds away, provided that it is done on integers and
 * with explicit masks: nvcc does not follow the alignment of pointers. */
/* NOLINTBEGIN(performance-no-int-to-ptr) */
QL_INLINE char *ql_locate(ql_precision precision, const void *field, int count, ql_site site)
{
    const size_t tile = (size_t)(site - site % QL_WARP) * count * (16 >> precision);
    if (precision == QL_DOUBLE)
        return (char *)field + (tile + site % QL_WARP * 16);
    const uintptr_t packet = ql_packet_bytes(precision, count);
    return (char *)((((uintptr_t)field + tile + site % QL_WARP * packet) & -packet) | packet / 8);
}

typedef struct {
    uintptr_t packet;
    unsigned packet_bytes, within;
} ql_spot;

QL_INLINE ql_spot ql_find_number(ql_precision precision, const char *at, int index)
{
    const int size = 4 << (uintptr_t)at % 4, low = size - 1;
    const int bytes = ((int)(uintptr_t)at & low & ~3) + index * (16 >> precision);
    const ql_spot spot = {((uintptr_t)at & ~(uintptr_t)low) + (ptrdiff_t)(bytes & ~low) * QL_WARP,
                          (unsigned)size, (unsigned)(bytes & low)};
    return spot;
}

QL_INLINE char *ql_skip(ql_precision precision, const char *at, int numbers)
{
    if (precision == QL_DOUBLE)
        return (char *)at + (ptrdiff_t)numbers * 16 * QL_WARP;
    const ql_spot spot = ql_find_number(precision, at, numbers);
    return (char *)(spot.packet | spot.within | (uintptr_t)at % 4);
}
/* NOLINTEND(performance-no-int-to-ptr) */

/* For QL_SINGLE and QL_HALF. */
QL_INLINE char *ql_address(ql_precision precision, const char *at, int index)
{
    const ql_spot spot = ql_find_number(precision, at, index);
    return ql_global(spot.packet, spot.packet_bytes) + spot.within;
}

QL_INLINE ql_word ql_word_of(ql_packet packet, unsigned within)
{
    return within == 0   ? (ql_word)packet
           : within == 4 ? (ql_word)(packet >> 32)
           : within == 8 ? (ql_word)(packet >> 64)
                         : (ql_word)(packet >> 96);
}

/* nvcc splits loads by their uses, and joins them again only between two branches. So a hop asks
 * for the whole packet each time, as one integer, which nvcc loads once. */
QL_INLINE bool ql_is_loaded_whole(ql_spot spot)
{
    return QL_WHOLE_PACKETS && spot.packet_bytes == 16;
}

QL_INLINE ql_packet ql_load_packet(ql_spot spot)
{
    return *(const ql_packet *)ql_global(spot.packet, 16);
}

QL_INLINE ql_word ql_load_word(const char *at, int index)
{
    const ql_spot spot = ql_find_number(QL_HALF, at, index);
    return ql_is_loaded_whole(spot) ? ql_word_of(ql_load_packet(spot), spot.within)
                                    : *(const ql_word *)ql_address(QL_HALF, at, index);
}

QL_INLINE void ql_store_word(char *at, int index, ql_word value, bool stream)
{
    (void)stream;
    *(ql_word *)ql_address(QL_HALF, at, index) = value;
}

QL_INLINE float ql_load_lane(const char *at, unsigned lane, int index)
{
    (void)lane;
    return ((const float *)ql_address(QL_SINGLE, at, index / 2))[index % 2];
}

QL_INLINE ql_complex ql_load_complex(ql_precision precision, const char *at, int index)
{
    if (precision == QL_DOUBLE) {
        const ql_packet packet = *(const ql_packet *)ql_pair_at(ql_skip(QL_DOUBLE, at, index));
        const ql_complex value = {ql_from_double_bits((uint64_t)packet),
                                  ql_from_double_bits((uint64_t)(packet >> 64))};
        return value;
    }
    const ql_spot spot = ql_find_number(QL_SINGLE, at, index);
    if (ql_is_loaded_whole(spot)) {
        const ql_packet packet = ql_load_packet(spot);
        const ql_complex value = {ql_from_float_bits(ql_word_of(packet, spot.within)),
                                  ql_from_float_bits(ql_word_of(packet, spot.within + 4))};
        return value;
    }
    const ql_float_pair pair = *(const ql_float_pair *)ql_address(QL_SINGLE, at, index);
    const ql_complex value = {pair.x, pair.y};
    return value;
}

QL_INLINE void ql_store_complex(ql_precision precision, char *at, int index, ql_complex value,
                                bool stream)
{
    (void)stream;
    if (precision == QL_DOUBLE) {
        const ql_double_pair pair = {value.re, value.im};
        *ql_pair_at(ql_skip(QL_DOUBLE, at, index)) = pair;
    } else {
        const ql_float_pair pair = {(float)value.re, (float)value.im};
        *(ql_float_pair *)ql_address(QL_SINGLE, at, index) = pair;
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
    const ql_room name = {ql_room_start(workspace, numbers, site), QL_WARP}

QL_INLINE ql_complex *ql_room_start(void *workspace, int numbers, ql_site site)
{
    return (ql_complex *)workspace + ((size_t)(site - site % QL_WARP) * numbers + site % QL_WARP);
}

#include <quarkline/kernel/warp.h>

#endif

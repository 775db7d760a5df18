/* CPU targets: ql_real is a compiler vector no wider than the hardware's, over all or part of a
 * cell. A field is [block][number][lane], where a block is a cell, or in double precision
 * QL_WIDTH sites. Include through target.h. */
#ifndef QUARKLINE_KERNEL_TARGET_CPU_H
#define QUARKLINE_KERNEL_TARGET_CPU_H

#ifdef __SSE2__
#include <immintrin.h>
#endif

#define QL_INLINE static inline __attribute__((always_inline))
#define QL_UNROLL _Pragma("GCC unroll 16")
#define QL_ROLL _Pragma("GCC unroll 1")
#define QL_UNROLL_ON_GPU QL_ROLL
#define QL_RARELY(condition) __builtin_expect((condition) != 0, 0)

/* QL_VECTOR_BITS and QL_CPU_TARGET come from the build's table of targets. */
#if QL_STORAGE_BITS == 64
#define QL_WIDTH (QL_VECTOR_BITS / 64)
#define QL_PACKED_SUFFIX "pd"
#else
#define QL_WIDTH (QL_VECTOR_BITS == 128 ? 4 : 8)
#define QL_PACKED_SUFFIX "ps"
#endif

#define QL_VECTOR_OF(type) type __attribute__((vector_size(QL_WIDTH * sizeof(type)), may_alias))
typedef QL_VECTOR_OF(ql_scalar) ql_real;
typedef QL_VECTOR_OF(float) ql_floats;
typedef QL_VECTOR_OF(double) ql_doubles;
typedef QL_VECTOR_OF(uint32_t) ql_word;
typedef QL_VECTOR_OF(int32_t) ql_signed_word;
#if QL_STORAGE_BITS == 64
typedef QL_VECTOR_OF(int64_t) ql_condition;
#else
typedef ql_signed_word ql_condition;
#endif

typedef struct {
    ql_real re, im;
} ql_complex;

typedef struct {
    ql_real value[QL_MAX_SUMS];
} ql_sums;

enum { QL_CELLS_AHEAD = 2 };

typedef struct {
    ql_site site;  /* the first of QL_WIDTH */
    ql_site ahead; /* the first of a cell that comes soon */
    int member;
    bool leads; /* the first member, which fetches links for all */
} ql_work;

#define QL_FIRST_PART(work) 0

/* Lane `lane` of a ql_real, to read or assign. */
#define QL_LANE(vector, lane) (vector)[lane]

QL_INLINE ql_real ql_splat(double value)
{
    return (ql_scalar)value - (ql_real){0};
}

QL_INLINE ql_real ql_select(ql_condition condition, ql_real yes, ql_real no)
{
    return (ql_real)((condition & (ql_condition)yes) | (~condition & (ql_condition)no));
}

/* True in the lanes whose bit is set. */
QL_INLINE ql_condition ql_lanes_in(unsigned bits)
{
    ql_condition own_bit = {0};
    QL_UNROLL
    for (int lane = 0; lane < QL_WIDTH; lane++)
        own_bit[lane] = 1 << lane;
    return (own_bit & (int)bits) != 0;
}

QL_INLINE bool ql_any(ql_condition condition)
{
    bool any = false;
    for (int lane = 0; lane < QL_WIDTH; lane++)
        any |= condition[lane] != 0;
    return any;
}

QL_INLINE ql_real ql_abs(ql_real a)
{
    return (ql_real)((ql_condition)a & ~(ql_condition)ql_splat(-0.0));
}

QL_INLINE ql_real ql_max(ql_real a, ql_real b)
{
#if QL_VECTOR_BITS > 128 && QL_STORAGE_BITS < 64
    return _mm256_max_ps(a, b);
#else
    return ql_select(a > b, a, b);
#endif
}

QL_INLINE ql_real ql_sqrt(ql_real a)
{
    for (int lane = 0; lane < QL_WIDTH; lane++)
        a[lane] = (ql_scalar)sqrt(a[lane]);
    return a;
}

/* Lane l of the result is lane lanes[l] of a. */
QL_INLINE ql_real ql_shuffle(ql_real a, ql_condition lanes)
{
#if QL_VECTOR_BITS == 512 && QL_STORAGE_BITS == 64
    return _mm512_permutexvar_pd((__m512i)lanes, a);
#elif QL_VECTOR_BITS > 128
#if QL_STORAGE_BITS == 64
    lanes = lanes << 1 | lanes << 33 | 1L << 32; /* each double moves as two words */
#endif
    return (ql_real)_mm256_permutevar8x32_ps((__m256)a, (__m256i)lanes);
#else
    ql_real result = a;
    QL_UNROLLED (lane, QL_WIDTH)
        result[lane] = a[lanes[lane]];
    return result;
#endif
}

/* Lane l of the result is lane l ^ mask of a. */
QL_INLINE ql_real ql_permute(ql_real a, unsigned mask)
{
#if QL_VECTOR_BITS > 128
    ql_condition own = {0};
    QL_UNROLLED (lane, QL_WIDTH)
        own[lane] = lane;
    return ql_shuffle(a, own ^ (int)mask);
#elif QL_WIDTH == 2
    return mask ? (ql_real){a[1], a[0]} : a;
#else
    a = ql_select(ql_lanes_in(-(mask & 1)), (ql_real){a[1], a[0], a[3], a[2]}, a);
    return ql_select(ql_lanes_in(-(mask >> 1)), (ql_real){a[2], a[3], a[0], a[1]}, a);
#endif
}

/* The same from memory. Zen 3 takes three cycles to shuffle across the halves of a register, so
 * with AVX2 they are loaded in the order wanted. */
QL_INLINE ql_real ql_load_permuted(const char *at, unsigned mask)
{
#if QL_VECTOR_BITS == 256
    const unsigned floats = mask * (QL_LANES / QL_WIDTH), low = floats & 4;
    const __m256 halves =
        _mm256_loadu2_m128((const float *)at + (low ^ 4), (const float *)at + low);
    return (ql_real)_mm256_permutevar_ps(halves,
                                         (__m256i)((__v8su){0, 1, 2, 3, 0, 1, 2, 3} ^ floats));
#else
    return ql_permute(*(const ql_real *)at, mask);
#endif
}

/* Truncates; a word counts as signed. */
QL_INLINE ql_word ql_to_word(ql_real a)
{
    return (ql_word) __builtin_convertvector(a, ql_signed_word);
}

QL_INLINE ql_real ql_from_word(ql_word a)
{
    return __builtin_convertvector((ql_signed_word)a, ql_real);
}

QL_INLINE ql_word ql_to_float_bits(ql_real a)
{
    return (ql_word) __builtin_convertvector(a, ql_floats);
}

QL_INLINE ql_real ql_from_float_bits(ql_word a)
{
    return __builtin_convertvector((ql_floats)a, ql_real);
}

/* Hides where a pointer came from. The compiler then addresses from it by constant offsets, and
 * loads through it afresh where it would have kept, and spilled, what it loaded before. */
QL_INLINE char *ql_opaque(const void *pointer)
{
    __asm__ volatile("" : "+r"(pointer));
    return (char *)pointer;
}

/* Hides a number. GCC takes a loop of two turns apart, whatever a pragma says, unless it cannot
 * count them. */
QL_INLINE int ql_unknown(int number)
{
    __asm__("" : "+r"(number));
    return number;
}

/* Makes the compiler have `a` in a register at this point. Left alone, it loads a number again
 * for each use, and reorders multiply-adds until each waits for the one before. */
QL_INLINE ql_real ql_pin(ql_real a)
{
#if defined(__SSE2__)
    __asm__ volatile("" : "+v"(a));
#elif defined(__aarch64__)
    __asm__ volatile("" : "+w"(a));
#endif
    return a;
}

/* acc + a b, or acc - a b, in acc's own register. GCC would rather overwrite a, and then pays with
 * a move for every third instruction. */
QL_INLINE ql_real ql_multiply_add(ql_real acc, bool subtract, ql_real a, ql_real b)
{
#ifdef __FMA__
#define QL_PACKED(name) name QL_PACKED_SUFFIX " %2, %1, %0"
    if (subtract)
        __asm__ volatile(QL_PACKED("vfnmadd231") : "+v"(acc) : "v"(a), "v"(b));
    else
        __asm__ volatile(QL_PACKED("vfmadd231") : "+v"(acc) : "v"(a), "v"(b));
    return acc;
#else
    return subtract ? acc - a * b : acc + a * b;
#endif
}

/* The data of `site`, in a field of `count` complex numbers a site, or words if QL_HALF. */
QL_INLINE char *ql_locate(ql_precision precision, const void *field, int count, ql_site site)
{
    const size_t lane = precision == QL_DOUBLE || QL_WIDTH == QL_LANES ? 0 : site % QL_LANES;
    return ql_opaque((const char *)field + (site - lane) * (count * (16 >> precision)) +
                     lane * sizeof(float));
}

QL_INLINE char *ql_skip(ql_precision precision, const char *at, int numbers)
{
    return ql_opaque(at + (size_t)numbers * (16 >> precision) *
                              (precision == QL_DOUBLE ? QL_WIDTH : QL_LANES));
}

QL_INLINE ql_word ql_load_word(const char *at, int index)
{
    return *(const ql_word *)(at + sizeof(uint32_t) * QL_LANES * index);
}

/* The word << 16, by a load that starts two bytes early: a shift would take a multiplier's turn.
 * Not for messages: only the CPU's allocator leaves room before a field. */
QL_INLINE ql_word ql_load_shifted(const char *at, int index)
{
    typedef ql_word unaligned __attribute__((aligned(2)));
    return *(const unaligned *)(at - 2 + sizeof(uint32_t) * QL_LANES * index) & 0xffff0000U;
}

/* `stream` bypasses the cache, where whole cells are written at once. */
QL_INLINE void ql_store_word(char *at, int index, ql_word value, bool stream)
{
    at += sizeof(uint32_t) * QL_LANES * index;
#if QL_WIDTH == 8
    if (stream) {
        _mm256_stream_si256((__m256i *)at, (__m256i)value);
        return;
    }
#endif
    (void)stream;
    *(ql_word *)at = value;
}

QL_INLINE ql_real ql_load_real(ql_precision precision, const char *at, int index)
{
    if (precision != QL_DOUBLE)
        return __builtin_convertvector(*(const ql_floats *)(at + sizeof(float) * QL_LANES * index),
                                       ql_real);
    return __builtin_convertvector(((const ql_doubles *)at)[index], ql_real);
}

QL_INLINE void ql_store_real(ql_precision precision, char *at, int index, ql_real value,
                             bool stream)
{
    if (precision != QL_DOUBLE)
        ql_store_word(at, index, ql_to_float_bits(value), stream);
#if QL_STORAGE_BITS == 64 && QL_VECTOR_BITS == 512
    else if (stream)
        _mm512_stream_pd((double *)at + (size_t)index * QL_WIDTH, value);
#elif QL_STORAGE_BITS == 64 && QL_VECTOR_BITS == 256
    else if (stream)
        _mm256_stream_pd((double *)at + (size_t)index * QL_WIDTH, value);
#endif
    else
        ((ql_doubles *)at)[index] = __builtin_convertvector(value, ql_doubles);
}

/* One site's part of a single-precision number: its real part if `index` is even. */
QL_INLINE float ql_load_lane(const char *at, unsigned lane, int index)
{
    return ((const float *)at)[(size_t)index * QL_LANES + lane];
}

/* For QL_DOUBLE and QL_SINGLE. */
QL_INLINE ql_complex ql_load_complex(ql_precision precision, const char *at, int index)
{
    return (ql_complex){ql_load_real(precision, at, 2 * index),
                        ql_load_real(precision, at, 2 * index + 1)};
}

QL_INLINE void ql_store_complex(ql_precision precision, char *at, int index, ql_complex value,
                                bool stream)
{
    ql_store_real(precision, at, 2 * index, value.re, stream);
    ql_store_real(precision, at, 2 * index + 1, value.im, stream);
}

/* Starts fetching this visit's share of a cell's data. */
QL_INLINE void ql_prefetch(ql_work work, const char *cell, int site_bytes)
{
    enum { LINE = 64 };
    const char *share =
        cell + (size_t)(QL_WIDTH == QL_LANES ? 0 : work.site % QL_LANES) * site_bytes;
    QL_UNROLL
    for (int offset = 0; offset < site_bytes * QL_WIDTH; offset += LINE)
        __builtin_prefetch(share + offset, 0, 3);
}

#define QL_ROOM(name, numbers, workspace, site)                                                    \
    ql_complex name##_space[numbers];                                                              \
    const ql_room name = {name##_space, 1}

/* ---- The loop over sites ---- */

/* Point sources make subnormal floats, which some CPUs take a hundred times longer over. */
QL_INLINE unsigned ql_begin_chunk(void)
{
#if defined(__SSE2__) && QL_STORAGE_BITS < 64
    const unsigned control = _mm_getcsr();
    _mm_setcsr(control | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON);
    return control;
#else
    return 0;
#endif
}

QL_INLINE void ql_end_chunk(unsigned control)
{
#if defined(__SSE2__) && QL_STORAGE_BITS < 64
    _mm_setcsr(control);
#endif
#ifdef __SSE2__
    _mm_sfence();
#endif
    (void)control;
}

/* Each lane keeps its own total in double until the chunk ends. */
QL_INLINE void ql_accumulate(ql_doubles *total, ql_real term, bool maximum)
{
    if (!maximum)
        *total += __builtin_convertvector(term, ql_doubles);
    for (int lane = 0; maximum && lane < QL_WIDTH; lane++)
        (*total)[lane] = fmax((*total)[lane], term[lane]);
}

QL_INLINE double ql_total_of_lanes(const ql_doubles *lanes, bool maximum)
{
    double total = 0;
    QL_UNROLL
    for (int lane = 0; lane < QL_WIDTH; lane++)
        total = maximum ? fmax(total, (*lanes)[lane]) : total + (*lanes)[lane];
    return total;
}

QL_INLINE uint32_t ql_region_cell(const ql_region *region, uint32_t entry)
{
    return entry >= region->count ? QL_NO_CELL : region->cells ? region->cells[entry] : entry;
}

typedef void ql_kernel_body(const void *arguments, ql_work work, ql_sums *sums);

/* Members take turns on each cell, so that all but the first find its links in cache. */
QL_INLINE void ql_run_chunk(ql_kernel_body *body, const void *arguments, ql_chunk chunk,
                            int sum_count, bool maximum)
{
    ql_doubles totals[QL_MAX_BATCH][QL_MAX_SUMS];
    for (uint32_t rest = chunk.members; rest; rest &= rest - 1)
        QL_UNROLLED (i, sum_count)
            *(ql_doubles *)ql_opaque(&totals[__builtin_ctz(rest)][i]) = (ql_doubles){0};
    const unsigned control = ql_begin_chunk();
    for (uint32_t entry = chunk.region.first; entry < chunk.region.end; entry++) {
        const uint32_t cell = ql_region_cell(&chunk.region, entry);
        const uint32_t later = ql_region_cell(&chunk.region, entry + QL_CELLS_AHEAD);
        const uint32_t ahead = later != QL_NO_CELL ? later : cell;
        if (cell == QL_NO_CELL)
            continue;
        for (uint32_t rest = chunk.members; rest; rest &= rest - 1) {
            const int member = __builtin_ctz(rest);
            QL_ROLL
            for (uint32_t lane = 0;
                 lane < (uint32_t)(QL_WIDTH < QL_LANES ? ql_unknown(QL_LANES) : QL_LANES);
                 lane += QL_WIDTH) {
                const ql_work work = {cell * QL_LANES + lane, ahead * QL_LANES, member,
                                      rest == chunk.members};
                ql_sums sums;
                QL_UNROLLED (i, QL_MAX_SUMS)
                    sums.value[i] = ql_splat(0);
                body(arguments, work, &sums);
                QL_UNROLLED (i, sum_count)
                    if (chunk.sums)
                        ql_accumulate(&totals[member][i], sums.value[i], maximum);
            }
        }
    }
    ql_end_chunk(control);
    for (uint32_t rest = chunk.sums ? chunk.members : 0; rest; rest &= rest - 1)
        QL_UNROLLED (i, QL_MAX_SUMS)
            chunk.sums[__builtin_ctz(rest)][i] =
                i < sum_count ? ql_total_of_lanes(&totals[__builtin_ctz(rest)][i], maximum) : 0;
}

#define QL_DEFINE_KERNEL(name, type, count, maximum)                                               \
    QL_INLINE void name##_body(const void *arguments, ql_work work, ql_sums *sums)                 \
    {                                                                                              \
        name((const type *)arguments, work, sums);                                                 \
    }                                                                                              \
    static void name##_chunk(const void *restrict arguments, const ql_chunk *chunk)                \
    {                                                                                              \
        ql_run_chunk(name##_body, arguments, *chunk, count, maximum);                              \
    }                                                                                              \
    QL_KERNEL_TABLE_ENTRY name##_entry = {QL_CPU_TARGET, QL_STORED, #name, name##_chunk, NULL}

#endif

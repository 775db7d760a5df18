/* Numbers in files, which may be unaligned and in either byte order. */
#ifndef QL_FORMATS_BYTE_ORDER_H
#define QL_FORMATS_BYTE_ORDER_H

#include <byteswap.h>
#include <quarkline/quarkline.h>
#include <string.h>

enum {
    SWAP_BIG_ENDIAN = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
    SWAP_LITTLE_ENDIAN = !SWAP_BIG_ENDIAN
};

/* For loops over all of a file's words: the baseline x86-64 cannot swap a vector's bytes. */
#if defined(__x86_64__) && !defined(__clang__)
#define VECTORISED __attribute__((target_clones("avx2", "default")))
#else
#define VECTORISED
#endif

static inline size_t real_bytes(ql_precision precision)
{
    return precision == QL_DOUBLE ? sizeof(double) : sizeof(float);
}

static inline uint32_t load_32(const char *at, bool swapped)
{
    uint32_t word;
    memcpy(&word, at, sizeof word);
    return swapped ? bswap_32(word) : word;
}

static inline uint64_t load_64(const char *at, bool swapped)
{
    uint64_t word;
    memcpy(&word, at, sizeof word);
    return swapped ? bswap_64(word) : word;
}

static inline float load_float(const char *at, bool swapped)
{
    const uint32_t word = load_32(at, swapped);
    float value;
    memcpy(&value, &word, sizeof value);
    return value;
}

static inline double load_double(const char *at, bool swapped)
{
    const uint64_t word = load_64(at, swapped);
    double value;
    memcpy(&value, &word, sizeof value);
    return value;
}

static inline uint32_t rotate_left(uint32_t word, unsigned bits)
{
    return word << bits | word >> (-bits % 32);
}

/* `to` is aligned, and may be `from`. */
void copy_reals(void *to, const char *from, size_t count, ql_precision precision, bool swapped);

#endif

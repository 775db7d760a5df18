/* Fermion vectors in memory. A site's complex numbers are grouped in triples; in 16-bit storage a
 * triple is three words and its own scale, so any shape can be processed one triple at a time. */
#ifndef QUARKLINE_KERNEL_VECTORS_H
#define QUARKLINE_KERNEL_VECTORS_H

#include <quarkline/kernel/algebra.h>

typedef struct {
    ql_complex c[3];
} ql_triple;

/* A word holds im in its low half. The whole word, read as an integer, is re: the low bits are
 * noise that packing allows for, which saves an instruction on every load. `to_word` takes the
 * largest value to QL_WORD_RANGE. */
QL_INLINE ql_word ql_pack(ql_complex a, ql_real to_word)
{
    const ql_word low = (ql_to_word(a.im * to_word) + 0x8000U) >> 16;
    return ((ql_to_word(a.re * to_word) - low + 0x8000U) & 0xffff0000U) | low;
}

QL_INLINE ql_complex ql_unpack(ql_word word)
{
    return ql_make(ql_from_word(word), ql_from_word(word << 16));
}

enum { QL_LINE_BYTES = 64 };

/* A hint for a CPU, which may be given any address. */
QL_INLINE void ql_prefetch_line(const char *at)
{
#if QL_WIDTH > 1
    __builtin_prefetch(at);
#endif
    (void)at;
}

/* `bytes` is a constant. */
QL_INLINE void ql_prefetch_bytes(const char *at, int bytes)
{
    QL_UNROLLED (line, (bytes + QL_LINE_BYTES - 1) / QL_LINE_BYTES)
        ql_prefetch_line(at + (size_t)line * QL_LINE_BYTES);
}

/* Also takes the line from other cores, which read it in the last hop. A store would wait for that.
 * CPUs with AVX2 but without this instruction ignore it. */
QL_INLINE void ql_prefetch_line_to_write(const char *at)
{
#if QL_VECTOR_BITS > 128
    __asm__ volatile("prefetchw %0" : : "m"(*at));
#elif QL_WIDTH > 1
    __builtin_prefetch(at, 1);
#endif
    (void)at;
}

/* The data of `site`, in a field of `triples` a site. */
QL_INLINE char *ql_locate_vector(ql_precision precision, const void *field, int triples,
                                 ql_site site)
{
    return ql_locate(precision, field, (precision == QL_HALF ? 4 : 3) * triples, site);
}

QL_INLINE ql_complex ql_load_from_triple(ql_precision precision, const char *at, int index, int i)
{
    if (precision != QL_HALF)
        return ql_load_complex(precision, at, 3 * index + i);
    return ql_scale(ql_from_float_bits(ql_load_word(at, 4 * index + 3)),
                    ql_unpack(ql_load_word(at, 4 * index + i)));
}

/* A site's numbers are counted as spin * colours + colour. */
QL_INLINE ql_complex ql_load_number(ql_precision precision, const char *at, int number)
{
    return precision == QL_HALF
               ? ql_load_from_triple(precision, at, (int)(number / 3U), (int)(number % 3U))
               : ql_load_complex(precision, at, number);
}

QL_INLINE ql_triple ql_load_triple(ql_precision precision, const char *at, int index)
{
    ql_triple v;
    QL_UNROLLED (i, 3)
        v.c[i] = ql_load_from_triple(precision, at, index, i);
    return v;
}

QL_INLINE ql_real ql_triple_max(ql_real acc, ql_triple v)
{
    QL_UNROLLED (i, 3)
        acc = ql_max_part(acc, v.c[i]);
    return acc;
}

QL_INLINE void ql_store_triple(ql_precision precision, char *at, int index, ql_triple v,
                               bool stream)
{
    if (precision == QL_HALF) {
        /* The floor keeps the scale and its inverse normal floats. */
        const ql_real scale = ql_triple_max(ql_splat(1e-28), v) * ql_splat(1 / QL_WORD_RANGE);
        const ql_real to_word = ql_splat(1) / scale;
        QL_UNROLLED (i, 3)
            ql_store_word(at, 4 * index + i, ql_pack(v.c[i], to_word), stream);
        ql_store_word(at, 4 * index + 3, ql_to_float_bits(scale), stream);
    } else {
        QL_UNROLLED (i, 3)
            ql_store_complex(precision, at, 3 * index + i, v.c[i], stream);
    }
}

QL_INLINE ql_colour_vector ql_load_colours(const char *at, int spin)
{
    ql_colour_vector v;
    QL_UNROLLED (i, QL_COLOURS)
        v.c[i] = ql_load_number(QL_STORED, at, spin * QL_COLOURS + i);
    return v;
}

QL_INLINE ql_triple ql_triple_scale(ql_real a, ql_triple v)
{
    QL_UNROLLED (i, 3)
        v.c[i] = ql_scale(a, v.c[i]);
    return v;
}

QL_INLINE ql_triple ql_triple_add_scaled(ql_triple acc, ql_real a, ql_triple v)
{
    QL_UNROLLED (i, 3)
        acc.c[i] = ql_add_scaled(acc.c[i], a, v.c[i]);
    return acc;
}

QL_INLINE ql_triple ql_triple_add_mul(ql_triple acc, ql_complex a, ql_triple v)
{
    QL_UNROLLED (i, 3)
        acc.c[i] = ql_add_mul(acc.c[i], a, v.c[i]);
    return acc;
}

QL_INLINE ql_real ql_triple_norm2(ql_triple v)
{
    ql_real sum = ql_splat(0);
    QL_UNROLLED (i, 3)
        sum = ql_add_norm2(sum, v.c[i]);
    return sum;
}

/* Adds <a, b> to sums 1 and 2. */
QL_INLINE void ql_sum_dot(ql_sums *sums, ql_triple a, ql_triple b)
{
    ql_complex dot = ql_mul(ql_conj(a.c[0]), b.c[0]);
    QL_UNROLLED (i, 2)
        dot = ql_add_mul(dot, ql_conj(a.c[i + 1]), b.c[i + 1]);
    sums->value[1] += dot.re;
    sums->value[2] += dot.im;
}

#endif

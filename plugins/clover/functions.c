/* Functions of the blocks, in double precision. */
#include "plugins/clover/matrices.h"

#include <float.h>

QL_INLINE ql_real size2(ql_complex a)
{
    return ql_add_norm2(ql_splat(0), a);
}

QL_INLINE ql_real norm2(ql_room a, int n)
{
    ql_real sum = ql_splat(0);
    for (int k = 0; k < n * n; k++)
        sum = ql_add_norm2(sum, *ql_in_room(a, k));
    return sum;
}

/* exp(x), by a series for x / 2^k that is squared k times. For a norm below 1/2, the terms left out
 * are under 2^-55. Overwrites x and uses `spare`; returns the room that has the result. */
QL_INLINE ql_room exponentiate(ql_room x, double factor, ql_room result, ql_room spare, int n)
{
    enum { ORDER = 14, MOST_SQUARINGS = 64 };
    const ql_real size = norm2(x, n);
    int squarings = 0;
    for (; squarings < MOST_SQUARINGS && ql_any(size * ql_splat(factor * factor) > ql_splat(0.25));
         squarings++)
        factor /= 2;
    set_identity(result, n);
    for (int term = ORDER; term > -squarings; term--) {
        multiply(spare, term > 0 ? x : result, result, n);
        exchange_rooms(&result, &spare);
        for (int k = 0; k < n * n && term > 0; k++)
            *ql_in_room(result, k) = ql_scale(ql_splat(factor / term), *ql_in_room(result, k));
        for (int i = 0; i < n && term > 0; i++)
            ql_in_room(result, i * n + i)->re += ql_splat(1);
    }
    return result;
}

/* out = f0 exp(f1 out) */
QL_INLINE void clover_exponential(const clover_arguments *a, ql_work work, ql_sums *sums)
{
    (void)sums;
    const int n = 2 * a->colours;
    QL_ROOM(x, CLOVER_ROOM_NUMBERS(a->colours), a->workspace, work.site);
    for (int chirality = 0; chirality < 2; chirality++) {
        char *block = locate_block(a, &a->out[0], QL_DOUBLE, work, chirality);
        load_block(x, block, n);
        store_block(
            block, ql_make(ql_splat(a->factor[0]), ql_splat(0)),
            exponentiate(x, a->factor[1], ql_room_from(x, n * n), ql_room_from(x, 2 * n * n), n),
            n);
    }
}
QL_KERNEL(clover_exponential, clover_arguments, 0);

/* `m` is two matrices, one after the other. */
QL_INLINE void exchange_rows(ql_room m, int n, int i, int k, ql_condition where)
{
    for (int j = 0; j < 2 * n; j++) {
        const int column = j < n ? j : n * n + j - n;
        ql_complex *first = ql_in_room(m, i * n + column), *second = ql_in_room(m, k * n + column);
        const ql_complex a = *first, b = *second;
        *first = ql_make(ql_select(where, b.re, a.re), ql_select(where, b.im, a.im));
        *second = ql_make(ql_select(where, a.re, b.re), ql_select(where, a.im, b.im));
    }
}

/* Row i -= factor (row k), in both matrices. The first is not read again left of column k + 1. */
QL_INLINE void subtract_row(ql_room m, int n, int i, ql_complex factor, int k)
{
    for (int second = 0; second < 2; second++)
        for (int j = second ? 0 : k + 1; j < n; j++) {
            ql_complex *entry = ql_in_room(m, (second * n + i) * n + j);
            *entry = ql_sub_mul(*entry, factor, *ql_in_room(m, (second * n + k) * n + j));
        }
}

/* Leaves the first matrix's inverse in the second, or NaNs if it is singular, and D on the first
 * one's diagonal. For a Hermitian block the steps are those of L D L^+. That is unstable where the
 * block is indefinite, so a row whose pivot is too small gives way to a later one. */
QL_INLINE void invert(ql_room m, int n, ql_real scale2)
{
    const ql_room inverse = ql_room_from(m, n * n);
    const ql_real least2 = scale2 * ql_splat(n * DBL_EPSILON * DBL_EPSILON);
    set_identity(inverse, n);
    for (int pass = 0; pass < 2 * n; pass++) {
        const int k = pass % n;
        for (int i = k + 1; i < n && pass < n; i++) {
            const ql_condition better =
                size2(*ql_in_room(m, i * n + k)) > ql_splat(4) * size2(*ql_in_room(m, k * n + k));
            if (ql_any(better))
                exchange_rows(m, n, i, k, better);
        }
        const ql_complex pivot = *ql_in_room(m, k * n + k);
        const ql_complex reciprocal =
            ql_scale(ql_select(size2(pivot) > least2, ql_splat(1) / size2(pivot), ql_splat(NAN)),
                     ql_conj(pivot));
        for (int i = 0; i < n; i++)
            if (pass >= n)
                *ql_in_room(inverse, k * n + i) =
                    ql_mul(reciprocal, *ql_in_room(inverse, k * n + i));
            else if (i != k)
                subtract_row(m, n, i, ql_mul(*ql_in_room(m, i * n + k), reciprocal), k);
    }
}

/* (in + f0 +- i f1)^-1 = out[0] + i out[1]. Without out[1] the twist f1 is zero. Without any
 * output, the sum is that of log |det|, which is NaN for a singular block. */
QL_INLINE void clover_inverse(const clover_arguments *a, ql_work work, ql_sums *sums)
{
    const int n = 2 * a->colours;
    QL_ROOM(m, CLOVER_ROOM_NUMBERS(a->colours), a->workspace, work.site);
    const ql_room inverse = ql_room_from(m, n * n);
    for (int chirality = 0; chirality < 2; chirality++) {
        const ql_number shift = {a->factor[0], chirality ? -a->factor[1] : a->factor[1]};
        load_block(m, locate_block(a, &a->in, QL_DOUBLE, work, chirality), n);
        const ql_real scale2 = norm2(m, n) + ql_splat(n) * size2(ql_constant(shift));
        for (int i = 0; i < n; i++)
            *ql_in_room(m, i * n + i) = ql_add(*ql_in_room(m, i * n + i), ql_constant(shift));
        invert(m, n, scale2);
        for (int part = 0; part < 2 && a->out[part].on[0]; part++)
            store_block(locate_block(a, &a->out[part], QL_DOUBLE, work, chirality),
                        ql_make(ql_splat(1 - part), ql_splat(-part)), inverse, n);
        for (int i = 0; i < n && !a->out[0].on[0]; i++) {
            const ql_real pivot2 =
                size2(*ql_in_room(m, i * n + i)) + ql_splat(0) * ql_in_room(inverse, i * n)->re;
            for (int lane = 0; lane < QL_WIDTH; lane++)
                QL_LANE(sums->value[0], lane) += log(QL_LANE(pivot2, lane)) / 2;
        }
    }
}
QL_KERNEL(clover_inverse, clover_arguments, 1);

/* f0 less the lowest index in the lattice of a site whose blocks are not finite, or 0. */
QL_INLINE void clover_first_bad_site(const clover_arguments *a, ql_work work, ql_sums *sums)
{
    const char *blocks = locate_block(a, &a->in, QL_DOUBLE, work, 0);
    ql_complex zero = ql_zero();
    for (int k = 0; k < 4 * a->colours * a->colours; k++)
        zero = ql_add_scaled(zero, ql_splat(0), ql_load_complex(QL_DOUBLE, blocks, k));
    const ql_real mark = zero.re + zero.im;
    for (int lane = 0; lane < QL_WIDTH; lane++)
        if (QL_LANE(mark, lane) != 0)
            QL_LANE(sums->value[0], lane) =
                a->factor[0] - (double)ql_global_index(&a->lattice, work.member, work.site + lane);
}
QL_MAX_KERNEL(clover_first_bad_site, clover_arguments, 1);

/* out = f0 in, in the output's precision. */
QL_INLINE void clover_copy(const clover_arguments *a, ql_work work, ql_sums *sums)
{
    (void)sums;
    const int numbers = BLOCK_NUMBERS(2 * a->colours);
    for (int chirality = 0; chirality < 2; chirality++) {
        const char *from = locate_block(a, &a->in, QL_DOUBLE, work, chirality);
        char *to = locate_block(a, &a->out[0], a->precision, work, chirality);
        ql_real largest = ql_splat(1e-28);
        for (int k = 0; k < numbers && a->precision == QL_HALF; k++)
            largest = ql_max_part(largest, ql_load_complex(QL_DOUBLE, from, k));
        const ql_real unit = largest * ql_splat(1 / QL_WORD_RANGE), to_word = ql_splat(1) / unit;
        for (int k = 0; k < numbers; k++)
            ql_store_entry(a->precision, to, k,
                           ql_scale(ql_splat(a->factor[0]), ql_load_complex(QL_DOUBLE, from, k)),
                           to_word);
        if (a->precision == QL_HALF)
            ql_store_word(to, (2 - chirality) * numbers + chirality, ql_to_float_bits(unit), false);
    }
}
QL_KERNEL(clover_copy, clover_arguments, 0);

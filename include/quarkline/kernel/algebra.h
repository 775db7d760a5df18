/* Complex numbers, colour vectors and colour matrices, in the common subset of C and CUDA. */
#ifndef QUARKLINE_KERNEL_ALGEBRA_H
#define QUARKLINE_KERNEL_ALGEBRA_H

#include <quarkline/kernel/target.h>

typedef struct {
    ql_complex c[QL_COLOURS];
} ql_colour_vector;

typedef struct {
    ql_complex e[QL_COLOURS][QL_COLOURS];
} ql_matrix;

QL_INLINE int ql_least(int a, int b)
{
    return a < b ? a : b;
}

QL_INLINE ql_complex ql_make(ql_real re, ql_real im)
{
    const ql_complex z = {re, im};
    return z;
}

QL_INLINE ql_complex ql_constant(ql_number a)
{
    return ql_make(ql_splat(a.re), ql_splat(a.im));
}

QL_INLINE ql_complex ql_zero(void)
{
    return ql_make(ql_splat(0), ql_splat(0));
}

QL_INLINE ql_complex ql_conj(ql_complex a)
{
    return ql_make(a.re, -a.im);
}

QL_INLINE ql_complex ql_add(ql_complex a, ql_complex b)
{
    return ql_make(a.re + b.re, a.im + b.im);
}

QL_INLINE ql_complex ql_sub(ql_complex a, ql_complex b)
{
    return ql_make(a.re - b.re, a.im - b.im);
}

/* i^power a. Where the result is added, the compiler folds in its signs. */
QL_INLINE ql_complex ql_rotate(int power, ql_complex a)
{
    if (power % 2 == 0)
        return power % 4 == 0 ? a : ql_make(-a.re, -a.im);
    return power % 4 == 1 ? ql_make(-a.im, a.re) : ql_make(a.im, -a.re);
}

QL_INLINE ql_complex ql_add_rotated(ql_complex a, int power, ql_complex b)
{
    return ql_add(a, ql_rotate(power, b));
}

QL_INLINE ql_complex ql_scale(ql_real a, ql_complex b)
{
    return ql_make(a * b.re, a * b.im);
}

QL_INLINE ql_complex ql_add_scaled(ql_complex acc, ql_real a, ql_complex b)
{
    return ql_make(acc.re + a * b.re, acc.im + a * b.im);
}

QL_INLINE ql_complex ql_mul(ql_complex a, ql_complex b)
{
    return ql_make(a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re);
}

QL_INLINE ql_complex ql_add_mul(ql_complex acc, ql_complex a, ql_complex b)
{
    return ql_make(acc.re + a.re * b.re - a.im * b.im, acc.im + a.re * b.im + a.im * b.re);
}

QL_INLINE ql_complex ql_sub_mul(ql_complex acc, ql_complex a, ql_complex b)
{
    return ql_make(acc.re - a.re * b.re + a.im * b.im, acc.im - a.re * b.im - a.im * b.re);
}

QL_INLINE ql_real ql_add_norm2(ql_real acc, ql_complex a)
{
    return acc + a.re * a.re + a.im * a.im;
}

QL_INLINE ql_real ql_max_part(ql_real acc, ql_complex a)
{
    return ql_max(acc, ql_max(ql_abs(a.re), ql_abs(a.im)));
}

QL_INLINE ql_complex ql_permute_complex(ql_complex a, unsigned mask)
{
    return ql_make(ql_permute(a.re, mask), ql_permute(a.im, mask));
}

QL_INLINE ql_colour_vector ql_permute_vector(ql_colour_vector v, unsigned mask)
{
    if (QL_RARELY(mask)) {
        QL_UNROLLED (i, QL_COLOURS)
            v.c[i] = ql_permute_complex(v.c[i], mask);
    }
    return v;
}

/* Adds or subtracts x times the real or imaginary part of a number, or of its conjugate. */
QL_INLINE void ql_add_part(ql_complex *acc, bool subtract, bool imaginary, ql_real part,
                           bool conjugate, ql_complex x)
{
    acc->re = ql_multiply_add(acc->re, subtract != (imaginary && !conjugate), part,
                              imaginary ? x.im : x.re);
    acc->im = ql_multiply_add(acc->im, subtract != (imaginary && conjugate), part,
                              imaginary ? x.re : x.im);
}

typedef enum { QL_STORE, QL_ADD, QL_SUBTRACT } ql_mode;

/* One of the 2 QL_COLOURS steps that give a row of a matrix times a vector: acc += entry x, for the
 * entry's real part if `step` is even and its imaginary part if odd.
 * Taking each step in all rows before the next keeps a CPU's multiply-add pipes full. */
QL_INLINE void ql_product_step(ql_complex *acc, ql_mode mode, int step, ql_complex entry,
                               bool conjugate, ql_complex x)
{
    const bool imaginary = step % 2, subtract = mode == QL_SUBTRACT;
    const ql_real part = ql_pin(imaginary ? entry.im : entry.re);
    if (mode == QL_STORE && step == 0) {
        *acc = ql_make(ql_pin(part * x.re), ql_pin(part * x.im));
        return;
    }
    ql_add_part(acc, subtract, imaginary, part, conjugate, x);
}

QL_INLINE void ql_matrix_set_diagonal(ql_matrix *a, double value)
{
    QL_UNROLLED (i, QL_COLOURS)
        QL_UNROLLED (j, QL_COLOURS)
            a->e[i][j] = ql_make(ql_splat(i == j ? value : 0), ql_splat(0));
}

/* out = a b^+, where out is neither of them. */
QL_INLINE void ql_matrix_times_adjoint(ql_matrix *out, const ql_matrix *a, const ql_matrix *b)
{
    QL_UNROLLED (j, QL_COLOURS)
        QL_UNROLLED (step, 2 * QL_COLOURS)
            QL_UNROLLED (i, QL_COLOURS)
                ql_product_step(&out->e[i][j], QL_STORE, step, a->e[i][step / 2], false,
                                ql_conj(b->e[j][step / 2]));
}

QL_INLINE void ql_matrix_add_scaled(ql_matrix *acc, double factor, const ql_matrix *a)
{
    QL_UNROLLED (i, QL_COLOURS)
        QL_UNROLLED (j, QL_COLOURS)
            acc->e[i][j] = ql_add_scaled(acc->e[i][j], ql_splat(factor), a->e[i][j]);
}

QL_INLINE void ql_matrix_scale(ql_matrix *a, ql_complex factor)
{
    QL_UNROLLED (i, QL_COLOURS)
        QL_UNROLLED (j, QL_COLOURS)
            a->e[i][j] = ql_mul(factor, a->e[i][j]);
}

/* Re tr(a^+ b) */
QL_INLINE ql_real ql_matrix_dot(const ql_matrix *a, const ql_matrix *b)
{
    ql_real sum = ql_splat(0);
    QL_UNROLLED (i, QL_COLOURS)
        QL_UNROLLED (j, QL_COLOURS)
            sum = sum + a->e[i][j].re * b->e[i][j].re + a->e[i][j].im * b->e[i][j].im;
    return sum;
}

/* The conjugate of cofactor (i, j) of a 3x3 matrix. For SU(3) that is entry (i, j) itself. */
QL_INLINE ql_complex ql_conj_cofactor(const ql_matrix *a, int i, int j)
{
    const ql_complex *first = a->e[(i + 1) % 3], *second = a->e[(i + 2) % 3];
    const int k = (j + 1) % 3, l = (j + 2) % 3;
    const ql_complex a1 = first[k], a2 = second[l], b1 = first[l], b2 = second[k];
    return ql_make(a1.re * a2.re - a1.im * a2.im - b1.re * b2.re + b1.im * b2.im,
                   b1.re * b2.im + b1.im * b2.re - a1.re * a2.im - a1.im * a2.re);
}

#endif

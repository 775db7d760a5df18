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

/* a + i^power b */
QL_INLINE ql_complex ql_add_rotated(ql_complex a, int power, ql_complex b)
{
    if (power % 2 == 0)
        return power % 4 == 0 ? ql_add(a, b) : ql_sub(a, b);
    return power % 4 == 1 ? ql_make(a.re - b.im, a.im + b.re) : ql_make(a.re + b.im, a.im - b.re);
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

/* Entry (i, j) of a, or of its adjoint. */
QL_INLINE ql_complex ql_entry(const ql_matrix *a, bool adjoint, int i, int j)
{
    return adjoint ? ql_conj(a->e[j][i]) : a->e[i][j];
}

QL_INLINE ql_colour_vector ql_matrix_vector(const ql_matrix *a, bool adjoint, ql_colour_vector v)
{
    ql_colour_vector product;
    QL_UNROLLED (i, QL_COLOURS)
        product.c[i] = ql_mul(ql_entry(a, adjoint, i, 0), v.c[0]);
    QL_UNROLLED (j, QL_COLOURS - 1)
        QL_UNROLLED (i, QL_COLOURS)
            product.c[i] = ql_add_mul(product.c[i], ql_entry(a, adjoint, i, j + 1), v.c[j + 1]);
    return product;
}

QL_INLINE void ql_matrix_set_diagonal(ql_matrix *a, double value)
{
    QL_UNROLLED (i, QL_COLOURS)
        QL_UNROLLED (j, QL_COLOURS)
            a->e[i][j] = ql_make(ql_splat(i == j ? value : 0), ql_splat(0));
}

/* out = a b, with either factor adjoint. out is neither of them. */
QL_INLINE void ql_matrix_product(ql_matrix *out, const ql_matrix *a, bool a_adjoint,
                                 const ql_matrix *b, bool b_adjoint)
{
    QL_UNROLLED (j, QL_COLOURS) {
        ql_colour_vector column;
        QL_UNROLLED (k, QL_COLOURS)
            column.c[k] = ql_entry(b, b_adjoint, k, j);
        column = ql_matrix_vector(a, a_adjoint, column);
        QL_UNROLLED (i, QL_COLOURS)
            out->e[i][j] = column.c[i];
    }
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
    return ql_sub_mul(ql_mul(ql_conj(first[k]), ql_conj(second[l])), ql_conj(first[l]),
                      ql_conj(second[k]));
}

#endif

/* Products of whole matrices, for links and forces. On a CPU the loops over columns stay rolled. */
#ifndef QUARKLINE_KERNEL_MATRICES_H
#define QUARKLINE_KERNEL_MATRICES_H

#include <quarkline/kernel/kick_arguments.h>
#include <quarkline/kernel/links.h>

/* A column on its way through a product. Its lanes are permuted by `mask`, as in ql_place. */
typedef struct {
    ql_colour_vector v;
    unsigned mask;
} ql_column;

/* These two copy real by real: GCC would move a whole complex number in narrow pieces. */
QL_INLINE ql_column ql_matrix_column(const ql_matrix *a, int j, unsigned mask)
{
    ql_column column;
    QL_UNROLLED (i, QL_COLOURS)
        column.v.c[i] = ql_make(a->e[i][j].re, a->e[i][j].im);
    column.mask = mask;
    return column;
}

/* Column j of `out` becomes weight times `column`, or gains that. */
QL_INLINE void ql_put_column(ql_matrix *out, int j, bool adds, double weight, ql_column column)
{
    const ql_colour_vector v = ql_permute_vector(column.v, column.mask);
    const ql_real w = ql_splat(weight);
    if (adds) {
        QL_UNROLLED (i, QL_COLOURS) {
            out->e[i][j].re += w * v.c[i].re;
            out->e[i][j].im += w * v.c[i].im;
        }
    } else {
        QL_UNROLLED (i, QL_COLOURS) {
            out->e[i][j].re = w * v.c[i].re;
            out->e[i][j].im = w * v.c[i].im;
        }
    }
}

/* out = a b, or a^+ b. out may be b. */
QL_INLINE void ql_matrix_product(ql_matrix *out, const ql_matrix *a, bool adjoint,
                                 const ql_matrix *b)
{
    QL_UNROLL_ON_GPU
    for (int j = 0; j < QL_COLOURS; j++) {
        const ql_column in = ql_matrix_column(b, j, 0);
        ql_column column = in;
        QL_UNROLLED (step, 2 * QL_COLOURS)
            QL_UNROLLED (i, QL_COLOURS)
                ql_product_step(&column.v.c[i], QL_STORE, step,
                                adjoint ? a->e[step / 2][i] : a->e[i][step / 2], adjoint,
                                in.v.c[step / 2]);
        ql_put_column(out, j, false, 1, column);
    }
}

/* A field's matrix or its adjoint, left where it is. */
typedef struct {
    const char *data;
    unsigned mask;
    bool adjoint;
} ql_factor;

QL_INLINE ql_factor ql_factor_at(const ql_matrices *field, ql_place at, bool adjoint)
{
    const ql_factor factor = {ql_locate_matrix(field, at), at.mask, adjoint};
    return factor;
}

QL_INLINE ql_column ql_factor_column(ql_factor factor, int j)
{
    ql_column column;
    if (factor.adjoint) {
        QL_UNROLLED (i, QL_COLOURS)
            column.v.c[i] = ql_conj(ql_viewed_entry(factor.data, true, i, j));
    } else {
        QL_UNROLLED (i, QL_COLOURS)
            column.v.c[i] = ql_viewed_entry(factor.data, false, i, j);
    }
    column.mask = factor.mask;
    return column;
}

/* The column moves to the factor's lanes, which costs less than the other way round. The result is
 * made afresh, or Clang would carry the structure's padding along, through memory. */
QL_INLINE ql_column ql_factor_times(ql_factor factor, ql_column column)
{
    const ql_colour_vector v = ql_permute_vector(column.v, column.mask ^ factor.mask);
    ql_column product;
    if (factor.adjoint)
        product.v = ql_view_times(factor.data, true, v);
    else
        product.v = ql_view_times(factor.data, false, v);
    product.mask = factor.mask;
    return product;
}

/* out = weight leading[0] ... leading[count - 1] last, or out += that. `most` is a constant that
 * bounds `count`. */
QL_INLINE void ql_put_product(ql_matrix *out, bool adds, double weight, const ql_factor *leading,
                              int count, int most, ql_factor last)
{
    QL_UNROLL_ON_GPU
    for (int j = 0; j < QL_COLOURS; j++) {
        ql_column column = ql_factor_column(last, j);
        QL_UNROLLED (k, most)
            if (most - k <= count)
                column = ql_factor_times(leading[most - 1 - k], column);
        ql_put_column(out, j, adds, weight, column);
    }
}

QL_INLINE ql_complex ql_matrix_trace(const ql_matrix *a)
{
    ql_complex trace = a->e[0][0];
    QL_UNROLLED (i, QL_COLOURS - 1)
        trace = ql_add(trace, a->e[i + 1][i + 1]);
    return trace;
}

/* a becomes `factor` times its traceless anti-Hermitian part. */
QL_INLINE void ql_matrix_to_algebra(ql_matrix *a, double factor)
{
    const ql_real mean = ql_matrix_trace(a).im * ql_splat(1.0 / QL_COLOURS);
    QL_UNROLLED (i, QL_COLOURS) {
        a->e[i][i] = ql_make(ql_splat(0), ql_splat(factor) * (a->e[i][i].im - mean));
        QL_UNROLLED (j, i) {
            a->e[i][j] = ql_scale(ql_splat(factor / 2), ql_sub(a->e[i][j], ql_conj(a->e[j][i])));
            a->e[j][i] = ql_make(-a->e[i][j].re, a->e[i][j].im);
        }
    }
}

/* The last step of every force; see ql_kick_arguments. */
QL_INLINE void ql_kick(const ql_kick_arguments *a, ql_place n)
{
    for (int mu = 0; mu < 4; mu++) {
        const ql_factor link = ql_factor_at(&a->links[mu], n, false);
        const ql_factor gradient = ql_factor_at(&a->gradient[mu], n, true);
        ql_matrix momentum;
        ql_load_matrix(&momentum, &a->momenta[mu], n);
        ql_put_product(&momentum, true, a->dt, &link, 1, 1, gradient);
        ql_matrix_to_algebra(&momentum, 1);
        ql_store_matrix(&a->momenta[mu], n, &momentum);
    }
}

#endif

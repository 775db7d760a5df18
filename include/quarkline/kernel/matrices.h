/* Products of whole matrices, for links and forces. On a CPU the loops over columns stay rolled. */
#ifndef QUARKLINE_KERNEL_MATRICES_H
#define QUARKLINE_KERNEL_MATRICES_H

#include <quarkline/kernel/kick_arguments.h>
#include <quarkline/kernel/links.h>

QL_INLINE void ql_matrix_permute(ql_matrix *a, unsigned mask)
{
    if (QL_RARELY(mask)) {
        QL_UNROLL_ON_GPU
        for (int i = 0; i < QL_COLOURS; i++)
            QL_UNROLLED (j, QL_COLOURS)
                a->e[i][j] = ql_permute_complex(a->e[i][j], mask);
    }
}

/* out = a b, or a^+ b. out may be b. */
QL_INLINE void ql_matrix_product(ql_matrix *out, const ql_matrix *a, bool adjoint,
                                 const ql_matrix *b)
{
    QL_UNROLL_ON_GPU
    for (int j = 0; j < QL_COLOURS; j++) {
        ql_colour_vector column;
        QL_UNROLLED (step, 2 * QL_COLOURS)
            QL_UNROLLED (i, QL_COLOURS)
                ql_product_step(&column.c[i], QL_STORE, step,
                                adjoint ? a->e[step / 2][i] : a->e[i][step / 2], adjoint,
                                b->e[step / 2][j]);
        QL_UNROLLED (i, QL_COLOURS)
            out->e[i][j] = column.c[i];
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

/* out = weight factor, or out += that. The result stays in the factor's lanes. */
QL_INLINE void ql_take_factor(ql_matrix *out, bool adds, double weight, ql_factor factor)
{
    const ql_real re = ql_splat(weight), im = ql_splat(factor.adjoint ? -weight : weight);
    const int row_step = factor.adjoint ? 1 : QL_COLOURS, column_step = QL_COLOURS + 1 - row_step;
    QL_UNROLLED (i, QL_COLOURS)
        QL_UNROLLED (j, QL_COLOURS) {
            const ql_complex entry =
                ql_load_complex(QL_DOUBLE, factor.data, i * row_step + j * column_step);
            const ql_complex term = ql_make(re * entry.re, im * entry.im);
            out->e[i][j] = adds ? ql_add(out->e[i][j], term) : term;
        }
}

/* out = factor b, or out += that, where b's lanes are permuted by `b_mask`. b is spoilt, and may
 * be out unless that is added to. */
QL_INLINE void ql_factor_times(ql_matrix *out, bool adds, ql_factor factor, ql_matrix *b,
                               unsigned b_mask)
{
    ql_matrix_permute(b, b_mask ^ factor.mask);
    ql_matrix_permute(out, adds ? factor.mask : 0);
    QL_UNROLL_ON_GPU
    for (int j = 0; j < QL_COLOURS; j++) {
        ql_colour_vector column;
        QL_UNROLLED (i, QL_COLOURS)
            column.c[i] = b->e[i][j];
        column = factor.adjoint ? ql_view_times(factor.data, true, column)
                                : ql_view_times(factor.data, false, column);
        QL_UNROLLED (i, QL_COLOURS)
            out->e[i][j] = adds ? ql_add(out->e[i][j], column.c[i]) : column.c[i];
    }
    ql_matrix_permute(out, factor.mask);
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
        ql_matrix gradient, momentum;
        ql_take_factor(&gradient, false, a->dt, ql_factor_at(&a->gradient[mu], n, true));
        ql_load_matrix(&momentum, &a->momenta[mu], n);
        ql_factor_times(&momentum, true, ql_factor_at(&a->links[mu], n, false), &gradient, 0);
        ql_matrix_to_algebra(&momentum, 1);
        ql_store_matrix(&a->momenta[mu], n, &momentum);
    }
}

#endif

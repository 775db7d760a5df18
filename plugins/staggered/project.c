/* The projection on to U(3), and its derivative. Members are parities. */
#include "plugins/staggered/arguments.h"

#include <quarkline/kernel/matrices.h>

/* V R = B, where R is unitary and the columns of B are orthogonal. */
typedef struct {
    ql_matrix b, r;
    ql_real squares[3]; /* of the columns' lengths, which are V's singular values */
} decomposition;

/* Turns columns 0 and 1, and then moves all three down by one, so that every pair gets its turn
 * with no index that varies. */
QL_INLINE void turn_columns(ql_matrix *m, ql_real cosine, ql_complex sine)
{
    QL_UNROLLED (i, 3) {
        const ql_complex first = m->e[i][0], second = m->e[i][1];
        m->e[i][0] = ql_add_mul(ql_scale(cosine, second), sine, first);
        m->e[i][1] = m->e[i][2];
        m->e[i][2] = ql_sub_mul(ql_scale(cosine, first), ql_conj(sine), second);
    }
}

QL_INLINE ql_real column_norm2(const ql_matrix *m, int j)
{
    ql_real norm2 = ql_splat(0);
    QL_UNROLLED (i, 3)
        norm2 = ql_add_norm2(norm2, m->e[i][j]);
    return norm2;
}

/* Makes columns 0 and 1 orthogonal. False if they already were, in every lane. */
QL_INLINE bool jacobi_step(decomposition *d)
{
    ql_complex overlap = ql_zero();
    QL_UNROLLED (i, 3)
        overlap = ql_add_mul(overlap, ql_conj(d->b.e[i][0]), d->b.e[i][1]);
    const ql_real first = column_norm2(&d->b, 0), second = column_norm2(&d->b, 1);
    const ql_real overlap2 = ql_add_norm2(ql_splat(0), overlap), gap = second - first;
    const ql_condition turns = overlap2 > ql_splat(1e-30) * first * second;
    const ql_real root = ql_sqrt(gap * gap + ql_splat(4) * overlap2);
    /* The tangent of the smaller angle, over |overlap|. */
    const ql_real slope = ql_select(
        turns, ql_splat(2) / (gap + ql_select(gap < ql_splat(0), -root, root)), ql_splat(0));
    const ql_real cosine = ql_splat(1) / ql_sqrt(ql_splat(1) + slope * slope * overlap2);
    const ql_complex sine = ql_scale(cosine * slope, overlap);
    turn_columns(&d->b, cosine, sine);
    turn_columns(&d->r, cosine, sine);
    return ql_any(turns);
}

/* The singular value decomposition by one-sided Jacobi rotations. It never forms V^+ V, so small
 * singular values keep their accuracy. */
QL_INLINE void decompose(decomposition *d, const ql_matrices *field, ql_place n)
{
    enum { MOST_SWEEPS = 20 };
    ql_load_matrix(&d->b, field, n);
    ql_matrix_set_diagonal(&d->r, 1);
    bool turned = true;
    for (int step = 0; step < 3 * MOST_SWEEPS && (turned || step % 3); step++) {
        const bool turned_now = jacobi_step(d);
        turned = turned_now || (turned && step % 3);
    }
    QL_UNROLLED (j, 3)
        d->squares[j] = column_norm2(&d->b, j);
}

/* One step of Newton's iteration for the polar factor, X <- (X + X^-+) / 2, with both terms scaled
 * to a unitary matrix's norm. Equal singular values are no trouble. Returns the squared change,
 * and gives |det X|^2 / |X|^6 beforehand. */
QL_INLINE ql_real polar_step(ql_matrix *x, ql_real *volume)
{
    ql_matrix adjugate, next;
    ql_complex determinant = ql_zero();
    QL_UNROLLED (i, 3) {
        QL_UNROLLED (j, 3)
            adjugate.e[i][j] = ql_conj_cofactor(x, i, j);
        determinant = ql_add_mul(determinant, x->e[i][0], ql_conj(adjugate.e[i][0]));
    }
    const ql_real own = ql_sqrt(ql_splat(0.75) / ql_matrix_dot(x, x));
    const ql_complex scaled = ql_scale(own * own * own, determinant);
    *volume = ql_add_norm2(ql_splat(0), scaled) * ql_splat(64.0 / 27);
    determinant.re = ql_select(ql_add_norm2(ql_splat(0), determinant) > ql_splat(0), determinant.re,
                               ql_splat(1));
    const ql_real inverse = ql_sqrt(ql_splat(0.75) / ql_matrix_dot(&adjugate, &adjugate)) /
                            ql_sqrt(ql_add_norm2(ql_splat(0), determinant));
    QL_UNROLLED (i, 3)
        QL_UNROLLED (j, 3)
            next.e[i][j] = ql_add_mul(ql_scale(own, x->e[i][j]), ql_scale(inverse, determinant),
                                      adjugate.e[i][j]);
    ql_matrix_add_scaled(x, -1, &next);
    const ql_real change2 = ql_matrix_dot(x, x);
    *x = next;
    return change2;
}

/* In the lanes that are `wanted`, unless V has no inverse there: w = B S^-1 R^+. */
QL_INLINE void project_by_svd(ql_matrix *w, ql_condition wanted, const ql_matrices *field,
                              ql_place n)
{
    decomposition d;
    decompose(&d, field, n);
    const ql_real negligible = ql_splat(1e-30) * (d.squares[0] + d.squares[1] + d.squares[2]);
    QL_UNROLLED (j, 3) {
        const ql_real inverse = ql_splat(1) / ql_sqrt(d.squares[j]);
        wanted &= d.squares[j] > negligible;
        QL_UNROLLED (i, 3)
            d.b.e[i][j] = ql_scale(inverse, d.b.e[i][j]);
    }
    ql_matrix product;
    ql_matrix_times_adjoint(&product, &d.b, &d.r);
    QL_UNROLLED (i, 3)
        QL_UNROLLED (j, 3)
            w->e[i][j] = ql_make(ql_select(wanted, product.e[i][j].re, w->e[i][j].re),
                                 ql_select(wanted, product.e[i][j].im, w->e[i][j].im));
}

/* Newton's iteration is the faster, but rounding spoils the determinant of a nearly singular link.
 * Sum: the number of links that have no projection. */
QL_INLINE void project(const projection_arguments *a, ql_work work, ql_sums *sums)
{
    enum { MOST_STEPS = 30 };
    const ql_real settled2 = ql_splat(1e-17); /* convergence is quadratic */
    const ql_place n = ql_place_at(work.site, work.member);
    for (int mu = 0; mu < 4; mu++) {
        ql_matrix x;
        ql_load_matrix(&x, &a->links[mu], n);
        ql_real change2 = ql_splat(1), first_volume = ql_splat(1);
        for (int step = 0; step < MOST_STEPS && ql_any(change2 > settled2); step++) {
            ql_real volume;
            change2 = polar_step(&x, &volume);
            if (step == 0)
                first_volume = volume;
        }
        const ql_condition nearly_singular = first_volume < ql_splat(1e-6);
        if (QL_RARELY(ql_any(nearly_singular)))
            project_by_svd(&x, nearly_singular, &a->links[mu], n);
        sums->value[0] += ql_select(ql_abs(ql_matrix_dot(&x, &x) - ql_splat(3)) < ql_splat(1e-8),
                                    ql_splat(0), ql_splat(1));
        ql_store_matrix(&a->links[mu], n, &x);
    }
}
QL_KERNEL(project, projection_arguments, 1);

/* Replaces the gradient G in W = V (V^+ V + e)^(-1/2) by that in V. With s^2 the eigenvalues of the
 * bracket, and K_ij = (B^+ G R)_ij / (s_i s_j (s_i + s_j)), it is (G R s^-1 - B (K + K^+)) R^+.
 * Sum: the number of links for which there is none. */
QL_INLINE void unproject_gradient(const projection_arguments *a, ql_work work, ql_sums *sums)
{
    const ql_place n = ql_place_at(work.site, work.member);
    for (int mu = 0; mu < 4; mu++) {
        decomposition d;
        decompose(&d, &a->links[mu], n);
        const ql_real least = -ql_max(-d.squares[0], ql_max(-d.squares[1], -d.squares[2]));
        const ql_real e = ql_select(least < ql_splat(a->filter), ql_splat(a->filter), ql_splat(0));
        const ql_real negligible = ql_splat(1e-30) * (d.squares[0] + d.squares[1] + d.squares[2]);
        sums->value[0] += ql_select(least + e > negligible, ql_splat(0), ql_splat(1));
        ql_real s[3];
        QL_UNROLLED (j, 3)
            s[j] = ql_sqrt(d.squares[j] + e);
        ql_matrix g, turned, k;
        ql_load_matrix(&g, &a->gradient[mu], n);
        ql_matrix_product(&turned, &g, false, &d.r);
        ql_matrix_product(&k, &d.b, true, &turned);
        QL_UNROLLED (i, 3)
            QL_UNROLLED (j, i + 1) {
                k.e[i][j] = ql_scale(ql_splat(-1) / (s[i] * s[j] * (s[i] + s[j])),
                                     ql_add(k.e[i][j], ql_conj(k.e[j][i])));
                k.e[j][i] = ql_conj(k.e[i][j]);
            }
        ql_matrix_product(&k, &d.b, false, &k);
        QL_UNROLLED (j, 3)
            QL_UNROLLED (i, 3)
                k.e[i][j] = ql_add_scaled(k.e[i][j], ql_splat(1) / s[j], turned.e[i][j]);
        ql_matrix_times_adjoint(&g, &k, &d.r);
        ql_store_matrix(&a->gradient[mu], n, &g);
    }
}
QL_KERNEL(unproject_gradient, projection_arguments, 1);

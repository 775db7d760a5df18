/* Moving links along their momenta. Members are parities. */
#include "plugins/gauge/arguments.h"

#include <quarkline/kernel/matrices.h>

/* The Taylor series of a traceless anti-Hermitian x. Since x^3 = p x + i q, Horner's rule can work
 * on the coefficients of 1, x and x^2. It divides by nothing, so no x is a special case. */
QL_INLINE void exponential_series(ql_matrix *x, int order)
{
    ql_matrix square;
    ql_matrix_product(&square, x, false, x);
    const ql_real p = ql_splat(0.5) * ql_matrix_trace(&square).re;
    ql_real q = ql_splat(0);
    QL_UNROLLED (i, 3)
        QL_UNROLLED (j, 3)
            q += ql_mul(x->e[i][j], square.e[j][i]).im;
    q *= ql_splat(1.0 / 3);
    ql_complex f[3] = {ql_make(ql_splat(1), ql_splat(0)), ql_zero(), ql_zero()};
    for (int k = order; k > 0; k--) {
        const ql_real inverse = ql_splat(1.0 / k);
        const ql_complex highest = f[2];
        f[2] = ql_scale(inverse, f[1]);
        f[1] = ql_scale(inverse, ql_add_scaled(f[0], p, highest));
        f[0] = ql_scale(inverse * q, ql_rotate(1, highest));
        f[0].re += ql_splat(1);
    }
    QL_UNROLLED (i, 3)
        QL_UNROLLED (j, 3)
            x->e[i][j] = ql_add_mul(ql_add_mul(i == j ? f[0] : ql_zero(), f[1], x->e[i][j]), f[2],
                                    square.e[i][j]);
}

/* The exact exponential halves x until 18 terms reach rounding, and squares the result. */
QL_INLINE void move_links(const motion_arguments *a, ql_work work, ql_sums *sums)
{
    (void)sums;
    enum { MOST_HALVINGS = 60 };
    const ql_place n = ql_place_at(work.site, work.member);
    for (int mu = 0; mu < 4; mu++) {
        ql_matrix x, other;
        ql_load_matrix(&x, &a->momenta[mu], n);
        ql_matrix_to_algebra(&x, a->dt);
        int halvings = 0;
        for (; a->exact && halvings < MOST_HALVINGS && ql_any(ql_matrix_dot(&x, &x) > ql_splat(1));
             halvings++)
            ql_matrix_to_algebra(&x, 0.5);
        exponential_series(&x, a->exact ? 18 : 8);
        for (;; halvings--) {
            if (halvings > 0)
                other = x;
            else
                ql_load_matrix(&other, &a->in[mu], n);
            ql_matrix_product(&other, &x, false, &other);
            if (halvings == 0)
                break;
            x = other;
        }
        ql_store_matrix(&a->out[mu], n, &other);
    }
}
QL_KERNEL(move_links, motion_arguments, 0);

QL_INLINE void rescale_links(const motion_arguments *a, ql_work work, ql_sums *sums)
{
    (void)sums;
    const ql_place n = ql_place_at(work.site, work.member);
    for (int mu = 0; mu < 4; mu++) {
        ql_matrix link;
        if (a->factors[mu].re == 0 && a->factors[mu].im == 0)
            ql_matrix_set_diagonal(&link, 0);
        else
            ql_load_matrix(&link, &a->in[mu], n);
        ql_matrix_scale(&link, ql_constant(a->factors[mu]));
        ql_store_matrix(&a->out[mu], n, &link);
    }
}
QL_KERNEL(rescale_links, motion_arguments, 0);

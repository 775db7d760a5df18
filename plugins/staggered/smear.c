/* Link smearing and projection. Members are parities.
 *
 * With S_nu(B) the two staples of direction nu round a middle B, the fat link is
 *     c1 A + sum_nu S_nu(c3 A + sum_rho S_rho(c5 A + c7 S_sigma(A)) + Lepage term)
 * where mu, nu, rho and sigma all differ. The three passes work from the inside out. */
#include "plugins/staggered/arguments.h"

#include <quarkline/kernel/links.h>

QL_INLINE void load_scaled(ql_matrix *out, double factor, const ql_matrices *field, ql_place at)
{
    ql_matrix link;
    ql_load_matrix(&link, field, at);
    ql_matrix_set_diagonal(out, 0);
    ql_matrix_add_scaled(out, factor, &link);
}

QL_INLINE void smear_inner(const smear_arguments *a, ql_work work, ql_sums *sums)
{
    (void)sums;
    const ql_place n = ql_place_at(work.site, work.member);
    const ql_matrices *thin = &a->links[a->mu];
    for (int sigma = 0; sigma < 4; sigma++) {
        if (sigma == a->mu)
            continue;
        ql_matrix sum;
        load_scaled(&sum, a->weights.five_staple, thin, n);
        ql_add_staples(&sum, a->weights.seven_staple, &a->steps, a->links, thin, thin, n, a->mu,
                       sigma);
        ql_store_matrix(&a->inner[sigma], n, &sum);
    }
}
QL_KERNEL(smear_inner, smear_arguments, 0);

/* A Lepage path steps twice the same way, so each way has a middle of its own. */
QL_INLINE void smear_middle(const smear_arguments *a, ql_work work, ql_sums *sums)
{
    (void)sums;
    const ql_place n = ql_place_at(work.site, work.member);
    const ql_matrices *thin = &a->links[a->mu];
    ql_matrix sum;
    load_scaled(&sum, a->weights.three_staple, thin, n);
    for (int rho = 0; rho < 4; rho++) {
        if (rho == a->mu || rho == a->nu)
            continue;
        const ql_matrices *inner = &a->inner[0 + 1 + 2 + 3 - a->mu - a->nu - rho];
        ql_add_staples(&sum, 1, &a->steps, a->links, inner, inner, n, a->mu, rho);
    }
    if (a->weights.lepage == 0) {
        ql_store_matrix(&a->middle[0], n, &sum);
        return;
    }
    QL_UNROLLED (way, 2) {
        ql_matrix middle = sum;
        ql_add_staple(&middle, a->weights.lepage, &a->steps, a->links, thin, n, a->mu, a->nu,
                      way == 1);
        ql_store_matrix(&a->middle[way], n, &middle);
    }
}
QL_KERNEL(smear_middle, smear_arguments, 0);

QL_INLINE void smear_outer(const smear_arguments *a, ql_work work, ql_sums *sums)
{
    (void)sums;
    const ql_place n = ql_place_at(work.site, work.member);
    ql_matrix sum;
    load_scaled(&sum, a->first ? a->weights.one_link : 1, a->first ? &a->links[a->mu] : &a->out, n);
    ql_add_staples(&sum, 1, &a->steps, a->links, &a->middle[0], &a->middle[a->weights.lepage != 0],
                   n, a->mu, a->nu);
    ql_store_matrix(&a->out, n, &sum);
}
QL_KERNEL(smear_outer, smear_arguments, 0);

QL_INLINE void long_link(const smear_arguments *a, ql_work work, ql_sums *sums)
{
    (void)sums;
    const ql_place n = ql_place_at(work.site, work.member);
    ql_matrix product;
    const ql_place last = ql_step(&a->steps, ql_step(&a->steps, n, a->mu), a->mu);
    load_scaled(&product, a->weights.naik, &a->links[a->mu], last);
    ql_extend_line(&product, &a->steps, &a->links[a->mu], last, a->mu, 2);
    ql_store_matrix(&a->out, n, &product);
}
QL_KERNEL(long_link, smear_arguments, 0);

/* One step of Newton's iteration for the polar factor, X <- (X + X^-+) / 2, with both terms scaled
 * to a unitary matrix's norm. Only the determinant's phase is needed, so a nearly singular link is
 * no trouble, and neither are equal singular values. Returns the squared change. */
QL_INLINE ql_real polar_step(ql_matrix *x)
{
    ql_matrix adjugate, next;
    ql_complex determinant = ql_zero();
    QL_UNROLLED (i, 3) {
        QL_UNROLLED (j, 3)
            adjugate.e[i][j] = ql_conj_cofactor(x, i, j);
        determinant = ql_add_mul(determinant, x->e[i][0], ql_conj(adjugate.e[i][0]));
    }
    determinant.re = ql_select(ql_add_norm2(ql_splat(0), determinant) > ql_splat(0), determinant.re,
                               ql_splat(1));
    const ql_real own = ql_sqrt(ql_splat(0.75) / ql_matrix_dot(x, x));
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

/* Sum: the number of links that have no projection. */
QL_INLINE void project(const smear_arguments *a, ql_work work, ql_sums *sums)
{
    enum { MOST_STEPS = 30 };
    const ql_real settled2 = ql_splat(1e-17); /* convergence is quadratic */
    const ql_place n = ql_place_at(work.site, work.member);
    for (int mu = 0; mu < 4; mu++) {
        ql_matrix x;
        ql_load_matrix(&x, &a->links[mu], n);
        ql_real change2 = ql_splat(1);
        for (int step = 0; step < MOST_STEPS && ql_any(change2 > settled2); step++)
            change2 = polar_step(&x);
        sums->value[0] += ql_select(change2 <= settled2, ql_splat(0), ql_splat(1));
        ql_store_matrix(&a->links[mu], n, &x);
    }
}
QL_KERNEL(project, smear_arguments, 1);

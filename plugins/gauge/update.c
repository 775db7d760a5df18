/* Cabibbo-Marinari updates of SU(3) links under the Wilson gauge action. */
#include "plugins/gauge/arguments.h"
#include "plugins/gauge/su2.h"
#include "plugins/gauge/su2_sampling.h"

#include <quarkline/kernel/links.h>

QL_INLINE su2 thermal_noise(const gauge_arguments *a, ql_place n, int subgroup, ql_real trace)
{
    su2 noise = {ql_zero(), ql_zero()};
    for (int lane = 0; lane < QL_WIDTH; lane++) {
        random_stream stream =
            open_stream(a->sweep.seed, ql_global_index(&a->lattice, n.parity, n.site + lane),
                        a->sweep.sweep, (uint32_t)(3 * a->mu + subgroup));
        double q[4];
        draw_su2(&stream, a->sweep.beta / 3 * QL_LANE(trace, lane), q);
        QL_LANE(noise.a.re, lane) = q[0];
        QL_LANE(noise.a.im, lane) = q[1];
        QL_LANE(noise.b.re, lane) = q[2];
        QL_LANE(noise.b.im, lane) = q[3];
    }
    return noise;
}

QL_INLINE void update(const gauge_arguments *a, ql_work work, bool thermal)
{
    const ql_place n = ql_place_at(work.site, work.member);
    const ql_matrices *links = &a->links[a->mu];
    ql_matrix staples, u, w;
    ql_matrix_set_diagonal(&staples, 0);
    for (int nu = 0; nu < 4; nu++)
        if (nu != a->mu)
            ql_add_staples(&staples, 1, &a->steps, a->links, links, links, n, a->mu, nu);
    ql_load_matrix(&u, links, n);
    ql_matrix_times_adjoint(&w, &u, &staples);
    QL_UNROLLED (i, 3) {
        const int j = (i + 1) % 3;
        ql_real trace;
        const su2 best = best_rotation(&w, i, j, &trace);
        /* Going as far again past the best keeps the action: that is over-relaxation. */
        const su2 g = su2_product(thermal ? thermal_noise(a, n, i, trace) : best, best);
        rotate_rows(&u, g, i, j);
        rotate_rows(&w, g, i, j);
    }
    ql_store_matrix(links, n, &u);
}

QL_INLINE void heat_bath(const gauge_arguments *a, ql_work work, ql_sums *sums)
{
    (void)sums;
    update(a, work, true);
}
QL_KERNEL(heat_bath, gauge_arguments, 0);

QL_INLINE void over_relax(const gauge_arguments *a, ql_work work, ql_sums *sums)
{
    (void)sums;
    update(a, work, false);
}
QL_KERNEL(over_relax, gauge_arguments, 0);

/* Returns the row's squared length beforehand. */
QL_INLINE ql_real normalise_row(ql_complex row[3])
{
    ql_real norm2 = ql_splat(0);
    QL_UNROLLED (k, 3)
        norm2 = ql_add_norm2(norm2, row[k]);
    const ql_real inverse = ql_splat(1) / ql_sqrt(norm2);
    QL_UNROLLED (k, 3)
        row[k] = ql_scale(inverse, row[k]);
    return norm2;
}

/* Sum: the number of links whose first two rows are not independent. */
QL_INLINE void reunitarise(const gauge_arguments *a, ql_work work, ql_sums *sums)
{
    const ql_place n = ql_place_at(work.site, work.member);
    for (int mu = 0; mu < 4; mu++) {
        ql_matrix u;
        ql_load_matrix(&u, &a->links[mu], n);
        normalise_row(u.e[0]);
        normalise_row(u.e[1]);
        ql_complex overlap = ql_zero();
        QL_UNROLLED (k, 3)
            overlap = ql_add_mul(overlap, ql_conj(u.e[0][k]), u.e[1][k]);
        QL_UNROLLED (k, 3)
            u.e[1][k] = ql_sub_mul(u.e[1][k], overlap, u.e[0][k]);
        const ql_real sine2 = normalise_row(u.e[1]);
        QL_UNROLLED (k, 3)
            u.e[2][k] = ql_conj_cofactor(&u, 2, k);
        sums->value[0] += ql_select(sine2 > ql_splat(1e-8), ql_splat(0), ql_splat(1));
        ql_store_matrix(&a->links[mu], n, &u);
    }
}
QL_KERNEL(reunitarise, gauge_arguments, 1);

/* The clover term from links of any size. See docs/conventions.md. */
#include "plugins/clover/matrices.h"
#include "plugins/wilson/gamma.h"

#include <quarkline/kernel/matrices.h>

/* The site is a different corner of each leaf, so each walk round one starts on another side. */
QL_INLINE void find_sides(ql_factor sides[4], const clover_arguments *a, ql_place n, int mu, int nu,
                          int leaf)
{
    ql_place corner = leaf == 1 || leaf == 2 ? ql_step(&a->steps, n, QL_BACKWARD + mu) : n;
    if (leaf >= 2)
        corner = ql_step(&a->steps, corner, QL_BACKWARD + nu);
    QL_UNROLLED (step, 4) {
        const int side = (leaf + step) % 4;
        const ql_place start =
            side == 1 || side == 2 ? ql_step(&a->steps, corner, side == 1 ? mu : nu) : corner;
        sides[step].data = ql_locate(QL_DOUBLE, a->links[side % 2 ? nu : mu].on[start.parity],
                                     a->colours * a->colours, start.site);
        sides[step].mask = start.mask;
        sides[step].adjoint = side >= 2;
    }
}

/* q = the product of the sides, or q += that. */
QL_INLINE void put_leaf(ql_room q, bool adds, const ql_factor sides[4], int d)
{
    ql_room path = ql_room_from(q, d * d), longer = ql_room_from(q, 2 * d * d);
    const ql_room link = ql_room_from(q, 3 * d * d);
    for (int step = 0; step < 4; step++) {
        const ql_factor side = sides[step];
        for (int i = 0; i < d; i++)
            for (int j = 0; j < d; j++)
                *ql_in_room(step ? link : path, i * d + j) =
                    ql_matrix_entry(side.data, d, side.mask, side.adjoint, i, j);
        if (step == 0)
            continue;
        multiply(longer, path, link, d);
        exchange_rooms(&path, &longer);
    }
    for (int k = 0; k < d * d; k++)
        *ql_in_room(q, k) =
            adds ? ql_add(*ql_in_room(q, k), *ql_in_room(path, k)) : *ql_in_room(path, k);
}

/* Q_mu,nu. A column of three colours stays in registers all the way round a leaf. */
QL_INLINE void sum_leaves(ql_room q, const clover_arguments *a, ql_place n, int mu, int nu)
{
    ql_matrix sum;
    QL_ROLL for (int leaf = 0; leaf < 4; leaf++)
    {
        ql_factor sides[4];
        find_sides(sides, a, n, mu, nu, leaf);
        if (a->colours == 3)
            ql_put_product(&sum, leaf > 0, 1, sides, 3, 3, sides[3]);
        else
            put_leaf(q, leaf > 0, sides, a->colours);
    }
    if (a->colours == 3) {
        QL_UNROLLED (k, 9)
            *ql_in_room(q, k) = ql_make(sum.e[k / 3][k % 3].re, sum.e[k / 3][k % 3].im);
    }
}

/* gamma_mu gamma_nu is anti-Hermitian, so the Hermitian part of its product with Q leaves Q - Q^+.
 */
QL_INLINE void add_plane(ql_room block, int chirality, ql_room q, const clover_arguments *a, int mu,
                         int nu)
{
    const int d = a->colours;
    for (int row = 0; row < 2; row++) {
        const int spin = 2 * chirality + row, between = gamma_partner(mu, spin);
        const int column = gamma_partner(nu, between) % 2;
        const ql_complex weight =
            ql_rotate(gamma_power(mu, spin) + gamma_power(nu, between),
                      ql_make(ql_splat(-a->factor[nu == 3] / 8), ql_splat(0)));
        for (int i = 0; i < d; i++)
            for (int j = 0; j < d; j++) {
                ql_complex *entry = ql_in_room(block, (row * d + i) * 2 * d + column * d + j);
                *entry = ql_add_mul(*entry, weight, *ql_in_room(q, i * d + j));
            }
    }
}

/* The factors are csw for the spatial and the temporal planes. */
QL_INLINE void clover_from_links(const clover_arguments *a, ql_work work, ql_sums *sums)
{
    (void)sums;
    const int n = 2 * a->colours;
    QL_ROOM(blocks, CLOVER_ROOM_NUMBERS(a->colours), a->workspace, work.site);
    const ql_room q = ql_room_from(blocks, 2 * n * n);
    for (int k = 0; k < 2 * n * n; k++)
        *ql_in_room(blocks, k) = ql_zero();
    for (int nu = 1; nu < 4; nu++)
        for (int mu = 0; mu < nu; mu++) {
            sum_leaves(q, a, ql_place_at(work.site, work.member), mu, nu);
            for (int chirality = 0; chirality < 2; chirality++)
                add_plane(ql_room_from(blocks, chirality * n * n), chirality, q, a, mu, nu);
        }
    for (int chirality = 0; chirality < 2; chirality++)
        store_block(locate_block(a, &a->out[0], QL_DOUBLE, work, chirality),
                    ql_make(ql_splat(1), ql_splat(0)), ql_room_from(blocks, chirality * n * n), n);
}
QL_KERNEL(clover_from_links, clover_arguments, 0);

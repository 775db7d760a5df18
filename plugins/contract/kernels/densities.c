/* The one pass over the vectors that slice sums need. Products are in double whatever the storage,
 * since the square of a far slice's propagator can lie below single precision's range. */
#include "plugins/contract/kernels/products.h"

typedef struct {
    ql_complex e[SPINS][SPINS];
} spin_matrix;

QL_INLINE const char *vector_at(const density_arguments *a, ql_work work,
                                const void *const *const field[2], int index)
{
    return locate_numbers(a->precision, field[work.member][index], a->spins * a->colours,
                          work.site);
}

QL_INLINE void clear(spin_matrix *m)
{
    QL_UNROLLED (i, SPIN_PAIRS)
        m->e[i / SPINS][i % SPINS] = ql_zero();
}

QL_INLINE void store_density(const density_arguments *a, ql_work work, const spin_matrix *m)
{
    char *out = ql_locate(QL_DOUBLE, a->density[work.member], SPIN_PAIRS, work.site);
    QL_UNROLLED (i, SPIN_PAIRS)
        ql_store_complex(QL_DOUBLE, out, i, m->e[i / SPINS][i % SPINS], false);
}

QL_INLINE void inner_density(const density_arguments *a, ql_work work, ql_sums *sums)
{
    (void)sums;
    ql_complex sum = ql_zero();
    for (int v = 0; v < a->count; v++)
        sum = ql_add(sum, inner_product(a->precision, vector_at(a, work, a->left, v),
                                        vector_at(a, work, a->right, v), a->spins * a->colours));
    ql_store_complex(QL_DOUBLE, ql_locate(QL_DOUBLE, a->density[work.member], 1, work.site), 0, sum,
                     false);
}
QL_KERNEL(inner_density, density_arguments, 0);

QL_INLINE void open_spin_density(const density_arguments *a, ql_work work, ql_sums *sums)
{
    (void)sums;
    const int spins[SPINS] = {0, 1, 2, 3};
    spin_matrix sum;
    clear(&sum);
    for (int v = 0; v < a->count; v++) {
        const char *left = vector_at(a, work, a->left, v), *right = vector_at(a, work, a->right, v);
        QL_UNROLLED (step, SPINS / ROWS_AT_ONCE)
            add_open_rows(&sum.e[step], &spins[step], a->precision, left, right, a->colours);
    }
    store_density(a, work, &sum);
}
QL_KERNEL(open_spin_density, density_arguments, 0);

/* A propagator's entries between two colours, by source spin and then sink spin. */
QL_INLINE void load_block(spin_matrix *block, const density_arguments *a, ql_work work,
                          const void *const *const propagator[2], int sink, int source)
{
    QL_UNROLL_ON_GPU
    for (int b = 0; b < SPINS; b++) {
        const char *vector = vector_at(a, work, propagator, b * (a->count / SPINS) + source);
        if (a->precision == QL_DOUBLE) {
            QL_UNROLLED (spin, SPINS)
                block->e[b][spin] = ql_load_complex(QL_DOUBLE, vector, spin * a->colours + sink);
        } else {
            QL_UNROLLED (spin, SPINS)
                block->e[b][spin] = ql_load_complex(QL_SINGLE, vector, spin * a->colours + sink);
        }
    }
}

/* A block's worth of a later cell; the blocks together cover it. There are too many streams for
 * the hardware to follow. */
QL_INLINE void prefetch_block(const density_arguments *a, ql_work work, int sink, int source)
{
    ql_work cell = work;
    cell.site = work.ahead;
    for (int i = 0; i < (a->same ? SPINS : 2 * SPINS); i++) {
        const char *vector = vector_at(a, cell, i < SPINS ? a->left : a->right,
                                       i % SPINS * (a->count / SPINS) + source);
        if (a->precision == QL_DOUBLE)
            ql_prefetch(work, vector + (size_t)sink * SPINS * 16 * QL_LANES, SPINS * 16);
        else
            ql_prefetch(work, vector + (size_t)sink * SPINS * 8 * QL_LANES, SPINS * 8);
    }
}

QL_INLINE void add_meson_row(ql_complex row[SPINS], int k, const spin_matrix *left,
                             const spin_matrix *right)
{
    left = (const spin_matrix *)ql_opaque(left);
    right = (const spin_matrix *)ql_opaque(right);
    ql_complex sum[SPINS];
    QL_UNROLLED (d, SPINS)
        sum[d] = ql_make(row[d].re, row[d].im);
    QL_UNROLLED (b, SPINS)
        QL_UNROLLED (d, SPINS)
            QL_UNROLLED (part, 2)
                ql_product_step(&sum[d], QL_ADD, part, left->e[b][b ^ d], true,
                                right->e[b ^ k][b ^ d ^ k]);
    QL_UNROLLED (d, SPINS)
        row[d] = ql_make(sum[d].re, sum[d].im);
}

/* Each gamma matrix takes spin a to a ^ k for some k, and in a meson's trace the sign of a term
 * depends only on d = a ^ b. So entry [k][d] sums conj(left_ab) right_(a^k)(b^k) over those a, b.
 */
QL_INLINE void meson_density(const density_arguments *a, ql_work work, ql_sums *sums)
{
    (void)sums;
    spin_matrix sum, left, right;
    clear(&sum);
    for (int source = 0; source < a->count / SPINS; source++)
        for (int sink = 0; sink < a->colours; sink++) {
            prefetch_block(a, work, sink, source);
            load_block(&left, a, work, a->left, sink, source);
            load_block(&right, a, work, a->right, sink, source);
            QL_UNROLLED (k, SPINS)
                add_meson_row(sum.e[k], k, &left, &right);
        }
    store_density(a, work, &sum);
}
QL_KERNEL(meson_density, density_arguments, 0);

/* diquark[beta][alpha] += sign (U F^T)_alpha,beta, with F = (C g5) D (C g5)^+. That matrix takes
 * spin s to s ^ 1, with the sign (-1)^s. */
QL_INLINE void add_diquark(spin_matrix *diquark, double sign, const spin_matrix *up,
                           const spin_matrix *down)
{
    QL_UNROLL_ON_GPU
    for (int beta = 0; beta < SPINS; beta++) {
        ql_complex row[SPINS];
        QL_UNROLLED (alpha, SPINS)
            row[alpha] = diquark->e[beta][alpha];
        QL_UNROLLED (s, SPINS) {
            const ql_complex f =
                ql_scale(ql_splat((beta + s) % 2 ? -sign : sign), down->e[s ^ 1][beta ^ 1]);
            QL_UNROLLED (alpha, SPINS)
                row[alpha] = ql_add_mul(row[alpha], f, up->e[s][alpha]);
        }
        QL_UNROLLED (alpha, SPINS)
            diquark->e[beta][alpha] = row[alpha];
    }
}

/* For equal quarks, reversing both epsilons gives the same terms with the spins exchanged. */
QL_INLINE void add_exchanged(spin_matrix *diquark)
{
    QL_UNROLLED (beta, SPINS)
        QL_UNROLLED (alpha, SPINS) {
            const int sign = (alpha + beta) % 2 * 2;
            if (beta > (alpha ^ 1))
                continue;
            const ql_complex sum =
                ql_add_rotated(diquark->e[beta][alpha], sign, diquark->e[alpha ^ 1][beta ^ 1]);
            diquark->e[beta][alpha] = sum;
            diquark->e[alpha ^ 1][beta ^ 1] = ql_rotate(sign, sum);
        }
}

/* With Q the diquark between two colours, sums (tr Q + Q) U over them: by source spin, then sink.
 */
QL_INLINE void nucleon_density(const density_arguments *a, ql_work work, ql_sums *sums)
{
    (void)sums;
    spin_matrix sum, diquark, up, down;
    clear(&sum);
    for (int colours = 0; colours < 9; colours++) {
        const int sink = colours % 3, source = colours / 3;
        prefetch_block(a, work, sink, source);
        clear(&diquark);
        for (int term = 0; term < (a->same ? 2 : 4); term++) {
            const int i = term % 2, j = term / 2; /* whether each epsilon's indices are reversed */
            load_block(&up, a, work, a->left, (sink + 1 + i) % 3, (source + 1 + j) % 3);
            load_block(&down, a, work, a->right, (sink + 2 - i) % 3, (source + 2 - j) % 3);
            add_diquark(&diquark, i == j ? 1 : -1, &up, &down);
        }
        if (a->same)
            add_exchanged(&diquark);
        ql_complex trace = ql_zero();
        QL_UNROLLED (s, SPINS)
            trace = ql_add(trace, diquark.e[s][s]);
        QL_UNROLLED (s, SPINS)
            diquark.e[s][s] = ql_add(diquark.e[s][s], trace);
        load_block(&up, a, work, a->left, sink, source);
        QL_UNROLL_ON_GPU
        for (int b = 0; b < SPINS; b++)
            QL_UNROLLED (beta, SPINS)
                QL_UNROLLED (alpha, SPINS)
                    sum.e[b][alpha] =
                        ql_add_mul(sum.e[b][alpha], diquark.e[beta][alpha], up.e[b][beta]);
    }
    store_density(a, work, &sum);
}
QL_KERNEL(nucleon_density, density_arguments, 0);

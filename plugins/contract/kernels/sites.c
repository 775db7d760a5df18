/* Contractions that keep their sites. */
#include "plugins/contract/kernels/products.h"

typedef struct {
    char *out;
    const char *left, *right;
} operands;

QL_INLINE operands locate_operands(const site_arguments *a, ql_work work, int channels)
{
    const int numbers = a->spins * a->colours;
    const operands at = {locate_numbers(QL_STORED, a->out.of[work.member], channels, work.site),
                         locate_numbers(QL_STORED, a->left.of[work.member], numbers, work.site),
                         locate_numbers(QL_STORED, a->right.of[work.member], numbers, work.site)};
    return at;
}

QL_INLINE void put_channel(const site_arguments *a, ql_work work, char *out, int channel,
                           double factor, ql_complex value)
{
    value = ql_scale(ql_splat(factor), value);
    if (a->accumulates)
        value = ql_add(value, ql_load_complex(QL_STORED, out, channel));
    if (QL_RARELY(a->lanes != ALL_LANES)) {
        const ql_complex old = ql_load_complex(QL_STORED, out, channel);
        const ql_condition written = ql_lanes_in(a->lanes >> work.site % QL_LANES);
        value = ql_make(ql_select(written, value.re, old.re), ql_select(written, value.im, old.im));
    }
    ql_store_complex(QL_STORED, out, channel, value, a->stream);
}

QL_INLINE void form_rows(ql_complex (*rows)[SPINS], const site_arguments *a, operands at, int first)
{
    QL_UNROLLED (i, ROWS_AT_ONCE * SPINS)
        rows[i / SPINS][i % SPINS] = ql_zero();
    add_open_rows(rows, &a->left_spin[first], QL_STORED, at.left, at.right, a->colours);
}

QL_INLINE void contract_open_spin(const site_arguments *a, ql_work work, ql_sums *sums)
{
    (void)sums;
    const operands at = locate_operands(a, work, SPIN_PAIRS);
    for (int first = 0; first < SPINS; first += ROWS_AT_ONCE) {
        ql_complex rows[ROWS_AT_ONCE][SPINS];
        form_rows(rows, a, at, first);
        QL_UNROLLED (i, ROWS_AT_ONCE * SPINS)
            put_channel(a, work, at.out, SPINS * first + i, a->factor[first + i / SPINS],
                        rows[i / SPINS][i % SPINS]);
    }
}
QL_KERNEL(contract_open_spin, site_arguments, 0);

QL_INLINE void contract_insertions(const site_arguments *a, ql_work work, ql_sums *sums)
{
    (void)sums;
    const operands at = locate_operands(a, work, QL_GAMMA_COUNT);
    ql_complex open[SPINS][SPINS];
    QL_UNROLLED (step, SPINS / ROWS_AT_ONCE)
        form_rows(&open[step], a, at, step);
    QL_UNROLL_ON_GPU
    for (int k = 0; k < SPINS; k++)
        QL_UNROLLED (z, SPINS) {
            const insertion *gamma = &a->insertions[k][z];
            const ql_complex upper = ql_add_rotated(open[0][k], z % 2 * 2, open[1][k ^ 1]);
            const ql_complex lower = ql_add_rotated(open[2][k ^ 2], z % 2 * 2, open[3][k ^ 3]);
            put_channel(a, work, at.out, gamma->channel, a->factor[0],
                        ql_mul(ql_constant(gamma->phase), ql_add_rotated(upper, z / 2 * 2, lower)));
        }
}
QL_KERNEL(contract_insertions, site_arguments, 0);

QL_INLINE void contract_inner(const site_arguments *a, ql_work work, ql_sums *sums)
{
    (void)sums;
    const operands at = locate_operands(a, work, 1);
    put_channel(a, work, at.out, 0, a->factor[0],
                inner_product(QL_STORED, at.left, at.right, a->spins * a->colours));
}
QL_KERNEL(contract_inner, site_arguments, 0);

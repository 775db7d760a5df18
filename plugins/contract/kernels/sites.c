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

QL_INLINE void contract_open_spin(const site_arguments *a, ql_work work, ql_sums *sums)
{
    (void)sums;
    const operands at = locate_operands(a, work, SPIN_PAIRS);
    for (int spin = 0; spin < SPINS; spin++) {
        ql_complex row[SPINS] = {ql_zero(), ql_zero(), ql_zero(), ql_zero()};
        add_open_row(row, QL_STORED, at.left, a->left_spin[spin], at.right, a->colours);
        QL_UNROLLED (b, SPINS)
            put_channel(a, work, at.out, SPINS * spin + b, a->factor[spin], row[b]);
    }
}
QL_KERNEL(contract_open_spin, site_arguments, 0);

QL_INLINE void contract_insertions(const site_arguments *a, ql_work work, ql_sums *sums)
{
    (void)sums;
    const operands at = locate_operands(a, work, QL_GAMMA_COUNT);
    ql_complex entries[SPIN_PAIRS];
    for (int spin = 0; spin < SPINS; spin++) {
        ql_complex row[SPINS] = {ql_zero(), ql_zero(), ql_zero(), ql_zero()};
        add_open_row(row, QL_STORED, at.left, spin, at.right, a->colours);
        QL_UNROLLED (b, SPINS)
            entries[SPINS * spin + b] = row[b];
    }
    for (int channel = 0; channel < QL_GAMMA_COUNT; channel++) {
        const insertion *terms = &a->insertions[channel];
        ql_complex sum = ql_zero();
        QL_UNROLLED (i, SPINS)
            sum = ql_add_mul(sum, ql_constant(terms->weight[i]), entries[terms->entry[i]]);
        put_channel(a, work, at.out, channel, a->factor[0], sum);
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

/* Many vectors of a basis against the members of a batch. */
#include "core/kernels/dense.h"

#include <Random123/philox.h>
#include <quarkline/kernel/links.h>

QL_INLINE uint32_t group_count(const ql_dense_arguments *a)
{
    return (uint32_t)(a->count + QL_GROUP - 1) / QL_GROUP;
}

/* An item is one group's products with a member, over one segment of the cells. */
QL_INLINE void segment_products(const ql_dense_arguments *a, ql_work work, ql_sums *sums)
{
    (void)sums;
    const uint32_t item = work.site / QL_LANES, first = item / group_count(a) * a->segment_cells;
    const void *const *group = &a->basis[(size_t)(item % group_count(a)) * QL_GROUP];
    ql_complex sum[QL_GROUP] = {ql_zero(), ql_zero(), ql_zero(), ql_zero()};
    for (uint32_t cell = first; cell < first + a->segment_cells && cell < a->cells; cell++) {
        const ql_site site = cell * QL_LANES + work.site % QL_LANES;
        const char *own = ql_locate_vector(QL_STORED, a->vectors.of[work.member], a->triples, site);
        const char *at[QL_GROUP];
        QL_UNROLLED (i, QL_GROUP)
            at[i] = ql_locate_vector(QL_STORED, group[i], a->triples, site);
        for (int number = 0; number < 3 * a->triples; number++) {
            const ql_complex w = ql_load_complex(QL_STORED, own, number);
            QL_UNROLLED (i, QL_GROUP)
                sum[i] = ql_add_mul(sum[i], ql_conj(ql_load_complex(QL_STORED, at[i], number)), w);
        }
    }
    char *out = ql_locate(QL_STORED, a->partial_sums.of[work.member], QL_GROUP, work.site);
    QL_UNROLLED (i, QL_GROUP)
        ql_store_complex(QL_STORED, out, i, sum[i], false);
}
QL_KERNEL(segment_products, ql_dense_arguments, 0);

/* An item is one vector of the panel, whose segments are added in order and in double. */
QL_INLINE void add_segments(const ql_dense_arguments *a, ql_work work, ql_sums *sums)
{
    (void)sums;
    const uint32_t i = work.site / QL_LANES, first_lane = work.site % QL_LANES;
    double re[QL_WIDTH] = {0}, im[QL_WIDTH] = {0};
    for (uint32_t segment = 0; segment < a->segments; segment++) {
        const ql_site site = (segment * group_count(a) + i / QL_GROUP) * QL_LANES + first_lane;
        const ql_complex term = ql_load_complex(
            QL_STORED, ql_locate(QL_STORED, a->partial_sums.of[work.member], QL_GROUP, site),
            (int)(i % QL_GROUP));
        for (int lane = 0; lane < QL_WIDTH; lane++) {
            re[lane] += QL_LANE(term.re, lane);
            im[lane] += QL_LANE(term.im, lane);
        }
    }
    ql_number *out = &a->lane_sums[((size_t)work.member * a->stride + i) * QL_LANES + first_lane];
    for (int lane = 0; lane < QL_WIDTH; lane++) {
        out[lane].re = re[lane];
        out[lane].im = im[lane];
    }
}
QL_KERNEL(add_segments, ql_dense_arguments, 0);

/* A member gets, or gains, the panel's vectors times its coefficients. The real and imaginary parts
 * of those have a sum each, which keeps twelve multiply-adds under way. */
QL_INLINE void add_panel(const ql_dense_arguments *a, ql_work work, ql_sums *sums)
{
    (void)sums;
    const ql_scalar *c = (const ql_scalar *)a->coefficients + 2 * (size_t)work.member * a->stride;
    char *out = ql_locate_vector(QL_STORED, a->vectors.of[work.member], a->triples, work.site);
    for (int i = 0; work.leads && i < a->count; i++)
        ql_prefetch(work, ql_locate_vector(QL_STORED, a->basis[i], a->triples, work.ahead),
                    QL_TRIPLE_BYTES(QL_STORED));
    for (int t = 0; t < a->triples; t++) {
        const ql_triple zero = {{ql_zero(), ql_zero(), ql_zero()}};
        ql_triple by_re = a->accumulates ? ql_load_triple(QL_STORED, out, t) : zero, by_im = zero;
        for (size_t i = 0; i < (size_t)a->count; i++) {
            const char *at = ql_locate_vector(QL_STORED, a->basis[i], a->triples, work.site);
            const ql_real re = ql_splat(c[2 * i]), im = ql_splat(c[2 * i + 1]);
            QL_UNROLLED (k, 3) {
                ql_complex v = ql_load_from_triple(QL_STORED, at, t, k);
                v = ql_make(ql_pin(v.re), ql_pin(v.im));
                by_re.c[k] = ql_add_scaled(by_re.c[k], re, v);
                by_im.c[k] = ql_add_scaled(by_im.c[k], im, v);
            }
        }
        QL_UNROLLED (k, 3)
            by_re.c[k] = ql_add_rotated(by_re.c[k], 1, by_im.c[k]);
        ql_store_triple(QL_STORED, out, t, by_re, false);
    }
}
QL_KERNEL(add_panel, ql_dense_arguments, 0);

/* Uniform numbers about zero, which depend on the global site and the draw alone. */
QL_INLINE void fill_noise(const ql_noise_arguments *a, ql_work work, ql_sums *sums)
{
    (void)sums;
    char *out = ql_locate_vector(QL_STORED, a->out, QL_TRIPLES(a->numbers), work.site);
    const philox4x32_key_t key = {{0x4c616e63, 0x7a6f7321}};
    for (int number = 0; number < 3 * QL_TRIPLES(a->numbers); number++) {
        ql_complex value = ql_zero();
        for (int lane = 0; lane < QL_WIDTH && number < a->numbers; lane++) {
            const uint64_t index = ql_global_index(&a->lattice, a->parity, work.site + lane);
            const philox4x32_ctr_t counter = {
                {(uint32_t)index, (uint32_t)(index >> 32), a->draw, (uint32_t)number}};
            const philox4x32_ctr_t bits = philox4x32_R(10, counter, key);
            QL_LANE(value.re, lane) = (ql_scalar)((int32_t)bits.v[0] * 0x1p-31);
            QL_LANE(value.im, lane) = (ql_scalar)((int32_t)bits.v[1] * 0x1p-31);
        }
        ql_store_complex(QL_STORED, out, number, value, false);
    }
}
QL_KERNEL(fill_noise, ql_noise_arguments, 0);

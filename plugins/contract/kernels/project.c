/* From a density to its sums over layers of cells, for many momenta. An item is one sum, which one
 * worker forms in a fixed order; its lanes stay apart, since they lie on different slices. */
#include "plugins/contract/kernels/arguments.h"

#include <quarkline/kernel/algebra.h>

QL_INLINE ql_complex load_lanes(const lane_numbers *numbers, ql_work work)
{
    ql_complex value;
    QL_UNROLLED (lane, QL_WIDTH) {
        QL_LANE(value.re, lane) = numbers->re[(size_t)(work.site % QL_LANES) + lane];
        QL_LANE(value.im, lane) = numbers->im[(size_t)(work.site % QL_LANES) + lane];
    }
    return value;
}

QL_INLINE void store_lanes(lane_numbers *numbers, ql_work work, ql_complex value)
{
    QL_UNROLLED (lane, QL_WIDTH) {
        numbers->re[(size_t)(work.site % QL_LANES) + lane] = QL_LANE(value.re, lane);
        numbers->im[(size_t)(work.site % QL_LANES) + lane] = QL_LANE(value.im, lane);
    }
}

QL_INLINE ql_complex wave(const projection_arguments *a, ql_work work, uint32_t momentum, int axis,
                          uint32_t place)
{
    return load_lanes(&a->waves[axis][(size_t)momentum * a->extent[axis] + place], work);
}

/* Neighbouring items share a plane, so that all but the first find it in cache. */
QL_INLINE void sum_plane(const projection_arguments *a, ql_work work, int group_size)
{
    const uint32_t item = work.site / QL_LANES, groups = a->channels / group_size;
    const uint32_t momentum = a->first_momentum + item / groups % a->momenta;
    const uint32_t planes = item / groups / a->momenta;
    const uint32_t plane = planes % a->extent[2], layer = planes / a->extent[2];
    const int first = (int)(item % groups) * group_size;
    ql_complex sum[CHANNEL_GROUP] = {ql_zero(), ql_zero(), ql_zero(), ql_zero()};
    for (uint32_t j = 0; j < a->extent[1]; j++) {
        const uint32_t start = j * a->stride[1] + plane * a->stride[2] + layer * a->stride[3];
        const ql_complex row_wave = wave(a, work, momentum, 1, j);
        for (uint32_t i = 0; i < a->extent[0]; i++) {
            const ql_site cell = a->cell_at[start + i * a->stride[0]];
            const char *density =
                ql_locate(QL_DOUBLE, a->density[(i + j + plane + layer) % 2], (int)a->channels,
                          cell * QL_LANES + work.site % QL_LANES);
            const ql_complex factor = ql_mul(row_wave, wave(a, work, momentum, 0, i));
            QL_UNROLLED (k, group_size)
                sum[k] = ql_add_mul(sum[k], factor, ql_load_complex(QL_DOUBLE, density, first + k));
        }
    }
    QL_UNROLLED (k, group_size)
        store_lanes(&a->plane_sums[(size_t)item * group_size + k], work, sum[k]);
}

QL_INLINE void sum_planes_of_one(const projection_arguments *a, ql_work work, ql_sums *sums)
{
    (void)sums;
    sum_plane(a, work, 1);
}
QL_KERNEL(sum_planes_of_one, projection_arguments, 0);

QL_INLINE void sum_planes_of_groups(const projection_arguments *a, ql_work work, ql_sums *sums)
{
    (void)sums;
    sum_plane(a, work, CHANNEL_GROUP);
}
QL_KERNEL(sum_planes_of_groups, projection_arguments, 0);

QL_INLINE void sum_layers(const projection_arguments *a, ql_work work, ql_sums *sums)
{
    (void)sums;
    const uint32_t item = work.site / QL_LANES, each_plane = a->momenta * a->channels;
    const uint32_t layer = item / each_plane, within = item % each_plane;
    const uint32_t momentum = a->first_momentum + within / a->channels;
    const lane_numbers *terms = &a->plane_sums[(size_t)layer * a->extent[2] * each_plane + within];
    ql_complex sum = ql_zero();
    for (uint32_t plane = 0; plane < a->extent[2]; plane++, terms += each_plane)
        sum = ql_add_mul(sum, wave(a, work, momentum, 2, plane), load_lanes(terms, work));
    const size_t row = (size_t)momentum * a->extent[3] + layer;
    store_lanes(&a->layer_sums[row * a->channels + within % a->channels], work,
                ql_mul(wave(a, work, momentum, 3, layer), sum));
}
QL_KERNEL(sum_layers, projection_arguments, 0);

/* Between the caller's arrays and fields. */
#include "core/kernels/arguments.h"

#include <quarkline/kernel/vectors.h>

typedef ql_transfer_arguments transfer;

QL_INLINE void find_host_sites(const transfer *a, ql_work work, char *sites[QL_WIDTH])
{
    for (int lane = 0; lane < QL_WIDTH; lane++) {
        const uint32_t position = a->positions[work.member][work.site + lane];
        sites[lane] = a->host + (position - a->first_position) * a->stride;
    }
}

QL_INLINE char *locate_part(const transfer *a, ql_work work, int part)
{
    const void *field = a->field[part].on[work.member];
    return a->in_triples
               ? ql_locate_vector(a->field_precision, field, QL_TRIPLES(a->numbers), work.site)
               : ql_locate(QL_DOUBLE, field, a->numbers, work.site);
}

QL_INLINE ql_real read_host(const transfer *a, char *const sites[QL_WIDTH], int index)
{
    ql_real value = ql_splat(0);
    QL_UNROLLED (lane, QL_WIDTH)
        QL_LANE(value, lane) = a->host_precision == QL_DOUBLE ? ((const double *)sites[lane])[index]
                                                              : ((const float *)sites[lane])[index];
    return value;
}

QL_INLINE void write_host(const transfer *a, char *const sites[QL_WIDTH], int index, ql_real value)
{
    QL_UNROLLED (lane, QL_WIDTH) {
        if (a->host_precision == QL_DOUBLE)
            ((double *)sites[lane])[index] = QL_LANE(value, lane);
        else
            ((float *)sites[lane])[index] = (float)QL_LANE(value, lane);
    }
}

QL_INLINE ql_complex read_number(const transfer *a, char *const sites[QL_WIDTH], const char *field,
                                 int part, int k)
{
    const int index = 2 * (part * a->numbers + k);
    return !sites ? ql_load_number(a->field_precision, field, k)
                  : ql_make(read_host(a, sites, index), read_host(a, sites, index + 1));
}

/* Number k in the other gamma basis: from the host's `sites`, or without those from `field`. */
QL_INLINE ql_complex convert_number(const transfer *a, char *const sites[QL_WIDTH],
                                    const char *field, int part, int k)
{
    if (!a->colours)
        return read_number(a, sites, field, part, k);
    const double *mix = a->mix[k / a->colours];
    ql_complex sum = ql_zero();
    for (int spin = 0; spin < 4; spin++)
        if (mix[spin] != 0)
            sum = ql_add_scaled(
                sum, ql_splat(mix[spin]),
                read_number(a, sites, field, part, spin * a->colours + k % a->colours));
    return sum;
}

QL_INLINE ql_real count_beyond(double limit, ql_real value)
{
    return ql_select(ql_abs(value) <= ql_splat(limit), ql_splat(0), ql_splat(1));
}

/* Numbers past the end of a run are the zeros that fill its last triple. */
QL_INLINE void import_sites(const transfer *a, ql_work work, ql_sums *sums)
{
    char *sites[QL_WIDTH];
    find_host_sites(a, work, sites);
    const int triples = QL_TRIPLES(a->numbers);
    for (int part = 0; part < a->parts; part++) {
        char *field = locate_part(a, work, part);
        for (int t = 0; t < triples; t++) {
            ql_triple v;
            QL_UNROLLED (i, 3) {
                const int k = 3 * t + i;
                v.c[i] = ql_zero();
                if (k >= a->numbers)
                    continue;
                v.c[i] = convert_number(a, sites, NULL, part, k);
                sums->value[0] +=
                    count_beyond(a->limit, v.c[i].re) + count_beyond(a->limit, v.c[i].im);
                if (!a->in_triples)
                    ql_store_complex(QL_DOUBLE, field, k, v.c[i], false);
            }
            if (a->in_triples)
                ql_store_triple(a->field_precision, field, t, v, false);
        }
    }
}
QL_KERNEL(import_sites, transfer, 1);

QL_INLINE void export_sites(const transfer *a, ql_work work, ql_sums *sums)
{
    (void)sums;
    char *sites[QL_WIDTH];
    find_host_sites(a, work, sites);
    for (int part = 0; part < a->parts; part++) {
        const char *field = locate_part(a, work, part);
        for (int k = 0; k < a->numbers; k++) {
            const ql_complex value = convert_number(a, NULL, field, part, k);
            write_host(a, sites, 2 * (part * a->numbers + k), value.re);
            write_host(a, sites, 2 * (part * a->numbers + k) + 1, value.im);
        }
    }
}
QL_KERNEL(export_sites, transfer, 0);

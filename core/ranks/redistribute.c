#include "core/ranks/redistribute.h"

#include "core/members.h"

#include <string.h>

static int parity_at(const ql_block *block, const int x[4])
{
    int sum = 0;
    for (int mu = 0; mu < 4; mu++)
        sum += block->origin[mu] + x[mu];
    return sum % 2;
}

size_t ql_host_position(const ql_host_layout *layout, const ql_block *block, const int x[4])
{
    const int *size = block->extents;
    const size_t index = layout->order > QL_ORDER_CUSTOM
                             ? ql_index_in((int[]){size[2], size[1], size[0], size[3]},
                                           (int[]){x[2], x[1], x[0], x[3]})
                             : ql_index_in(size, x);
    if (ql_is_even_odd(layout->order))
        return (index + parity_at(block, x) * ql_volume_of(block->extents)) / 2;
    return layout->positions ? (size_t)layout->positions[index] : index;
}

static ql_block overlap_of(ql_block a, ql_block b)
{
    for (int mu = 0; mu < 4; mu++) {
        const int a_end = a.origin[mu] + a.extents[mu], b_end = b.origin[mu] + b.extents[mu];
        const int end = a_end < b_end ? a_end : b_end;
        a.origin[mu] = a.origin[mu] > b.origin[mu] ? a.origin[mu] : b.origin[mu];
        a.extents[mu] = end > a.origin[mu] ? end - a.origin[mu] : 0;
    }
    return a;
}

typedef struct {
    const ql_ranks *ranks;
    const ql_rank_grid *grid;
    size_t site_bytes;
    unsigned parities;
} redistribution;

/* Between this rank's part of `own` and the runs for each rank's part of `other`. */
static void copy_runs(const redistribution *job, const ql_spread_array *own,
                      const ql_spread_array *other, ql_runs runs, bool packing)
{
    const ql_block block = own->block_of(job->grid, ql_ranks_own(job->ranks));
    for (int rank = 0; rank < ql_ranks_count(job->ranks); rank++) {
        const ql_block overlap = overlap_of(block, other->block_of(job->grid, rank));
        for (int item = 0; item < runs.counts[rank]; item++) {
            int x[4];
            ql_coordinates_in(overlap.extents, item, x);
            for (int mu = 0; mu < 4; mu++)
                x[mu] += overlap.origin[mu] - block.origin[mu];
            if (!ql_has(job->parities, parity_at(&block, x)))
                continue;
            char *site =
                own->data + ql_host_position(&own->layout, &block, x) * own->layout.site_stride;
            char *slot = (char *)runs.data + ((size_t)runs.starts[rank] + item) * job->site_bytes;
            memcpy(packing ? slot : site, packing ? site : slot, job->site_bytes);
        }
    }
}

static ql_status pack(const redistribution *job, const ql_spread_array *to,
                      const ql_spread_array *from, ql_runs *out)
{
    QL_TRY(ql_runs_create(job->ranks, out));
    const ql_block block = from->block_of(job->grid, ql_ranks_own(job->ranks));
    for (int rank = 0; rank < ql_ranks_count(job->ranks); rank++)
        out->counts[rank] =
            (int)ql_volume_of(overlap_of(block, to->block_of(job->grid, rank)).extents);
    QL_TRY(ql_runs_allocate(job->ranks, out, job->site_bytes));
    copy_runs(job, from, to, *out, true);
    return QL_OK;
}

ql_status ql_redistribute(ql_ranks *ranks, const ql_rank_grid *grid, size_t site_bytes,
                          unsigned parities, ql_spread_array to, ql_spread_array from)
{
    const redistribution job = {ranks, grid, site_bytes, parities};
    ql_runs out = {0}, in = {0};
    ql_status status = pack(&job, &to, &from, &out);
    if (status == QL_OK)
        status = ql_ranks_exchange(ranks, site_bytes, out, &in);
    if (status == QL_OK)
        copy_runs(&job, &to, &from, in, false);
    ql_runs_free(&out);
    ql_runs_free(&in);
    return status;
}

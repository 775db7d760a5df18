#include "core/ranks/grid.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static int even_start(int extent, int parts, int part)
{
    return 2 * (int)((int64_t)(extent / 2) * part / parts);
}

/* The work of the busiest rank: its sites, and more for each one that it sends or has to move. Ties
 * go to the slower directions, whose faces lie together in memory. */
static double cost_of(const int extents[4], const int shape[4])
{
    double volume = 1, extra = 0;
    for (int mu = 0; mu < 4; mu++) {
        if (shape[mu] > extents[mu] / 2)
            return INFINITY;
        const int widest = 2 * ((extents[mu] / 2 + shape[mu] - 1) / shape[mu]);
        volume *= widest;
        extra += shape[mu] > 1 ? 2.0 / widest + 0.01 * (4 - mu) : 0;
        extra += extents[mu] % (2 * shape[mu]) ? 0.01 : 0;
    }
    return volume * (1 + extra);
}

static ql_status choose_shape(const int extents[4], int count, int best[4])
{
    double least = INFINITY;
    int shape[4];
    for (shape[0] = 1; shape[0] <= count; shape[0]++)
        for (shape[1] = 1; count % shape[0] == 0 && shape[0] * shape[1] <= count; shape[1]++) {
            const int rest = count / (shape[0] * shape[1]);
            for (shape[2] = 1; shape[2] <= rest; shape[2]++) {
                shape[3] = rest / shape[2];
                if (ql_volume_of(shape) != (size_t)count || cost_of(extents, shape) >= least)
                    continue;
                least = cost_of(extents, shape);
                memcpy(best, shape, sizeof shape);
            }
        }
    QL_REQUIRE(isfinite(least),
               "lattice %dx%dx%dx%d cannot be split over %d ranks so that each has at least two "
               "sites in every direction",
               extents[0], extents[1], extents[2], extents[3], count);
    return QL_OK;
}

static ql_status choose_shapes(ql_rank_grid *grid, const int wanted[4], int count)
{
    const int *extents = grid->extents;
    int *shape = memcpy(grid->host_shape, wanted, sizeof grid->host_shape);
    if (!shape[0] && !shape[1] && !shape[2] && !shape[3])
        QL_TRY(choose_shape(extents, count, shape));
    double product = 1;
    for (int mu = 0; mu < 4; mu++)
        product *= fmax(shape[mu], 0);
    QL_REQUIRE(product == count, "the grid %dx%dx%dx%d does not match the number of ranks, %d",
               shape[0], shape[1], shape[2], shape[3], count);
    for (int mu = 0; mu < 4; mu++) {
        QL_REQUIRE(shape[mu] <= extents[mu] / 2 || shape[mu] == extents[mu],
                   "the grid has %d ranks along %c, too many for an extent of %d", shape[mu],
                   "xyzt"[mu], extents[mu]);
        grid->redistributes |= extents[mu] % shape[mu] == 0 && extents[mu] / shape[mu] % 2;
    }
    memcpy(grid->field_shape, shape, sizeof grid->field_shape);
    return isfinite(cost_of(extents, shape)) ? QL_OK
                                             : choose_shape(extents, count, grid->field_shape);
}

/* Ranks keep their places where the two shapes are the same, so that few sites move. */
void ql_grid_field_position(const ql_rank_grid *grid, int rank, int position[4])
{
    if (grid->host_positions &&
        !memcmp(grid->field_shape, grid->host_shape, sizeof grid->host_shape))
        memcpy(position, grid->host_positions[rank], sizeof grid->host_positions[rank]);
    else
        ql_coordinates_in(grid->field_shape, rank, position);
}

static ql_status place_ranks(ql_rank_grid *grid, ql_partition partition)
{
    const int count = ql_ranks_count(partition.ranks);
    int own[4];
    ql_coordinates_in(grid->host_shape, ql_ranks_own(partition.ranks), own);
    for (int mu = 0; partition.position && mu < 4; mu++) {
        own[mu] = partition.position[mu];
        QL_REQUIRE(own[mu] >= 0 && own[mu] < grid->host_shape[mu],
                   "the position %d along %c lies outside the grid", own[mu], "xyzt"[mu]);
    }
    QL_TRY(ql_ranks_gather(partition.ranks, own, sizeof own, (void **)&grid->host_positions));
    int *ranks = grid->field_ranks = ql_allocate(count, sizeof *ranks);
    if (!ranks)
        return QL_ERROR_MEMORY;
    for (int rank = 0; rank < count; rank++)
        QL_REQUIRE(ranks[ql_index_in(grid->host_shape, grid->host_positions[rank])]++ == 0,
                   "rank %d has the same position in the grid as another", rank);
    for (int rank = 0; rank < count; rank++) {
        int position[4];
        ql_grid_field_position(grid, rank, position);
        ranks[ql_index_in(grid->field_shape, position)] = rank;
    }
    return QL_OK;
}

ql_status ql_grid_create(ql_partition partition, const int extents[4], ql_rank_grid *out)
{
    *out = (ql_rank_grid){0};
    for (int mu = 0; mu < 4; mu++) {
        QL_REQUIRE(extents[mu] >= 2 && extents[mu] % 2 == 0,
                   "lattice %dx%dx%dx%d: the extent in %c is %s; every extent must be even and at "
                   "least 2",
                   extents[0], extents[1], extents[2], extents[3], "xyzt"[mu],
                   extents[mu] < 1 ? "not positive" : "odd");
        out->extents[mu] = extents[mu];
        QL_EXPECT_SAME(partition.ranks, extents[mu], partition.grid[mu]);
    }
    QL_TRY(choose_shapes(out, partition.grid, ql_ranks_count(partition.ranks)));
    return partition.ranks ? place_ranks(out, partition) : QL_OK;
}

void ql_grid_free(ql_rank_grid *grid)
{
    free(grid->host_positions);
    free(grid->field_ranks);
}

static ql_block block_at(const int extents[4], const int shape[4], const int position[4],
                         bool may_be_odd)
{
    ql_block block;
    for (int mu = 0; mu < 4; mu++) {
        const int extent = extents[mu], parts = shape[mu], part = position[mu];
        const bool equal = may_be_odd && extent % parts == 0;
        block.origin[mu] = equal ? extent / parts * part : even_start(extent, parts, part);
        block.extents[mu] =
            equal ? extent / parts : even_start(extent, parts, part + 1) - block.origin[mu];
    }
    return block;
}

ql_block ql_grid_host_block(const ql_rank_grid *grid, int rank)
{
    return block_at(grid->extents, grid->host_shape,
                    grid->host_positions ? grid->host_positions[rank] : (int[4]){0}, true);
}

ql_block ql_grid_field_block(const ql_rank_grid *grid, int rank)
{
    int position[4];
    ql_grid_field_position(grid, rank, position);
    return block_at(grid->extents, grid->field_shape, position, false);
}

int ql_grid_owner(const ql_rank_grid *grid, const int x[4], uint32_t *index)
{
    int position[4], local[4];
    for (int mu = 0; mu < 4; mu++) {
        const int extent = grid->extents[mu];
        local[mu] = (x[mu] % extent + extent) % extent;
        position[mu] =
            (int)(((int64_t)(local[mu] / 2 + 1) * grid->field_shape[mu] - 1) / (extent / 2));
    }
    const ql_block block = block_at(grid->extents, grid->field_shape, position, false);
    for (int mu = 0; mu < 4; mu++)
        local[mu] -= block.origin[mu];
    *index = (uint32_t)ql_index_in(block.extents, local);
    return grid->field_ranks[ql_index_in(grid->field_shape, position)];
}

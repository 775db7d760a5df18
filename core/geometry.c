#include "core/geometry.h"

#include "core/error.h"

#include <stdlib.h>

static int direction_of_bit(const ql_geometry *geometry, int bit)
{
    return bit < geometry->pivot ? bit : bit + 1;
}

static void advance(const ql_geometry *geometry, int x[4], int mu, int distance)
{
    const int extent = geometry->block.extents[mu];
    x[mu] = (x[mu] + distance % extent + extent) % extent;
}

/* Half an extent along each direction that `lane` names. Where that would change parity, half an
 * extent along the pivot changes it back. Doing this twice does nothing. */
static void translate(const ql_geometry *geometry, int x[4], unsigned lane)
{
    for (int bit = 0; bit < 3; bit++) {
        const int mu = direction_of_bit(geometry, bit), half = geometry->block.extents[mu] / 2;
        if (!(lane >> bit & 1))
            continue;
        advance(geometry, x, mu, half);
        if (half % 2)
            advance(geometry, x, geometry->pivot, geometry->block.extents[geometry->pivot] / 2);
    }
}

ql_site ql_geometry_site(const ql_geometry *geometry, int x[4])
{
    unsigned lane = 0;
    for (int bit = 0; bit < 3; bit++) {
        const int mu = direction_of_bit(geometry, bit);
        lane |= (unsigned)(x[mu] >= geometry->reduced[mu]) << bit;
    }
    translate(geometry, x, lane);
    return geometry->cell_at[ql_index_in(geometry->reduced, x)] * QL_LANES + lane;
}

/* An odd half-extent has to be the pivot if there is one. Beyond that a split direction is best:
 * its faces are whole cells. Of odd ones the first is best: a step across another's middle also
 * moves half-way along the pivot, which must not lead to another thread's cells. */
static int pivot_merit(const ql_geometry *geometry, int mu)
{
    const int odd = geometry->block.extents[mu] / 2 % 2;
    return 8 * odd + 4 * (int)(geometry->split >> mu & 1) + (odd ? 3 - mu : mu);
}

ql_status ql_geometry_plan(ql_geometry *geometry, const ql_rank_grid *grid, int rank)
{
    *geometry = (ql_geometry){.block = ql_grid_field_block(grid, rank)};
    const int *extents = geometry->block.extents;
    double volume = 1;
    for (int mu = 0; mu < 4; mu++) {
        volume *= extents[mu];
        geometry->split |= (unsigned)(grid->field_shape[mu] > 1) << mu;
        if (pivot_merit(geometry, mu) >= pivot_merit(geometry, geometry->pivot))
            geometry->pivot = mu;
    }
    QL_REQUIRE(volume <= UINT32_MAX, "%dx%dx%dx%d is too large: a rank holds fewer than 2^32 sites",
               extents[0], extents[1], extents[2], extents[3]);
    for (int mu = 0; mu < 4; mu++)
        geometry->reduced[mu] = mu == geometry->pivot ? extents[mu] : extents[mu] / 2;
    geometry->sites = (ql_site)(volume / 2);
    geometry->cells = geometry->sites / QL_LANES;
    geometry->first_ghost = (geometry->sites + QL_WARP - 1) / QL_WARP * QL_WARP;
    return QL_OK;
}

/* Direction `place` from the fastest to the slowest. That is the last split one, or else time, so
 * the cells that need ghosts stand together. */
static int direction_in_order(const ql_geometry *geometry, int place)
{
    const int slowest = geometry->split ? 31 - __builtin_clz(geometry->split) : 3;
    return place == 3 ? slowest : place + (place >= slowest);
}

/* Numbers the cells of one column: a box, swept along the slowest direction. */
static void number_column(ql_geometry *geometry, const int from[3], const int to[3],
                          uint32_t next[2])
{
    int x[4], *along[4];
    for (int place = 0; place < 4; place++)
        along[place] = &x[direction_in_order(geometry, place)];
    for (*along[3] = 0; *along[3] < geometry->reduced[direction_in_order(geometry, 3)]; ++*along[3])
        for (*along[2] = from[2]; *along[2] < to[2]; ++*along[2])
            for (*along[1] = from[1]; *along[1] < to[1]; ++*along[1])
                for (*along[0] = from[0]; *along[0] < to[0]; ++*along[0])
                    geometry->cell_at[ql_index_in(geometry->reduced, x)] =
                        next[(x[0] + x[1] + x[2] + x[3]) % 2]++;
}

/* Columns are narrow enough for a few time slices to stay in the last cache level. Narrower ones,
 * which would fit the second level, lose more by breaking up the hardware's prefetching. */
static void number_cells(ql_geometry *geometry)
{
    enum { SLICE_CELLS = 2048, WIDEST = 32, DEEPEST = 16 };
    int counts[3], extents[3], room = SLICE_CELLS;
    for (int mu = 0; mu < 3; mu++) {
        const int most = mu == 0 ? WIDEST : mu == 1 ? DEEPEST : room;
        extents[mu] = geometry->reduced[direction_in_order(geometry, mu)];
        counts[mu] = (extents[mu] - 1) / most + 1;
        room /= (extents[mu] - 1) / counts[mu] + 1;
    }
    uint32_t next[2] = {0, 0};
    for (int column = 0; column < counts[0] * counts[1] * counts[2]; column++) {
        int from[3], to[3];
        for (int mu = 0, rest = column; mu < 3; rest /= counts[mu++]) {
            const int64_t extent = extents[mu];
            from[mu] = (int)(extent * (rest % counts[mu]) / counts[mu]);
            to[mu] = (int)(extent * (rest % counts[mu] + 1) / counts[mu]);
        }
        number_column(geometry, from, to, next);
    }
}

ql_status ql_geometry_build(ql_geometry *geometry)
{
    geometry->cell_at = ql_allocate(2 * (size_t)geometry->cells, sizeof(uint32_t));
    for (int parity = 0; parity < 2; parity++)
        geometry->lexicographic[parity] = ql_allocate(geometry->sites, sizeof(uint32_t));
    if (!geometry->cell_at || !geometry->lexicographic[0] || !geometry->lexicographic[1])
        return QL_ERROR_MEMORY;
    number_cells(geometry);
#pragma omp parallel for schedule(static) num_threads(geometry->threads)
    for (uint32_t index = 0; index < 2 * geometry->sites; index++) {
        int x[4];
        ql_coordinates_in(geometry->block.extents, index, x);
        const int parity = (x[0] + x[1] + x[2] + x[3]) % 2;
        geometry->lexicographic[parity][ql_geometry_site(geometry, x)] = index;
    }
    return QL_OK;
}

void ql_geometry_free(ql_geometry *geometry)
{
    free(geometry->cell_at);
    free(geometry->lexicographic[0]);
    free(geometry->lexicographic[1]);
}

void ql_geometry_wraps(const ql_geometry *geometry, const int extents[4], int parity,
                       uint8_t *wraps)
{
#pragma omp parallel for schedule(static) num_threads(geometry->threads)
    for (size_t cell = 0; cell < geometry->cells; cell++) {
        unsigned lanes[QL_LEGS] = {0};
        for (int lane = 0; lane < QL_LANES; lane++) {
            int x[4];
            ql_coordinates_in(geometry->block.extents,
                              geometry->lexicographic[parity][cell * QL_LANES + lane], x);
            for (int mu = 0; mu < 4; mu++) {
                x[mu] += geometry->block.origin[mu];
                lanes[mu] |= (unsigned)(x[mu] == extents[mu] - 1) << lane;
                lanes[QL_BACKWARD + mu] |= (unsigned)(x[mu] == 0) << lane;
            }
        }
        for (int leg = 0; leg < QL_LEGS; leg++)
            wraps[cell * QL_LEGS + leg] = (uint8_t)lanes[leg];
    }
}

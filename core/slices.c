#include "core/lattice.h"

#include <quarkline/plugin/slices.h>
#include <stdlib.h>
#include <string.h>

ql_cell_lattice ql_lattice_cells(const ql_lattice *lattice)
{
    const ql_geometry *geometry = &lattice->geometry;
    ql_cell_lattice cells = {.cell_at = geometry->cell_at, .count = 2 * (size_t)geometry->cells};
    memcpy(cells.extents, geometry->reduced, sizeof cells.extents);
    return cells;
}

/* Lanes differ by translations, so one cell stands for all that share its place along mu. */
void ql_lane_coordinates(const ql_lattice *lattice, int mu, int place, int out[QL_LANES])
{
    const ql_geometry *geometry = &lattice->geometry;
    int x[4] = {0};
    x[mu] = place;
    const size_t cell = geometry->cell_at[ql_index_in(geometry->reduced, x)];
    for (int lane = 0; lane < QL_LANES; lane++) {
        ql_coordinates_in(geometry->block.extents,
                          geometry->lexicographic[place % 2][cell * QL_LANES + lane], x);
        out[lane] = geometry->block.origin[mu] + x[mu];
    }
}

void ql_run_on_items(ql_lattice *lattice, const ql_launch *launch, uint32_t count)
{
    ql_device_launch(lattice->device, launch, (ql_region){NULL, 0, count, count});
}

static ql_status run_on_layer(ql_lattice *lattice, const ql_launch *launch, int parity, int mu,
                              int place)
{
    const ql_geometry *geometry = &lattice->geometry;
    int layer[4];
    memcpy(layer, geometry->reduced, sizeof layer);
    layer[mu] = 1;
    const size_t size = ql_volume_of(layer);
    uint32_t *cells = ql_allocate(size, sizeof *cells), count = 0;
    if (!cells)
        return QL_ERROR_MEMORY;
    for (size_t index = 0; index < size; index++) {
        int x[4];
        ql_coordinates_in(layer, index, x);
        x[mu] = place;
        if ((x[0] + x[1] + x[2] + x[3]) % 2 == parity)
            cells[count++] = geometry->cell_at[ql_index_in(geometry->reduced, x)];
    }
    void *list = NULL;
    const ql_status status = ql_memory_upload(lattice, cells, size * sizeof *cells, &list);
    if (status == QL_OK)
        ql_device_launch(lattice->device, launch, (ql_region){list, 0, count, count});
    ql_memory_recycle(lattice, list);
    free(cells);
    return status;
}

ql_status ql_run_on_slice(ql_lattice *lattice, const ql_launch *launch, int parity, int mu,
                          int slice, unsigned *lanes)
{
    QL_TRY(ql_ranks_doubt(lattice->ranks)); /* also on the ranks that hold none of it */
    for (int place = 0; place < lattice->geometry.reduced[mu]; place++) {
        int coordinates[QL_LANES];
        ql_lane_coordinates(lattice, mu, place, coordinates);
        *lanes = 0;
        for (int lane = 0; lane < QL_LANES; lane++)
            *lanes |= (unsigned)(coordinates[lane] == slice) << lane;
        if (*lanes)
            QL_TRY(run_on_layer(lattice, launch, parity, mu, place));
    }
    return QL_OK;
}

ql_status ql_memory_download(ql_lattice *lattice, void *host, const void *memory, size_t bytes)
{
    ql_device *device = lattice->device;
    QL_TRY(ql_ranks_doubt(lattice->ranks));
    if (!device->failure[0])
        device->operations->copy(device, host, memory, bytes, QL_TO_HOST);
    return ql_device_wait(device);
}

ql_status ql_sum_over_ranks(ql_lattice *lattice, double *values, int count)
{
    ql_ranks_reduce(lattice->ranks, values, count, false);
    return ql_ranks_doubt(lattice->ranks);
}

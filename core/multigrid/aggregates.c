#include "core/multigrid/aggregates.h"

#include <math.h>
#include <stdlib.h>

ql_blocking ql_choose_blocking(const ql_lattice *lattice, int side)
{
    ql_blocking blocking = {.smallest = 1};
    for (int mu = 0; mu < 4; mu++) {
        const int half = lattice->grid.extents[mu] / 2 / lattice->grid.field_shape[mu];
        const int pieces = (int)fmax(1, round((double)half / side));
        blocking.own[mu] = 2 * pieces;
        blocking.smallest *= half / pieces;
    }
    return blocking;
}

/* The host's copies of the tables. */
typedef struct {
    uint32_t *group_of[2], *cells[2], *starts[2], *from_groups[2], *to_groups;
    uint8_t *leaving[2];
} host_tables;

/* The aggregate's coordinate, which goes on counting past either end of the rank's block. */
static int piece_of(const ql_aggregates *aggregates, int mu, int x)
{
    const int extent = aggregates->fine->geometry.block.extents[mu],
              pieces = aggregates->coarse->geometry.block.extents[mu];
    return (int)((int64_t)(x + extent) * pieces / extent) - pieces;
}

/* As 2 site + parity. */
static uint32_t coarse_site_of(const ql_aggregates *aggregates, int parity, ql_site site,
                               uint8_t *leaving)
{
    const ql_geometry *fine = &aggregates->fine->geometry;
    int x[4], sum = 0;
    ql_coordinates_in(fine->block.extents, fine->lexicographic[parity][site], x);
    *leaving = 0;
    for (int mu = 0; mu < 4; mu++) {
        const int piece = piece_of(aggregates, mu, x[mu]);
        *leaving |= (piece_of(aggregates, mu, x[mu] + 1) != piece) << mu |
                    (piece_of(aggregates, mu, x[mu] - 1) != piece) << (QL_BACKWARD + mu);
        sum += x[mu] = piece;
    }
    return 2 * ql_geometry_site(&aggregates->coarse->geometry, x) + sum % 2;
}

/* Groups are numbered as their first cells come. */
static void find_groups(const ql_aggregates *aggregates, const host_tables *host)
{
    const uint32_t unseen = UINT32_MAX;
    uint32_t groups = 0;
    for (ql_site site = 0; site < aggregates->count; site++)
        host->from_groups[site % 2][site / 2] = unseen;
    for (int parity = 0; parity < 2; parity++)
        for (uint32_t cell = 0; cell < aggregates->fine->geometry.cells; cell++) {
            uint8_t *leaving = &host->leaving[parity][cell];
            const uint32_t first = coarse_site_of(aggregates, parity, cell * QL_LANES, leaving);
            const uint32_t *source = &host->from_groups[first % 2][first / 2];
            const bool is_new = *source == unseen;
            for (int lane = 0; lane < QL_LANES && is_new; lane++) {
                const uint32_t site =
                    coarse_site_of(aggregates, parity, cell * QL_LANES + lane, leaving);
                host->to_groups[groups * QL_LANES + lane] = site;
                host->from_groups[site % 2][site / 2] = 2 * (groups * QL_LANES + lane);
            }
            groups += is_new;
            host->group_of[parity][cell] = *source / 2 / QL_LANES;
        }
}

static void list_cells(const ql_aggregates *aggregates, const host_tables *host, int parity)
{
    const uint32_t cells = aggregates->fine->geometry.cells, *group_of = host->group_of[parity];
    uint32_t *starts = host->starts[parity];
    for (uint32_t cell = 0; cell < cells; cell++)
        starts[group_of[cell]]++;
    for (uint32_t group = 0; group < aggregates->count / QL_LANES; group++)
        starts[group + 1] += starts[group];
    for (uint32_t cell = cells; cell-- > 0;)
        host->cells[parity][--starts[group_of[cell]]] = cell;
}

typedef struct {
    void *host;         /* where the host's pointer is kept */
    const void *device; /* likewise */
    size_t bytes;
} table_entry;

enum { TABLES = 11 };

static void list_tables(ql_aggregates *aggregates, host_tables *host, table_entry entries[TABLES])
{
    const size_t word = sizeof(uint32_t), cells = aggregates->fine->geometry.cells,
                 count = aggregates->count;
    ql_aggregate_tables *tables = &aggregates->tables;
    *entries++ = (table_entry){&host->to_groups, &aggregates->to_groups, count * word};
    for (int p = 0; p < 2; p++) {
        *entries++ = (table_entry){&host->group_of[p], &tables->group_of[p], cells * word};
        *entries++ = (table_entry){&host->cells[p], &tables->cells[p], cells * word};
        *entries++ =
            (table_entry){&host->starts[p], &tables->starts[p], (count / QL_LANES + 1) * word};
        *entries++ = (table_entry){&host->leaving[p], &tables->leaving[p], cells};
        *entries++ =
            (table_entry){&host->from_groups[p], &aggregates->from_groups[p], count / 2 * word};
    }
}

ql_status ql_aggregates_create(ql_lattice *fine, ql_blocking blocking, ql_aggregates *out)
{
    *out = (ql_aggregates){.fine = fine, .count = (ql_site)ql_volume_of(blocking.own)};
    QL_TRY(ql_lattice_coarser(fine, blocking.own, &out->coarse));
    host_tables host = {0};
    table_entry entries[TABLES];
    list_tables(out, &host, entries);
    ql_status status = QL_OK;
    for (int i = 0; i < TABLES && status == QL_OK; i++) {
        *(void **)entries[i].host = ql_allocate(entries[i].bytes, 1);
        status = *(void **)entries[i].host ? QL_OK : QL_ERROR_MEMORY;
    }
    if (status == QL_OK) {
        find_groups(out, &host);
        list_cells(out, &host, QL_EVEN);
        list_cells(out, &host, QL_ODD);
    }
    for (int i = 0; i < TABLES; i++) {
        if (status == QL_OK)
            status = ql_memory_upload(fine, *(void **)entries[i].host, entries[i].bytes,
                                      (void **)entries[i].device);
        free(*(void **)entries[i].host);
    }
    return status;
}

void ql_aggregates_free(ql_aggregates *aggregates)
{
    if (!aggregates->fine)
        return;
    table_entry entries[TABLES];
    list_tables(aggregates, &(host_tables){0}, entries);
    for (int i = 0; i < TABLES; i++)
        ql_memory_free(aggregates->fine, *(void **)entries[i].device);
    ql_lattice_destroy(aggregates->coarse);
}

size_t ql_grouped_bytes(const ql_aggregates *aggregates, size_t numbers)
{
    return (aggregates->count + (size_t)QL_WARP - 1) / QL_WARP * QL_WARP * numbers * 2 *
           sizeof(float);
}

void ql_run_on_groups(const ql_aggregates *aggregates, ql_launch launch)
{
    launch.kernels = QL_OWN_KERNELS;
    launch.precision = QL_SINGLE;
    ql_device_launch(aggregates->fine->device, &launch, ql_whole(aggregates->count));
    ql_collect(aggregates->fine, &launch, ql_whole(aggregates->count));
}

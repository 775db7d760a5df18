#include "core/lattice.h"

#include "core/halo/halo.h"
#include "core/log.h"
#include "core/members.h"
#include "core/profile.h"

#include <omp.h>
#include <stdlib.h>
#include <string.h>

static void fill_table(const ql_lattice *lattice, ql_table table, int parity, void *host)
{
    const ql_geometry *geometry = &lattice->geometry;
    if (table == QL_TABLE_WRAPS) {
        ql_geometry_wraps(geometry, lattice->grid.extents, parity, host);
    } else if (table == QL_TABLE_STEP_1 || table == QL_TABLE_STEP_3) {
        ql_ghosts_steps(geometry, &lattice->ghosts, parity, table == QL_TABLE_STEP_1 ? 1 : 3, host);
    } else {
        for (ql_site site = 0; site < geometry->sites; site++) {
            const uint32_t index = geometry->lexicographic[parity][site];
            ((uint32_t *)host)[site] =
                table == QL_TABLE_EVEN_ODD ? index / 2 + (uint32_t)parity * geometry->sites : index;
        }
    }
}

ql_status ql_lattice_table(ql_lattice *lattice, ql_table table, int parity, const void **out)
{
    _Static_assert((int)QL_LEGS == (int)QL_LANES,
                   "every table has as many entries as there are sites");
    void **slot = &lattice->tables[table][parity];
    QL_TRY(ql_ranks_doubt(lattice->ranks));
    if (!*slot) {
        const size_t bytes =
            ql_extended_sites(lattice) * (table == QL_TABLE_WRAPS ? 1 : sizeof(uint32_t));
        void *host = ql_allocate(bytes, 1);
        if (!host)
            return QL_ERROR_MEMORY;
        fill_table(lattice, table, parity, host);
        const ql_status status = ql_memory_upload(lattice, host, bytes, slot);
        free(host);
        QL_TRY(status);
    }
    *out = *slot;
    return QL_OK;
}

ql_status ql_lattice_steps(ql_lattice *lattice, int distance, ql_steps *out)
{
    QL_REQUIRE(distance == 1 || distance == 3, "steps of %d links: only 1 and 3 exist", distance);
    for (int parity = 0; parity < 2; parity++)
        QL_TRY(ql_lattice_table(lattice, distance == 1 ? QL_TABLE_STEP_1 : QL_TABLE_STEP_3, parity,
                                (const void **)&out->from[parity]));
    return QL_OK;
}

ql_coordinates ql_lattice_coordinates(const ql_lattice *lattice)
{
    void *const *table = lattice->tables[QL_TABLE_LEXICOGRAPHIC];
    ql_coordinates coordinates = {.lexicographic = {table[0], table[1]}};
    for (int mu = 0; mu < 4; mu++) {
        coordinates.block_origin[mu] = lattice->geometry.block.origin[mu];
        coordinates.block_extents[mu] = lattice->geometry.block.extents[mu];
        coordinates.extents[mu] = lattice->grid.extents[mu];
    }
    return coordinates;
}

double ql_lattice_volume(const ql_lattice *lattice)
{
    return (double)ql_volume_of(lattice->grid.extents);
}

ql_block ql_lattice_block(const ql_lattice *lattice)
{
    return ql_grid_host_block(&lattice->grid, ql_ranks_own(lattice->ranks));
}

void ql_lattice_grid(const ql_lattice *lattice, int grid[4])
{
    memcpy(grid, lattice->grid.host_shape, sizeof lattice->grid.host_shape);
}

/* Messages are in the device's own layout, so every rank needs the same kind. */
static ql_status open_device(ql_lattice *lattice, ql_device_kind kind, const int *gpu)
{
    const ql_channel *channel =
        lattice->ranks ? &lattice->ranks->channel : &(ql_channel){.node_count = 1};
    QL_TRY(ql_device_open(
        kind,
        (ql_device_request){lattice->geometry.cells, channel->node_rank, channel->node_count, gpu},
        &lattice->device));
    const ql_device *device = lattice->device;
    const double sharers = device->kind == QL_DEVICE_CPU ? channel->node_count : 1;
    double most[] = {device->target, -(double)device->target,
                     2.0 * lattice->geometry.sites * sharers / (double)device->memory_bytes};
    ql_ranks_reduce(lattice->ranks, most, 3, true);
    QL_TRY(ql_ranks_doubt(lattice->ranks));
    QL_REQUIRE(most[0] == -most[1], "the ranks have different kinds of device or instruction sets; "
                                    "QUARKLINE_DEVICE and QUARKLINE_ISA choose one for all");
    lattice->memory_per_site = 1 / most[2];
    return QL_OK;
}

/* Reading a profile is collective, so if any rank asks for one, all keep one. */
static ql_status start_monitoring(ql_lattice *lattice, double born)
{
    bool wanted = false;
    QL_TRY(ql_log_check_environment());
    QL_TRY(ql_profile_wanted(&wanted));
    double any = wanted;
    ql_ranks_reduce(lattice->ranks, &any, 1, true);
    QL_TRY(ql_ranks_doubt(lattice->ranks));
    const int *size = lattice->grid.extents, *grid = lattice->grid.host_shape;
    ql_log(lattice, QL_LOG_INFO, "lattice %dx%dx%dx%d on %dx%dx%dx%d ranks: %s (%s)", size[0],
           size[1], size[2], size[3], grid[0], grid[1], grid[2], grid[3],
           lattice->device->kind == QL_DEVICE_CPU ? "cpu" : "cuda", lattice->device->description);
    return any > 0 ? ql_profile_open(lattice, born) : QL_OK;
}

static ql_status make_tables(ql_lattice *lattice)
{
    lattice->geometry.threads = ql_device_threads(lattice->device);
    QL_TRY(ql_geometry_build(&lattice->geometry));
    QL_TRY(ql_ghosts_find(&lattice->geometry, &lattice->ghosts));
    const void *table = NULL;
    for (int parity = 0; parity < 2; parity++)
        QL_TRY(ql_lattice_table(lattice, QL_TABLE_LEXICOGRAPHIC, parity, &table));
    return ql_wait(lattice);
}

static ql_status set_up(ql_lattice *lattice, ql_partition partition, const int extents[4],
                        ql_device_kind device)
{
    const double born = omp_get_wtime();
    QL_REQUIRE(extents, "the lattice's extents are NULL");
    QL_REQUIRE(device <= QL_DEVICE_CUDA, "unknown device kind %d", (int)device);
    lattice->ranks = partition.ranks;
    QL_TRY(ql_grid_create(partition, extents, &lattice->grid));
    QL_TRY(ql_geometry_plan(&lattice->geometry, &lattice->grid, ql_ranks_own(lattice->ranks)));
    QL_TRY(open_device(lattice, device, partition.gpu));
    /* Refuse now what could never be used, rather than after filling gigabytes of tables. */
    const double link_bytes = 4 * 9 * sizeof(ql_number);
    if (link_bytes > lattice->memory_per_site)
        return QL_FAIL(QL_ERROR_MEMORY,
                       "lattice %dx%dx%dx%d is too large: its links alone take %.0f GB of memory, "
                       "and there are %.0f GB",
                       extents[0], extents[1], extents[2], extents[3],
                       link_bytes * ql_lattice_volume(lattice) / 1e9,
                       lattice->memory_per_site * ql_lattice_volume(lattice) / 1e9);
    QL_TRY(make_tables(lattice));
    QL_TRY(start_monitoring(lattice, born));
    ql_profile_turn(lattice, QL_PHASE_OUTSIDE);
    return QL_OK;
}

ql_status ql_lattice_coarser(const ql_lattice *fine, const int own[4], ql_lattice **out)
{
    QL_TRY(ql_ranks_doubt(fine->ranks));
    ql_lattice *lattice = *out = ql_allocate(1, sizeof *lattice);
    if (!lattice)
        return QL_ERROR_MEMORY;
    *lattice = (ql_lattice){.ranks = fine->ranks,
                            .memory_per_site = fine->memory_per_site,
                            .device = fine->device,
                            .stopwatch = fine->stopwatch,
                            .borrows_device = true};
    int extents[4], position[4];
    ql_grid_field_position(&fine->grid, ql_ranks_own(fine->ranks), position);
    ql_partition partition = {.ranks = fine->ranks, .position = position};
    for (int mu = 0; mu < 4; mu++) {
        partition.grid[mu] = fine->grid.field_shape[mu];
        extents[mu] = own[mu] * partition.grid[mu];
    }
    QL_TRY(ql_grid_create(partition, extents, &lattice->grid));
    QL_TRY(ql_geometry_plan(&lattice->geometry, &lattice->grid, ql_ranks_own(lattice->ranks)));
    return make_tables(lattice);
}

ql_status ql_lattice_create_on(ql_partition partition, const int extents[4], ql_device_kind device,
                               ql_lattice **out)
{
    if (ql_ranks_count(partition.ranks) == 1)
        partition.ranks = NULL;
    ql_lattice *lattice = ql_allocate(1, sizeof *lattice);
    ql_status status = !out      ? QL_FAIL(QL_ERROR_ARGUMENT, "the place for the lattice is NULL")
                       : lattice ? set_up(lattice, partition, extents, device)
                                 : QL_ERROR_MEMORY;
    status = ql_ranks_agree(partition.ranks, status);
    if (out)
        *out = status == QL_OK ? lattice : NULL;
    if (!out || status != QL_OK)
        ql_lattice_destroy(lattice);
    return status;
}

ql_status ql_lattice_create(const int extents[4], ql_device_kind device, ql_lattice **out)
{
    return ql_lattice_create_on((ql_partition){0}, extents, device, out);
}

void ql_lattice_destroy(ql_lattice *lattice)
{
    if (!lattice)
        return;
    if (lattice->device) {
        ql_halos_free(lattice);
        ql_memory_free_spares(lattice);
        for (int table = 0; table < QL_TABLE_COUNT; table++)
            for (int parity = 0; parity < 2; parity++)
                ql_memory_free(lattice, lattice->tables[table][parity]);
        if (!lattice->borrows_device) {
            ql_profile_close(lattice);
            lattice->device->operations->close(lattice->device);
        }
    }
    ql_ghosts_free(&lattice->ghosts);
    ql_geometry_free(&lattice->geometry);
    ql_grid_free(&lattice->grid);
    free(lattice);
}

ql_device_kind ql_lattice_device(const ql_lattice *lattice)
{
    return lattice->device->kind;
}

int ql_lattice_threads(const ql_lattice *lattice)
{
    return ql_device_threads(lattice->device);
}

const char *ql_lattice_device_description(const ql_lattice *lattice)
{
    return lattice->device->description;
}

void ql_collect(ql_lattice *lattice, const ql_launch *launch, ql_region region)
{
    if (!launch->sums || !launch->members)
        return;
    ql_profile_turn(lattice, QL_PHASE_REDUCTIONS);
    ql_device_collect(lattice->device, launch, region);
    ql_member_sums packed;
    int count = 0;
    QL_FOR_MEMBERS (m, launch->members)
        memcpy(packed.of[count++], launch->sums->of[m], sizeof packed.of[0]);
    ql_ranks_reduce(lattice->ranks, (double *)&packed, count * QL_MAX_SUMS, launch->maximum);
    count = 0;
    QL_FOR_MEMBERS (m, launch->members)
        memcpy(launch->sums->of[m], packed.of[count++], sizeof packed.of[0]);
    ql_profile_turn(lattice, QL_PHASE_KERNELS);
}

void ql_run(ql_lattice *lattice, const ql_launch *launch)
{
    ql_profile_turn(lattice, QL_PHASE_KERNELS);
    ql_device_launch(lattice->device, launch, ql_whole(lattice->geometry.sites));
    ql_collect(lattice, launch, ql_whole(lattice->geometry.sites));
}

ql_status ql_wait(ql_lattice *lattice)
{
    QL_TRY(ql_device_wait(lattice->device));
    if (!lattice->ranks)
        return QL_OK;
    QL_PROFILE_AS(lattice, QL_PHASE_REDUCTIONS);
    /* Another rank's device failure has made this one's sums NaN, and is the thing to report. */
    return ql_ranks_vote(lattice->ranks);
}

ql_status ql_agree(ql_lattice *lattice, ql_status status)
{
    if (lattice) {
        if (lattice->ranks)
            ql_profile_turn(lattice, QL_PHASE_REDUCTIONS);
        status = ql_ranks_agree(lattice->ranks, status);
        ql_profile_turn(lattice, QL_PHASE_OUTSIDE);
    }
    if (status != QL_OK)
        ql_log(lattice, QL_LOG_WARNING, "a call failed: %s", ql_last_error());
    return status;
}

void ql_run_on_links(ql_lattice *lattice, ql_kernel_table kernels, const char *name,
                     const void *arguments, double totals[QL_MAX_SUMS])
{
    ql_member_sums sums;
    ql_run(lattice, &(ql_launch){.kernels = kernels,
                                 .name = name,
                                 .arguments = arguments,
                                 .members = QL_BOTH_PARITIES,
                                 .share_links = true,
                                 .sums = totals ? &sums : NULL});
    for (int i = 0; totals && i < QL_MAX_SUMS; i++)
        totals[i] = sums.of[QL_EVEN][i] + sums.of[QL_ODD][i];
}

#include "core/lattice.h"

#include <stdlib.h>

static void fill_table(const ql_geometry *geometry, ql_table table, int parity, void *host)
{
    if (table == QL_TABLE_WRAPS) {
        ql_geometry_wraps(geometry, parity, host);
    } else if (table == QL_TABLE_STEP_1 || table == QL_TABLE_STEP_3) {
        ql_geometry_steps(geometry, parity, table == QL_TABLE_STEP_1 ? 1 : 3, host);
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
    if (!*slot) {
        const ql_geometry *geometry = &lattice->geometry;
        const size_t bytes = geometry->sites * (table == QL_TABLE_WRAPS ? 1 : sizeof(uint32_t));
        void *host = ql_allocate(bytes, 1);
        if (!host)
            return QL_ERROR_MEMORY;
        fill_table(geometry, table, parity, host);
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
    const int *extents = lattice->geometry.extents;
    void *const *table = lattice->tables[QL_TABLE_LEXICOGRAPHIC];
    return (ql_coordinates){{table[0], table[1]}, {extents[0], extents[1], extents[2], extents[3]}};
}

double ql_lattice_volume(const ql_lattice *lattice)
{
    return 2.0 * lattice->geometry.sites;
}

static ql_status set_up(ql_lattice *lattice, const int extents[4], ql_device_kind device)
{
    QL_TRY(ql_geometry_plan(&lattice->geometry, extents));
    QL_TRY(ql_device_open(device, lattice->geometry.sites, &lattice->device));
    /* Refuse now what could never be used, rather than after filling gigabytes of tables. */
    const double link_bytes = ql_lattice_volume(lattice) * 4 * 9 * sizeof(ql_number);
    if (link_bytes > (double)lattice->device->memory_bytes)
        return QL_FAIL(QL_ERROR_MEMORY,
                       "lattice %dx%dx%dx%d is too large: its links alone take %.0f GB of memory, "
                       "and the device has %.0f GB",
                       extents[0], extents[1], extents[2], extents[3], link_bytes / 1e9,
                       (double)lattice->device->memory_bytes / 1e9);
    QL_TRY(ql_geometry_build(&lattice->geometry));
    const void *table = NULL;
    for (int parity = 0; parity < 2; parity++)
        QL_TRY(ql_lattice_table(lattice, QL_TABLE_LEXICOGRAPHIC, parity, &table));
    return ql_wait(lattice);
}

ql_status ql_lattice_create(const int extents[4], ql_device_kind device, ql_lattice **out)
{
    QL_REQUIRE(extents && out, "ql_lattice_create was given NULL");
    *out = NULL;
    QL_REQUIRE(device <= QL_DEVICE_CUDA, "unknown device kind %d", (int)device);
    ql_lattice *lattice = ql_allocate(1, sizeof *lattice);
    if (!lattice)
        return QL_ERROR_MEMORY;
    const ql_status status = set_up(lattice, extents, device);
    if (status == QL_OK)
        *out = lattice;
    else
        ql_lattice_destroy(lattice);
    return status;
}

void ql_lattice_destroy(ql_lattice *lattice)
{
    if (!lattice)
        return;
    if (lattice->device) {
        ql_memory_free_spares(lattice);
        for (int table = 0; table < QL_TABLE_COUNT; table++)
            for (int parity = 0; parity < 2; parity++)
                ql_memory_free(lattice, lattice->tables[table][parity]);
        lattice->device->operations->close(lattice->device);
    }
    ql_geometry_free(&lattice->geometry);
    free(lattice);
}

ql_device_kind ql_lattice_device(const ql_lattice *lattice)
{
    return lattice->device->kind;
}

const char *ql_lattice_device_description(const ql_lattice *lattice)
{
    return lattice->device->description;
}

void ql_run(ql_lattice *lattice, const ql_launch *launch)
{
    ql_device_launch(lattice->device, launch, lattice->geometry.sites);
}

ql_status ql_wait(ql_lattice *lattice)
{
    return ql_device_wait(lattice->device);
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

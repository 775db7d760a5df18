/* Device memory for a lattice's fields. */
#include "core/lattice.h"

size_t ql_parity_bytes(const ql_lattice *lattice, size_t site_bytes)
{
    return lattice->geometry.first_ghost * site_bytes;
}

size_t ql_extended_sites(const ql_lattice *lattice)
{
    const uint32_t *ghosts = lattice->ghosts.count;
    const size_t sites = (size_t)QL_LANES * ghosts[ghosts[1] > ghosts[0]];
    return lattice->geometry.first_ghost + (sites + QL_WARP - 1) / QL_WARP * QL_WARP;
}

ql_memory_use ql_lattice_memory(const ql_lattice *lattice)
{
    return ql_pool_use(lattice->device);
}

ql_status ql_memory_allocate(ql_lattice *lattice, size_t bytes, void **out)
{
    QL_TRY(ql_ranks_doubt(lattice->ranks));
    *out = ql_pool_take(lattice->device, bytes);
    if (*out)
        return QL_OK;
    QL_TRY(ql_device_wait(lattice->device));
    return ql_pool_fail(lattice->device, bytes);
}

/* Giving memory back to a GPU means a wait, so it keeps spares up to a share of the card. */
void ql_memory_free(ql_lattice *lattice, void *memory)
{
    enum { SHARE = 8 };
    if (!memory)
        return;
    ql_device *device = lattice->device;
    if (!device->gpu) {
        ql_pool_release(device, memory);
        return;
    }
    const size_t before = device->pool.spare_bytes, share = device->memory_bytes / SHARE;
    ql_pool_keep(device, memory);
    if (device->pool.spare_bytes > before && device->pool.spare_bytes > share)
        ql_pool_trim(device, 1 + (before > share ? before : share));
}

ql_status ql_memory_upload(ql_lattice *lattice, const void *host, size_t bytes, void **out)
{
    QL_TRY(ql_memory_allocate(lattice, bytes, out));
    lattice->device->operations->copy(lattice->device, *out, host, bytes, QL_TO_DEVICE);
    return QL_OK;
}

void ql_memory_recycle(ql_lattice *lattice, void *memory)
{
    if (memory)
        ql_pool_keep(lattice->device, memory);
}

void ql_memory_recycle_modestly(ql_lattice *lattice, void *memory, size_t bytes)
{
    if (memory && (ql_pool_spares_of_size(&lattice->device->pool, bytes) + 1) * bytes <= 64 << 20)
        ql_memory_recycle(lattice, memory);
    else
        ql_memory_free(lattice, memory);
}

void ql_memory_free_spares(ql_lattice *lattice)
{
    ql_pool_trim(lattice->device, 0);
}

ql_status ql_lattice_release_memory(ql_lattice *lattice)
{
    QL_REQUIRE(lattice, "ql_lattice_release_memory was given NULL");
    ql_memory_free_spares(lattice);
    return ql_device_wait(lattice->device);
}

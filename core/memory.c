/* Device memory for a lattice's fields. */
#include "core/lattice.h"

#include <stdlib.h>

struct ql_spare {
    void *memory;
    size_t bytes;
    ql_spare *next;
};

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

static void *take_spare(ql_spare **link)
{
    ql_spare *spare = *link;
    void *memory = spare->memory;
    *link = spare->next;
    free(spare);
    return memory;
}

ql_status ql_memory_allocate(ql_lattice *lattice, size_t bytes, void **out)
{
    QL_TRY(ql_ranks_doubt(lattice->ranks));
    for (ql_spare **link = &lattice->spares; *link; link = &(*link)->next)
        if ((*link)->bytes == bytes) {
            *out = take_spare(link);
            return QL_OK;
        }
    ql_device *device = lattice->device;
    *out = device->operations->allocate(device, bytes);
    if (!*out && lattice->spares) {
        ql_memory_free_spares(lattice);
        *out = device->operations->allocate(device, bytes);
    }
    if (*out)
        return QL_OK;
    QL_TRY(ql_device_wait(device));
    return QL_FAIL(QL_ERROR_MEMORY,
                   "out of %s memory: cannot allocate %.1f MB more (%.0f MB in all)",
                   device->kind == QL_DEVICE_CPU ? "host" : "GPU", (double)bytes / 1e6,
                   (double)device->memory_bytes / 1e6);
}

void ql_memory_free(ql_lattice *lattice, void *memory)
{
    if (memory)
        lattice->device->operations->release(lattice->device, memory);
}

ql_status ql_memory_upload(ql_lattice *lattice, const void *host, size_t bytes, void **out)
{
    QL_TRY(ql_memory_allocate(lattice, bytes, out));
    lattice->device->operations->copy(lattice->device, *out, host, bytes, QL_TO_DEVICE);
    return QL_OK;
}

void ql_memory_recycle(ql_lattice *lattice, void *memory, size_t bytes)
{
    ql_spare *spare = memory ? malloc(sizeof *spare) : NULL;
    if (!spare) {
        ql_memory_free(lattice, memory);
        return;
    }
    *spare = (ql_spare){memory, bytes, lattice->spares};
    lattice->spares = spare;
}

void ql_memory_recycle_modestly(ql_lattice *lattice, void *memory, size_t bytes)
{
    size_t kept = bytes;
    for (const ql_spare *spare = lattice->spares; spare; spare = spare->next)
        kept += spare->bytes == bytes ? bytes : 0;
    if (kept <= 64 << 20)
        ql_memory_recycle(lattice, memory, bytes);
    else
        ql_memory_free(lattice, memory);
}

void ql_memory_free_spares(ql_lattice *lattice)
{
    while (lattice->spares)
        ql_memory_free(lattice, take_spare(&lattice->spares));
}

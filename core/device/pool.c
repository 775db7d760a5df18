#include "core/device/device.h"

#include <stdlib.h>
#include <unistd.h>

struct ql_pool_block {
    void *memory;
    size_t bytes;
    ql_pool_block *next;
};

static ql_pool_block *unlink_block(ql_pool_block **link, size_t *total)
{
    ql_pool_block *block = *link;
    *link = block->next;
    *total -= block->bytes;
    return block;
}

static void *push_block(ql_pool_block **list, size_t *total, ql_pool_block *block)
{
    block->next = *list;
    *list = block;
    *total += block->bytes;
    return block->memory;
}

static void release_block(ql_device *device, ql_pool_block *block)
{
    device->operations->release(device, block->memory);
    free(block);
}

void *ql_pool_take(ql_device *device, size_t bytes)
{
    ql_pool *pool = &device->pool;
    for (ql_pool_block **link = &pool->spare; *link; link = &(*link)->next)
        if ((*link)->bytes == bytes)
            return push_block(&pool->used, &pool->used_bytes,
                              unlink_block(link, &pool->spare_bytes));
    ql_pool_block *block = malloc(sizeof *block);
    if (!block)
        return NULL;
    *block = (ql_pool_block){device->operations->allocate(device, bytes), bytes, NULL};
    if (!block->memory && pool->spare) {
        ql_pool_trim(device, 0);
        block->memory = device->operations->allocate(device, bytes);
    }
    if (block->memory)
        return push_block(&pool->used, &pool->used_bytes, block);
    free(block);
    return NULL;
}

static ql_pool_block *end_use(ql_pool *pool, const void *memory)
{
    for (ql_pool_block **link = &pool->used; memory && *link; link = &(*link)->next)
        if ((*link)->memory == memory)
            return unlink_block(link, &pool->used_bytes);
    return NULL;
}

void ql_pool_keep(ql_device *device, void *memory)
{
    ql_pool_block *block = end_use(&device->pool, memory);
    if (block)
        push_block(&device->pool.spare, &device->pool.spare_bytes, block);
}

void ql_pool_release(ql_device *device, void *memory)
{
    ql_pool_block *block = end_use(&device->pool, memory);
    if (block)
        release_block(device, block);
}

void ql_pool_trim(ql_device *device, size_t bytes)
{
    ql_pool_block **link = &device->pool.spare;
    for (size_t kept = 0; *link && (kept += (*link)->bytes) < bytes;)
        link = &(*link)->next;
    while (*link)
        release_block(device, unlink_block(link, &device->pool.spare_bytes));
}

size_t ql_pool_spares_of_size(const ql_pool *pool, size_t bytes)
{
    size_t count = 0;
    for (const ql_pool_block *block = pool->spare; block; block = block->next)
        count += block->bytes == bytes;
    return count;
}

ql_memory_use ql_pool_use(ql_device *device)
{
    return (ql_memory_use){device->pool.used_bytes, device->pool.spare_bytes,
                           device->gpu ? device->gpu->free_bytes(device)
                                       : (size_t)sysconf(_SC_AVPHYS_PAGES) * sysconf(_SC_PAGESIZE),
                           device->memory_bytes};
}

ql_status ql_pool_fail(ql_device *device, size_t bytes)
{
    const ql_memory_use use = ql_pool_use(device);
    return QL_FAIL(QL_ERROR_MEMORY,
                   "out of %s memory: cannot allocate %.6g MB more; this lattice holds %.6g MB, "
                   "and %.6g MB of %.6g MB are free",
                   device->gpu ? "GPU" : "host", (double)bytes / 1e6,
                   (double)(use.used + use.spare) / 1e6, (double)use.free / 1e6,
                   (double)use.total / 1e6);
}

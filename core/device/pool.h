/* A device's memory: the blocks in use, and spare ones kept for the next request of their size.
 * Work on a device runs in order, so a block can be handed out again without a wait. */
#ifndef QL_CORE_POOL_H
#define QL_CORE_POOL_H

#include <quarkline/memory.h>

typedef struct ql_device ql_device;
typedef struct ql_pool_block ql_pool_block;

typedef struct {
    ql_pool_block *used, *spare; /* the latest first */
    size_t used_bytes, spare_bytes;
} ql_pool;

/* NULL if there is no room, even without the spares. */
void *ql_pool_take(ql_device *device, size_t bytes);

/* Both accept NULL. */
void ql_pool_keep(ql_device *device, void *memory);
void ql_pool_release(ql_device *device, void *memory);

/* Releases the oldest spares until no more than `bytes` are left. */
void ql_pool_trim(ql_device *device, size_t bytes);

ql_memory_use ql_pool_use(ql_device *device);

/* The error for `bytes` that could not be taken. */
ql_status ql_pool_fail(ql_device *device, size_t bytes);

size_t ql_pool_spares_of_size(const ql_pool *pool, size_t bytes);

#endif

/* Host memory for MILC. It frees and allocates several link arrays in each step, and fresh pages
 * cost as much as filling them, so a few blocks are kept and large ones get huge pages. */
#include "interfaces/milc/session.h"

#include <malloc.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { HUGE_PAGE = 2 << 20, SMALLEST_KEPT = 1 << 16, KEPT_BLOCKS = 16, KEPT_BYTES = 64 << 20 };

static void *kept[KEPT_BLOCKS];
static size_t kept_bytes;

static void *take(int slot)
{
    void *memory = kept[slot];
    kept_bytes -= malloc_usable_size(memory);
    kept[slot] = NULL;
    return memory;
}

static void free_kept(void)
{
    for (int slot = 0; slot < KEPT_BLOCKS; slot++)
        free(take(slot));
}

void *milc_host_array(size_t bytes)
{
    void *memory = NULL;
    for (int slot = 0; slot < KEPT_BLOCKS && bytes >= SMALLEST_KEPT; slot++) {
        const size_t size = malloc_usable_size(kept[slot]);
        if (size >= bytes && size <= 2 * bytes)
            return take(slot);
    }
    if (posix_memalign(&memory, bytes < HUGE_PAGE ? 64 : HUGE_PAGE, bytes) != 0)
        shim_fail("out of host memory: cannot allocate %zu bytes", bytes);
    if (bytes >= HUGE_PAGE)
        madvise(memory, bytes, MADV_HUGEPAGE);
    return memory;
}

void *qudaAllocatePinned(size_t bytes)
{
    shim_begin(__func__);
    return milc_host_array(bytes);
}

void qudaFreePinned(void *memory)
{
    const size_t size = malloc_usable_size(memory);
    for (int slot = 0; slot < KEPT_BLOCKS && size >= SMALLEST_KEPT; slot++)
        if (!kept[slot] && kept_bytes + size <= KEPT_BYTES) {
            kept[slot] = memory;
            kept_bytes += size;
            milc_at_finalize(free_kept);
            return;
        }
    free(memory);
}

/* Device memory: one arena, open only while queued work runs, with pinned memory after it. Fresh
 * memory and the gaps between blocks hold NaNs. */
#include "tests/cuda_driver/emulator.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { GAP = 256, POISON = 0xff, HUGE_PAGE = 2 << 20, PINNED_BYTES = 1 << 30 };

typedef struct block {
    char *start;
    size_t bytes;
    struct block *next;
} block;

static char *arena;
static size_t capacity, high_water;
static int key = -1;
static block *blocks, *pinned; /* sorted by address */
uintptr_t reachable_start, reachable_bytes;

CUresult cuDeviceTotalMem(size_t *bytes, CUdevice dev)
{
    *bytes = setting("QL_EMULATED_MEMORY", 4L << 30);
    return dev < GPUS ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
}

static size_t in_huge_pages(size_t bytes)
{
    return (bytes + HUGE_PAGE - 1) / HUGE_PAGE * HUGE_PAGE;
}

void memory_open(void)
{
    cuDeviceTotalMem(&capacity, 0);
    high_water = 0;
    reachable_bytes = in_huge_pages(capacity) + PINNED_BYTES;
    arena = mmap(NULL, reachable_bytes, PROT_READ | PROT_WRITE,
                 MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    require(arena != MAP_FAILED, "cannot reserve the arena");
    reachable_start = (uintptr_t)arena;
    if (!setting("QL_EMULATED_NO_KEYS", 0))
        key = pkey_alloc(0, PKEY_DISABLE_ACCESS);
    require(!(key < 0 ? mprotect(arena, in_huge_pages(capacity), PROT_NONE)
                      : pkey_mprotect(arena, in_huge_pages(capacity), PROT_READ | PROT_WRITE, key)),
            "cannot protect the arena");
    madvise(arena, capacity, MADV_HUGEPAGE);
}

void memory_close(void)
{
    require(!blocks && !pinned, "memory was leaked");
    munmap(arena, reachable_bytes);
    if (key >= 0)
        pkey_free(key);
    key = -1;
}

/* A protection key changes in one instruction. Without one, huge pages keep mprotect short. */
void memory_allow_access(bool allowed)
{
    if (key >= 0)
        pkey_set(key, allowed ? 0 : PKEY_DISABLE_ACCESS);
    else
        mprotect(arena, in_huge_pages(high_water), allowed ? PROT_READ | PROT_WRITE : PROT_NONE);
}

static bool within(const block *list, const char *start, size_t bytes)
{
    for (; list; list = list->next)
        if (start >= list->start && start + bytes <= list->start + list->bytes)
            return true;
    return false;
}

bool memory_holds(CUdeviceptr start, size_t bytes)
{
    return within(blocks, (const char *)start, bytes);
}

bool memory_is_pinned(const void *host)
{
    return within(pinned, host, 1);
}

static size_t take(block **link, const void *start)
{
    while (*link && (*link)->start != start)
        link = &(*link)->next;
    require(*link, "memory was freed that was not allocated");
    require(streams_are_idle(), "memory was freed with work pending");
    block *taken = *link;
    const size_t bytes = taken->bytes;
    *link = taken->next;
    free(taken);
    return bytes;
}

static size_t with_gap(size_t bytes)
{
    return (bytes + 2UL * GAP - 1) / GAP * GAP;
}

/* The first gap that fits, or NULL. */
static char *place(block **link, char *first, size_t room, size_t bytes)
{
    char *start = first;
    for (; *link && (*link)->start < start + with_gap(bytes); link = &(*link)->next)
        start = (*link)->start + with_gap((*link)->bytes);
    if (start - first + with_gap(bytes) > room)
        return NULL;
    block *made = malloc(sizeof *made);
    require(made, "out of host memory");
    *made = (block){start, bytes, *link};
    *link = made;
    ql_emulated_counts.allocations++;
    return start;
}

CUresult cuMemGetInfo(size_t *free, size_t *total)
{
    REFUSE_UNLESS(context_is_current(), CUDA_ERROR_INVALID_CONTEXT);
    *free = *total = capacity;
    for (const block *taken = blocks; taken; taken = taken->next)
        *free -= with_gap(taken->bytes);
    return CUDA_SUCCESS;
}

CUresult cuMemAlloc(CUdeviceptr *dptr, size_t bytesize)
{
    REFUSE_UNLESS(context_is_current(), CUDA_ERROR_INVALID_CONTEXT);
    REFUSE_UNLESS(bytesize > 0, CUDA_ERROR_INVALID_VALUE);
    REFUSE_IN_CAPTURE();
    char *start = place(&blocks, arena, capacity, bytesize);
    REFUSE_UNLESS(start, CUDA_ERROR_OUT_OF_MEMORY);
    const size_t end = start - arena + with_gap(bytesize);
    high_water = end > high_water ? end : high_water;
    memory_allow_access(true);
    memset(start, POISON, with_gap(bytesize));
    memory_allow_access(false);
    *dptr = (CUdeviceptr)start;
    return CUDA_SUCCESS;
}

CUresult cuMemFree(CUdeviceptr dptr)
{
    REFUSE_UNLESS(context_is_current(), CUDA_ERROR_INVALID_CONTEXT);
    REFUSE_IN_CAPTURE();
    const unsigned char *start = (const unsigned char *)dptr;
    const size_t bytes = take(&blocks, start);
    memory_allow_access(true);
    for (size_t at = bytes; at < with_gap(bytes); at++)
        require(start[at] == POISON, "a kernel wrote past the end of its memory");
    memory_allow_access(false);
    return CUDA_SUCCESS;
}

CUresult cuMemAllocHost(void **pp, size_t bytesize)
{
    REFUSE_UNLESS(context_is_current(), CUDA_ERROR_INVALID_CONTEXT);
    REFUSE_IN_CAPTURE();
    *pp = place(&pinned, arena + in_huge_pages(capacity), PINNED_BYTES, bytesize);
    REFUSE_UNLESS(*pp, CUDA_ERROR_OUT_OF_MEMORY);
    memset(*pp, POISON, bytesize);
    return CUDA_SUCCESS;
}

CUresult cuMemFreeHost(void *p)
{
    REFUSE_IN_CAPTURE();
    take(&pinned, p);
    return CUDA_SUCCESS;
}

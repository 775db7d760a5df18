/* A place where fields live and kernels run. Operations take effect in the order given. */
#ifndef QL_CORE_DEVICE_H
#define QL_CORE_DEVICE_H

#include "core/error.h"

typedef struct ql_device ql_device;

typedef enum { QL_TO_DEVICE, QL_TO_HOST, QL_WITHIN_DEVICE } ql_copy_direction;

typedef struct {
    void (*close)(ql_device *device);
    void *(*allocate)(ql_device *device, size_t bytes); /* NULL if there is no room */
    void (*release)(ql_device *device, void *memory);
    void (*zero)(ql_device *device, void *memory, size_t bytes);
    /* Has finished with the host's memory when it returns. */
    void (*copy)(ql_device *device, void *to, const void *from, size_t bytes, ql_copy_direction);
    const void *(*find_kernel)(ql_device *device, const ql_launch *launch); /* NULL if absent */
    /* Sums stay on the device, by position in the region, until they are collected. */
    void (*launch)(ql_device *device, const void *kernel, const ql_launch *launch,
                   ql_region region);
    void (*collect)(ql_device *device, const ql_launch *launch, uint32_t cells);
    void (*wait)(ql_device *device);
    /* Host memory that kernels can use too. Only a GPU has these. */
    void *(*allocate_pinned)(ql_device *device, size_t bytes);
    void (*release_pinned)(ql_device *device, void *memory);
} ql_device_operations;

typedef struct {
    const char *name;
    ql_precision precision;
    const void *kernel;
} ql_known_kernel;

enum { QL_KNOWN_KERNEL_SLOTS = 251 };

/* The first member of each back end's own structure. */
struct ql_device {
    const ql_device_operations *operations;
    ql_device_kind kind;
    char description[320];
    char hardware[320]; /* what timings depend on */
    ql_target target;
    int thread_limit;
    size_t memory_bytes;
    char failure[QL_MESSAGE_BYTES]; /* the first one; nothing runs after it */
    ql_known_kernel known[QL_KNOWN_KERNEL_SLOTS];
};

typedef struct {
    uint32_t cells;            /* of the lattice; a list of them may be QL_REGION_PADDING longer */
    int node_rank, node_count; /* among the ranks that share the machine */
    const int *gpu;            /* or NULL */
} ql_device_request;

enum { QL_REGION_PADDING = 16 * QL_REGION_UNIT };

ql_status ql_device_open(ql_device_kind kind, ql_device_request request, ql_device **out);
ql_status ql_cpu_open(ql_device_request request, ql_device **out);
ql_status ql_cuda_open(ql_device_request request, ql_device **out);

/* Ranks that share a machine share its cores, unless OMP_NUM_THREADS says otherwise. */
int ql_thread_limit(ql_device_request request);
int ql_device_threads(const ql_device *device);

static inline ql_region ql_whole(ql_site sites)
{
    return (ql_region){NULL, 0, sites / QL_LANES, sites / QL_LANES};
}

void ql_device_launch(ql_device *device, const ql_launch *launch, ql_region region);

/* Once launches have covered all of the region's list. */
void ql_device_collect(ql_device *device, const ql_launch *launch, ql_region region);
ql_status ql_device_wait(ql_device *device);
void ql_device_fail(ql_device *device, const char *what, const char *why);

#endif

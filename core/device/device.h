/* A place where fields live and kernels run. Operations take effect in the order given. */
#ifndef QL_CORE_DEVICE_H
#define QL_CORE_DEVICE_H

#include "core/device/pool.h"
#include "core/error.h"
#include "core/kernels/arguments.h"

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

/* Iterations of a solver that a GPU runs without the host. Their scalars are one block of memory,
 * which is copied to the device before a run and back after it. In between, launches take pointers
 * into the block to mean the device's copy, and leave their sums there. */
enum { QL_LOOP_BYTES = 16384 };
typedef struct {
    void *scalars;
    size_t bytes;
    const uint32_t *gate; /* among the scalars, as in ql_grid */
    /* Only launches kernels, and the same ones for as long as `shape` stays the same. */
    void (*iterate)(void *context);
    void *context;
    uint64_t shape;
    void *recording; /* the device's own; NULL at first */
    uint64_t recorded_shape;
} ql_iteration_loop;

/* Variants of a kernel: ways to compile it, times sizes of block. The first is the default. */
enum { QL_VARIANT_BUILDS = 5, QL_VARIANT_BLOCKS = 4, QL_VARIANT_TEXT = 32 };

typedef struct {
    /* Its context is current in between, as an MPI that is given its memory needs. */
    void (*enter)(ql_device *device);
    void (*leave)(ql_device *device);
    bool (*is_idle)(ql_device *device);
    size_t (*free_bytes)(ql_device *device);
    bool (*has_variant)(ql_device *device, const void *kernel, const ql_launch *launch);
    void (*name_variant)(int variant, char text[QL_VARIANT_TEXT]);
    /* QL_LOOP_RUN iterations, and one wait. */
    void (*run_loop)(ql_device *device, ql_iteration_loop *loop);
    void (*forget_loop)(ql_device *device, ql_iteration_loop *loop);
} ql_gpu_operations;

/* While a loop runs. */
typedef struct {
    const ql_iteration_loop *loop; /* or NULL */
    char *scalars;                 /* the device's copy */
    const uint32_t *gate;
    bool recording;
} ql_loop_state;

typedef struct {
    uint64_t key;
    int uses, variant;
    bool settled;
} ql_tuned_hop;

typedef struct {
    const char *name;
    ql_precision precision;
    const void *kernel;
} ql_known_kernel;

enum { QL_KNOWN_KERNEL_SLOTS = 251, QL_TUNED_HOP_SLOTS = 509 };

/* The first member of each back end's own structure. */
struct ql_device {
    const ql_device_operations *operations;
    const ql_gpu_operations *gpu; /* NULL on a CPU */
    ql_device_kind kind;
    char description[320];
    char hardware[320]; /* what timings depend on */
    ql_target target;
    int thread_limit;
    size_t memory_bytes;
    char failure[QL_MESSAGE_BYTES]; /* the first one; nothing runs after it */
    ql_known_kernel known[QL_KNOWN_KERNEL_SLOTS];
    ql_pool pool;
    bool runs_loops;
    ql_loop_state running;
    int pinned_variant; /* or -1 to tune */
    unsigned tunings;   /* each makes recordings stale */
    ql_tuned_hop tuned[QL_TUNED_HOP_SLOTS];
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
/* The device's copy of one of a running loop's scalars; NULL for anything else. */
void *ql_device_held(const ql_device *device, const void *host);

/* -1 if none has that name. */
int ql_variant_named(const ql_device *device, const char *name);
bool ql_device_has_variant(ql_device *device, const ql_launch *launch);

/* Whether all work has finished. It does not wait. */
bool ql_device_is_idle(ql_device *device);
ql_status ql_device_wait(ql_device *device);
void ql_device_fail(ql_device *device, const char *what, const char *why);

#endif

/* What the files of the CUDA back end share. It has one stream on the device's primary context,
 * which a host program that uses the CUDA runtime shares. */
#ifndef QL_CORE_CUDA_H
#define QL_CORE_CUDA_H

#include "core/device/cuda_driver.h"
#include "core/device/device.h"

typedef struct {
    const void *image;
    CUmodule module; /* NULL if the image has no code for this GPU */
} ql_cuda_module;

typedef struct {
    bool sought;
    CUfunction function; /* or NULL */
    int most_threads, local_bytes;
} ql_cuda_build;

typedef struct {
    const char *name;
    ql_precision precision;
    ql_cuda_build builds[QL_VARIANT_BUILDS];
} ql_cuda_kernel;

/* Their tables have a fixed size, since a launch has no way to fail and be tried again. */
enum { QL_CUDA_RECORDS = 1024 };

typedef struct {
    ql_member_sums totals; /* kernels write them */
    char scalars[QL_LOOP_BYTES];
} ql_cuda_pinned;

typedef struct {
    ql_device device;
    ql_cuda_driver driver;
    CUdevice gpu;
    CUcontext context;
    CUstream stream;
    int module_count, kernel_count;
    ql_cuda_module modules[QL_CUDA_RECORDS];
    ql_cuda_kernel kernels[QL_CUDA_RECORDS];
    ql_cuda_pinned *pinned;
    char *scalars; /* of a loop */
    bool replays;
    ql_partial *partials;
    uint32_t most_tiles;
    uint32_t summed_tiles; /* since sums were last collected */
} ql_cuda;

bool ql_cuda_succeeded(ql_cuda *cuda, const char *what, CUresult result);
#define QL_CUDA_CALL(cuda, function, ...)                                                          \
    ql_cuda_succeeded(cuda, #function, (cuda)->driver.function(__VA_ARGS__))

/* Around every operation, so that the caller's current context stays as it was. */
ql_cuda *ql_cuda_enter(ql_device *device);
void ql_cuda_leave(ql_cuda *cuda);

/* cuda_launch.c */
size_t ql_cuda_plan_sums(ql_cuda *cuda, uint32_t cells); /* gives the bytes of `partials` */
const void *ql_cuda_find_kernel(ql_device *device, const ql_launch *launch);
bool ql_cuda_has_variant(ql_device *device, const void *kernel, const ql_launch *launch);
void ql_cuda_name_variant(int variant, char text[QL_VARIANT_TEXT]);
void ql_cuda_launch(ql_device *device, const void *kernel, const ql_launch *launch,
                    ql_region region);
void ql_cuda_collect(ql_device *device, const ql_launch *launch, uint32_t cells);
void ql_cuda_unload_kernels(ql_cuda *cuda);

/* cuda_loop.c */
void ql_cuda_run_loop(ql_device *device, ql_iteration_loop *loop);
void ql_cuda_forget_loop(ql_device *device, ql_iteration_loop *loop);

#endif

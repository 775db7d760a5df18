/* The CUDA back end: one stream on the device's primary context, which a host program that uses
 * the CUDA runtime shares. The caller's current context is restored after every operation. */
#include "core/device/cuda_driver.h"
#include "core/device/device.h"
#include "core/kernels/arguments.h"
#include "core/members.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK_WARPS = 4, TILE_CELLS = QL_WARP / QL_LANES, MAX_MODULES = 512 };

typedef struct {
    const void *image;
    CUmodule module;
} loaded_module;

typedef struct {
    ql_device device;
    ql_cuda_driver driver;
    CUdevice gpu;
    CUcontext context;
    CUstream stream;
    int module_count;
    loaded_module modules[MAX_MODULES];
    const void *fold[2];   /* the kernels that add partial sums, and that take their maximum */
    double *partials[2];   /* each fold goes from one to the other */
    ql_member_sums *total; /* pinned, in the order of the member list */
} cuda_device;

static bool succeeded(cuda_device *cuda, const char *what, CUresult result)
{
    if (result == CUDA_SUCCESS)
        return true;
    const char *why = NULL;
    cuda->driver.cuGetErrorString(result, &why);
    ql_device_fail(&cuda->device, what, why ? why : "unknown CUDA error");
    return false;
}

#define CALL(cuda, function, ...) succeeded(cuda, #function, (cuda)->driver.function(__VA_ARGS__))

static cuda_device *enter(ql_device *device)
{
    cuda_device *cuda = (cuda_device *)device;
    CALL(cuda, cuCtxPushCurrent, cuda->context);
    return cuda;
}

static void leave(cuda_device *cuda)
{
    CUcontext popped = NULL;
    CALL(cuda, cuCtxPopCurrent, &popped);
}

static void cuda_wait(ql_device *device)
{
    cuda_device *cuda = enter(device);
    CALL(cuda, cuStreamSynchronize, cuda->stream);
    leave(cuda);
}

static void *cuda_allocate(ql_device *device, size_t bytes)
{
    cuda_device *cuda = enter(device);
    CUdeviceptr memory = 0;
    const CUresult result = cuda->driver.cuMemAlloc(&memory, bytes);
    if (result != CUDA_ERROR_OUT_OF_MEMORY)
        succeeded(cuda, "cuMemAlloc", result);
    leave(cuda);
    return result == CUDA_SUCCESS ? (void *)memory : NULL;
}

static void cuda_release(ql_device *device, void *memory)
{
    cuda_device *cuda = enter(device);
    CALL(cuda, cuStreamSynchronize, cuda->stream);
    CALL(cuda, cuMemFree, (CUdeviceptr)memory);
    leave(cuda);
}

static void cuda_zero(ql_device *device, void *memory, size_t bytes)
{
    cuda_device *cuda = enter(device);
    CALL(cuda, cuMemsetD8Async, (CUdeviceptr)memory, 0, bytes, cuda->stream);
    leave(cuda);
}

static void cuda_copy(ql_device *device, void *to, const void *from, size_t bytes,
                      ql_copy_direction direction)
{
    cuda_device *cuda = enter(device);
    if (direction == QL_TO_DEVICE)
        CALL(cuda, cuMemcpyHtoDAsync, (CUdeviceptr)to, from, bytes, cuda->stream);
    else if (direction == QL_TO_HOST)
        CALL(cuda, cuMemcpyDtoHAsync, to, (CUdeviceptr)from, bytes, cuda->stream);
    else
        CALL(cuda, cuMemcpyDtoDAsync, (CUdeviceptr)to, (CUdeviceptr)from, bytes, cuda->stream);
    if (direction != QL_WITHIN_DEVICE)
        CALL(cuda, cuStreamSynchronize, cuda->stream);
    leave(cuda);
}

static CUmodule module_of(cuda_device *cuda, const void *image)
{
    loaded_module *loaded = cuda->modules;
    for (; loaded < cuda->modules + cuda->module_count; loaded++)
        if (loaded->image == image)
            return loaded->module;
    if (cuda->module_count == MAX_MODULES || !CALL(cuda, cuModuleLoadData, &loaded->module, image))
        return NULL;
    loaded->image = image;
    cuda->module_count++;
    return loaded->module;
}

static const void *cuda_find_kernel(ql_device *device, const ql_launch *launch)
{
    cuda_device *cuda = enter(device);
    char symbol[128];
    snprintf(symbol, sizeof symbol, "ql_%s_%d", launch->name, 64 >> launch->precision);
    CUfunction function = NULL;
    for (const ql_kernel_entry *entry = launch->kernels.begin;
         entry < launch->kernels.end && !function; entry++) {
        if (entry->target != QL_TARGET_CUDA || entry->precision != launch->precision)
            continue;
        CUmodule module = module_of(cuda, entry->image);
        if (module && cuda->driver.cuModuleGetFunction(&function, module, symbol) != CUDA_SUCCESS)
            function = NULL;
    }
    leave(cuda);
    return function;
}

static uint32_t divide_up(uint64_t count, uint32_t each)
{
    return (uint32_t)((count + each - 1) / each);
}

static void start(cuda_device *cuda, const void *kernel, const void *arguments, ql_grid grid)
{
    const uint64_t tiles = divide_up(grid.end_site, QL_WARP) - grid.first_tile;
    void *parameters[] = {(void *)arguments, &grid};
    CALL(cuda, cuLaunchKernel, (CUfunction)kernel,
         divide_up(tiles * grid.members * grid.parts, BLOCK_WARPS), 1, 1, BLOCK_WARPS * QL_WARP, 1,
         1, 0, cuda->stream, parameters, NULL);
}

static void cuda_launch(ql_device *device, const void *kernel, const ql_launch *launch,
                        ql_region region)
{
    cuda_device *cuda = enter(device);
    ql_grid grid = {.partials = launch->sums ? cuda->partials[0] : NULL,
                    .cells = region.cells,
                    .parts = launch->parts ? launch->parts : 1,
                    .first_tile = region.first / TILE_CELLS,
                    .end_site = region.end * QL_LANES,
                    .tiles = divide_up(region.count, TILE_CELLS)};
    QL_FOR_MEMBERS (member, launch->members)
        grid.member_list |= (uint64_t)member << 4 * grid.members++;
    start(cuda, kernel, launch->arguments, grid);
    leave(cuda);
}

/* A fixed tree of folds, so that sums are the same from run to run. */
static void cuda_collect(ql_device *device, const ql_launch *launch, uint32_t cells)
{
    cuda_device *cuda = enter(device);
    ql_grid grid = {.member_list = 0xba9876543210,
                    .members = __builtin_popcount(launch->members),
                    .parts = 1,
                    .tiles = divide_up(cells, TILE_CELLS)};
    int at = 0;
    for (; grid.tiles > 1; at = 1 - at) {
        const ql_fold_arguments arguments = {cuda->partials[at], grid.tiles,
                                             divide_up(grid.tiles, QL_FOLD_TERMS)};
        grid.partials = cuda->partials[1 - at];
        grid.end_site = arguments.stride;
        grid.tiles = divide_up(grid.end_site, QL_WARP);
        start(cuda, cuda->fold[launch->maximum], &arguments, grid);
    }
    const size_t member_bytes = sizeof cuda->total->of[0];
    cuda_copy(device, cuda->total, cuda->partials[at], grid.members * member_bytes, QL_TO_HOST);
    int number = 0;
    QL_FOR_MEMBERS (member, launch->members)
        memcpy(launch->sums->of[member], cuda->total->of[number++], member_bytes);
    leave(cuda);
}

/* With unified addressing, which every supported GPU has, kernels use the host's pointer. */
static void *cuda_allocate_pinned(ql_device *device, size_t bytes)
{
    cuda_device *cuda = enter(device);
    void *memory = NULL;
    const CUresult result = cuda->driver.cuMemAllocHost(&memory, bytes);
    leave(cuda);
    return result == CUDA_SUCCESS ? memory : NULL;
}

static void cuda_release_pinned(ql_device *device, void *memory)
{
    cuda_device *cuda = enter(device);
    CALL(cuda, cuStreamSynchronize, cuda->stream);
    CALL(cuda, cuMemFreeHost, memory);
    leave(cuda);
}

static void cuda_close(ql_device *device)
{
    cuda_device *cuda = (cuda_device *)device;
    if (cuda->context) {
        enter(device);
        for (int i = 0; i < 2; i++)
            if (cuda->partials[i])
                cuda_release(device, cuda->partials[i]);
        if (cuda->total)
            CALL(cuda, cuMemFreeHost, cuda->total);
        for (int i = 0; i < cuda->module_count; i++)
            CALL(cuda, cuModuleUnload, cuda->modules[i].module);
        if (cuda->stream)
            CALL(cuda, cuStreamDestroy, cuda->stream);
        leave(cuda);
        CALL(cuda, cuDevicePrimaryCtxRelease, cuda->gpu);
    }
    free(cuda);
}

/* Loading the fold kernels also shows whether this build has code for this GPU. */
static void make_resources(cuda_device *cuda, uint32_t cells)
{
    ql_device *device = &cuda->device;
    enter(device);
    CALL(cuda, cuStreamCreate, &cuda->stream, CU_STREAM_NON_BLOCKING);
    CALL(cuda, cuMemAllocHost, (void **)&cuda->total, sizeof *cuda->total);
    uint32_t count = divide_up(cells + QL_REGION_PADDING, TILE_CELLS);
    for (int i = 0; i < 2; i++, count = divide_up(count, QL_FOLD_TERMS * QL_WARP)) {
        cuda->partials[i] = cuda_allocate(device, count * sizeof(ql_member_sums));
        cuda->fold[i] = cuda_find_kernel(
            device, &(ql_launch){.kernels = QL_OWN_KERNELS, .name = i ? "fold_max" : "fold_sum"});
        if (!cuda->fold[i])
            ql_device_fail(device, device->description, "this build has no kernels for it");
    }
    leave(cuda);
}

static ql_status connect(cuda_device *cuda, ql_device_request request)
{
    ql_device *device = &cuda->device;
    QL_TRY(ql_cuda_driver_load(&cuda->driver));
    int gpus = 0;
    const bool counted = CALL(cuda, cuInit, 0) && CALL(cuda, cuDeviceGetCount, &gpus);
    const int number = gpus == 0 ? 0 : request.gpu ? *request.gpu : request.node_rank % gpus;
    QL_REQUIRE(gpus == 0 || (number >= 0 && number < gpus),
               "there is no GPU %d: they are numbered 0 to %d", number, gpus - 1);
    if (counted && CALL(cuda, cuDeviceGet, &cuda->gpu, number) &&
        CALL(cuda, cuDeviceGetName, device->description, sizeof device->description, cuda->gpu) &&
        CALL(cuda, cuDeviceTotalMem, &device->memory_bytes, cuda->gpu) &&
        CALL(cuda, cuDevicePrimaryCtxRetain, &cuda->context, cuda->gpu))
        make_resources(cuda, request.cells);
    memcpy(device->hardware, device->description, sizeof device->hardware);
    if (device->failure[0])
        return QL_FAIL(QL_ERROR_DEVICE, "no usable CUDA GPU (%s)", device->failure);
    if (!cuda->partials[0] || !cuda->partials[1])
        return QL_FAIL(QL_ERROR_MEMORY, "out of GPU memory for the sums over %u cells",
                       request.cells);
    return QL_OK;
}

ql_status ql_cuda_open(ql_device_request request, ql_device **out)
{
    static const ql_device_operations operations = {
        cuda_close, cuda_allocate,        cuda_release,       cuda_zero,
        cuda_copy,  cuda_find_kernel,     cuda_launch,        cuda_collect,
        cuda_wait,  cuda_allocate_pinned, cuda_release_pinned};
    cuda_device *cuda = ql_allocate(1, sizeof *cuda);
    if (!cuda)
        return QL_ERROR_MEMORY;
    cuda->device.operations = &operations;
    cuda->device.kind = QL_DEVICE_CUDA;
    cuda->device.target = QL_TARGET_CUDA;
    cuda->device.thread_limit = ql_thread_limit(request);
    const ql_status status = connect(cuda, request);
    if (status == QL_OK)
        *out = &cuda->device;
    else
        cuda_close(&cuda->device);
    return status;
}

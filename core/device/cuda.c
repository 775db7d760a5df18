/* The CUDA back end: opening a GPU, and its memory. */
#include "core/device/cuda.h"

#include <stdlib.h>
#include <string.h>

bool ql_cuda_succeeded(ql_cuda *cuda, const char *what, CUresult result)
{
    if (result == CUDA_SUCCESS)
        return true;
    const char *why = NULL;
    cuda->driver.cuGetErrorString(result, &why);
    ql_device_fail(&cuda->device, what, why ? why : "unknown CUDA error");
    return false;
}

ql_cuda *ql_cuda_enter(ql_device *device)
{
    ql_cuda *cuda = (ql_cuda *)device;
    QL_CUDA_CALL(cuda, cuCtxPushCurrent, cuda->context);
    return cuda;
}

void ql_cuda_leave(ql_cuda *cuda)
{
    CUcontext popped = NULL;
    QL_CUDA_CALL(cuda, cuCtxPopCurrent, &popped);
}

static void cuda_enter(ql_device *device)
{
    ql_cuda_enter(device);
}

static void cuda_leave(ql_device *device)
{
    ql_cuda_leave((ql_cuda *)device);
}

static void cuda_wait(ql_device *device)
{
    ql_cuda *cuda = ql_cuda_enter(device);
    QL_CUDA_CALL(cuda, cuStreamSynchronize, cuda->stream);
    ql_cuda_leave(cuda);
}

static void *cuda_allocate(ql_device *device, size_t bytes)
{
    ql_cuda *cuda = ql_cuda_enter(device);
    CUdeviceptr memory = 0;
    const CUresult result = cuda->driver.cuMemAlloc(&memory, bytes);
    if (result != CUDA_ERROR_OUT_OF_MEMORY)
        ql_cuda_succeeded(cuda, "cuMemAlloc", result);
    ql_cuda_leave(cuda);
    return result == CUDA_SUCCESS ? (void *)memory : NULL;
}

static void cuda_release(ql_device *device, void *memory)
{
    ql_cuda *cuda = ql_cuda_enter(device);
    QL_CUDA_CALL(cuda, cuStreamSynchronize, cuda->stream);
    QL_CUDA_CALL(cuda, cuMemFree, (CUdeviceptr)memory);
    ql_cuda_leave(cuda);
}

static void cuda_zero(ql_device *device, void *memory, size_t bytes)
{
    ql_cuda *cuda = ql_cuda_enter(device);
    QL_CUDA_CALL(cuda, cuMemsetD8Async, (CUdeviceptr)memory, 0, bytes, cuda->stream);
    ql_cuda_leave(cuda);
}

static void cuda_copy(ql_device *device, void *to, const void *from, size_t bytes,
                      ql_copy_direction direction)
{
    ql_cuda *cuda = ql_cuda_enter(device);
    if (direction == QL_TO_DEVICE)
        QL_CUDA_CALL(cuda, cuMemcpyHtoDAsync, (CUdeviceptr)to, from, bytes, cuda->stream);
    else if (direction == QL_TO_HOST)
        QL_CUDA_CALL(cuda, cuMemcpyDtoHAsync, to, (CUdeviceptr)from, bytes, cuda->stream);
    else
        QL_CUDA_CALL(cuda, cuMemcpyDtoDAsync, (CUdeviceptr)to, (CUdeviceptr)from, bytes,
                     cuda->stream);
    if (direction != QL_WITHIN_DEVICE)
        QL_CUDA_CALL(cuda, cuStreamSynchronize, cuda->stream);
    ql_cuda_leave(cuda);
}

static bool cuda_is_idle(ql_device *device)
{
    ql_cuda *cuda = ql_cuda_enter(device);
    const CUresult result = cuda->driver.cuStreamQuery(cuda->stream);
    if (result != CUDA_ERROR_NOT_READY)
        ql_cuda_succeeded(cuda, "cuStreamQuery", result);
    ql_cuda_leave(cuda);
    return result != CUDA_ERROR_NOT_READY;
}

static size_t cuda_free_bytes(ql_device *device)
{
    ql_cuda *cuda = ql_cuda_enter(device);
    size_t unused = 0, total = 0;
    QL_CUDA_CALL(cuda, cuMemGetInfo, &unused, &total);
    ql_cuda_leave(cuda);
    return unused;
}

/* With unified addressing, which every supported GPU has, kernels use the host's pointer. */
static void *cuda_allocate_pinned(ql_device *device, size_t bytes)
{
    ql_cuda *cuda = ql_cuda_enter(device);
    void *memory = NULL;
    const CUresult result = cuda->driver.cuMemAllocHost(&memory, bytes);
    ql_cuda_leave(cuda);
    return result == CUDA_SUCCESS ? memory : NULL;
}

static void cuda_release_pinned(ql_device *device, void *memory)
{
    ql_cuda *cuda = ql_cuda_enter(device);
    QL_CUDA_CALL(cuda, cuStreamSynchronize, cuda->stream);
    QL_CUDA_CALL(cuda, cuMemFreeHost, memory);
    ql_cuda_leave(cuda);
}

static void cuda_close(ql_device *device)
{
    ql_cuda *cuda = (ql_cuda *)device;
    if (cuda->stream) {
        ql_cuda_enter(device);
        cuda_wait(device);
        ql_pool_release(device, cuda->partials);
        ql_pool_release(device, cuda->scalars);
        ql_pool_trim(device, 0);
        if (cuda->pinned)
            QL_CUDA_CALL(cuda, cuMemFreeHost, cuda->pinned);
        ql_cuda_unload_kernels(cuda);
        QL_CUDA_CALL(cuda, cuStreamDestroy, cuda->stream);
        ql_cuda_leave(cuda);
    }
    if (cuda->context)
        QL_CUDA_CALL(cuda, cuDevicePrimaryCtxRelease, cuda->gpu);
    free(cuda);
}

/* Making a context takes far longer than making a lattice. So, as with the CUDA runtime, one that
 * works stays until the process ends. */
static void keep_context(ql_cuda *cuda)
{
    static uint64_t kept;
    const uint64_t own = (uint64_t)1 << cuda->gpu % 64;
    if (!(__atomic_fetch_or(&kept, own, __ATOMIC_RELAXED) & own))
        QL_CUDA_CALL(cuda, cuDevicePrimaryCtxRetain, &cuda->context, cuda->gpu);
}

/* Loading one kernel shows whether this build has code for this GPU. */
static void make_resources(ql_cuda *cuda, size_t partial_bytes)
{
    ql_device *device = &cuda->device;
    ql_cuda_enter(device);
    if (QL_CUDA_CALL(cuda, cuStreamCreate, &cuda->stream, CU_STREAM_NON_BLOCKING) &&
        QL_CUDA_CALL(cuda, cuMemAllocHost, (void **)&cuda->pinned, sizeof *cuda->pinned)) {
        cuda->pinned->totals = (ql_member_sums){0};
        cuda->scalars = ql_pool_take(device, QL_LOOP_BYTES);
        cuda->partials = ql_pool_take(device, partial_bytes);
        if (cuda->partials)
            cuda_zero(device, cuda->partials, partial_bytes);
        if (!ql_cuda_find_kernel(device, &(ql_launch){.kernels = QL_OWN_KERNELS, .name = "dot"}))
            ql_device_fail(device, device->description, "this build has no kernels for it");
    }
    ql_cuda_leave(cuda);
}

static const char *choice_in(const char *variable)
{
    const char *text = getenv(variable);
    return text && *text ? text : "auto";
}

static ql_status read_choices(ql_cuda *cuda)
{
    const char *loops = choice_in("QUARKLINE_GPU_ITERATIONS");
    cuda->replays = !strcmp(loops, "auto") || !strcmp(loops, "graphs");
    cuda->device.runs_loops = cuda->replays || !strcmp(loops, "launches");
    QL_REQUIRE(cuda->device.runs_loops || !strcmp(loops, "host"),
               "QUARKLINE_GPU_ITERATIONS is '%s'; it must be auto, graphs, launches or host",
               loops);
    const char *pinned = choice_in("QUARKLINE_GPU_VARIANT");
    cuda->device.pinned_variant = ql_variant_named(&cuda->device, pinned);
    QL_REQUIRE(cuda->device.pinned_variant >= 0 || !strcmp(pinned, "auto"),
               "QUARKLINE_GPU_VARIANT is '%s'; it must be auto, or like plain,128: one of plain, "
               "capped, looped, two-sources and three-sources, then 64, 128, 256 or 384",
               pinned);
    return QL_OK;
}

static ql_status connect(ql_cuda *cuda, ql_device_request request)
{
    ql_device *device = &cuda->device;
    QL_TRY(ql_cuda_driver_load(&cuda->driver));
    QL_TRY(read_choices(cuda));
    int gpus = 0;
    const bool counted =
        QL_CUDA_CALL(cuda, cuInit, 0) && QL_CUDA_CALL(cuda, cuDeviceGetCount, &gpus);
    const int number = gpus == 0 ? 0 : request.gpu ? *request.gpu : request.node_rank % gpus;
    QL_REQUIRE(gpus == 0 || (number >= 0 && number < gpus),
               "there is no GPU %d: they are numbered 0 to %d", number, gpus - 1);
    const size_t partial_bytes = ql_cuda_plan_sums(cuda, request.cells);
    if (counted && QL_CUDA_CALL(cuda, cuDeviceGet, &cuda->gpu, number) &&
        QL_CUDA_CALL(cuda, cuDeviceGetName, device->description, sizeof device->description,
                     cuda->gpu) &&
        QL_CUDA_CALL(cuda, cuDeviceTotalMem, &device->memory_bytes, cuda->gpu) &&
        QL_CUDA_CALL(cuda, cuDevicePrimaryCtxRetain, &cuda->context, cuda->gpu))
        make_resources(cuda, partial_bytes);
    memcpy(device->hardware, device->description, sizeof device->hardware);
    if (device->failure[0])
        return QL_FAIL(QL_ERROR_DEVICE, "no usable CUDA GPU (%s)", device->failure);
    if (!cuda->partials || !cuda->scalars)
        return ql_pool_fail(device, cuda->partials ? QL_LOOP_BYTES : partial_bytes);
    keep_context(cuda);
    return QL_OK;
}

ql_status ql_cuda_open(ql_device_request request, ql_device **out)
{
    static const ql_device_operations operations = {
        cuda_close, cuda_allocate,        cuda_release,       cuda_zero,
        cuda_copy,  ql_cuda_find_kernel,  ql_cuda_launch,     ql_cuda_collect,
        cuda_wait,  cuda_allocate_pinned, cuda_release_pinned};
    static const ql_gpu_operations gpu = {
        cuda_enter,          cuda_leave,           cuda_is_idle,     cuda_free_bytes,
        ql_cuda_has_variant, ql_cuda_name_variant, ql_cuda_run_loop, ql_cuda_forget_loop};
    ql_cuda *cuda = ql_allocate(1, sizeof *cuda);
    if (!cuda)
        return QL_ERROR_MEMORY;
    cuda->device.operations = &operations;
    cuda->device.gpu = &gpu;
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

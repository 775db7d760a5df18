#include "tests/cuda_driver/emulator.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

emulated_counts ql_emulated_counts;
static int references, modules;
static _Thread_local int depth;

long setting(const char *name, long fallback)
{
    const char *text = getenv(name);
    return text ? strtol(text, NULL, 10) : fallback;
}

void stop(const char *what)
{
    fprintf(stderr, "emulated CUDA driver: %s\n", what);
    abort();
}

bool context_is_current(void)
{
    return references > 0 && depth > 0;
}

void require_no_modules(void)
{
    require(modules == 0, "a module was leaked");
}

CUresult cuInit(unsigned Flags)
{
    return Flags ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS;
}

CUresult cuGetErrorString(CUresult error, const char **pStr)
{
    *pStr = error == CUDA_ERROR_LAUNCH_FAILED       ? "unspecified launch failure"
            : error == CUDA_ERROR_NO_BINARY_FOR_GPU ? "no kernel image for this device"
                                                    : "invalid use of the emulated driver";
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int *count)
{
    *count = GPUS;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal)
{
    *device = ordinal;
    return ordinal < GPUS ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
}

CUresult cuDeviceGetName(char *name, int len, CUdevice dev)
{
    snprintf(name, len, "emulated GPU %d", dev);
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *pctx, CUdevice dev)
{
    REFUSE_UNLESS(dev < GPUS, CUDA_ERROR_INVALID_DEVICE);
    references++;
    *pctx = (CUcontext)&references;
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRelease(CUdevice dev)
{
    require(dev < GPUS && references > 0 && depth == 0, "a context was released while in use");
    references--;
    return CUDA_SUCCESS;
}

CUresult cuCtxPushCurrent(CUcontext ctx)
{
    REFUSE_UNLESS(ctx == (CUcontext)&references && references > 0, CUDA_ERROR_INVALID_CONTEXT);
    depth++;
    return CUDA_SUCCESS;
}

CUresult cuCtxPopCurrent(CUcontext *pctx)
{
    REFUSE_UNLESS(context_is_current(), CUDA_ERROR_INVALID_CONTEXT);
    *pctx = (CUcontext)&references;
    depth--;
    return CUDA_SUCCESS;
}

CUresult cuModuleLoadData(CUmodule *module, const void *image)
{
    static const uint32_t fatbin_magic = 0xba55ed50;
    REFUSE_UNLESS(context_is_current(), CUDA_ERROR_INVALID_CONTEXT);
    REFUSE_IN_CAPTURE();
    REFUSE_UNLESS(!memcmp(image, &fatbin_magic, sizeof fatbin_magic), CUDA_ERROR_INVALID_IMAGE);
    REFUSE_UNLESS(!setting("QL_EMULATED_NO_IMAGE", 0), CUDA_ERROR_NO_BINARY_FOR_GPU);
    *module = (CUmodule)image;
    modules++;
    return CUDA_SUCCESS;
}

CUresult cuModuleUnload(CUmodule hmod)
{
    require(hmod && streams_are_idle(), "a module was unloaded with work pending");
    modules--;
    return CUDA_SUCCESS;
}

/* The real image must name the function too, so a kernel that nvcc left out is not found. */
static bool image_names(const char *image, const char *name)
{
    uint64_t bytes = 0;
    memcpy(&bytes, image + 8, sizeof bytes);
    return memmem(image, bytes, name, strlen(name) + 1);
}

CUresult cuModuleGetFunction(CUfunction *hfunc, CUmodule hmod, const char *name)
{
    REFUSE_UNLESS(context_is_current(), CUDA_ERROR_INVALID_CONTEXT);
    REFUSE_IN_CAPTURE(); /* it may load the function */
    REFUSE_UNLESS(image_names((const char *)hmod, name), CUDA_ERROR_NOT_FOUND);
    *hfunc = dlsym(RTLD_DEFAULT, name);
    return *hfunc ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
}

int most_block_threads(const emulated_kernel *kernel)
{
    return strncmp(kernel->name, "wilson", strlen("wilson")) ? 1024 : 256;
}

CUresult cuFuncGetAttribute(int *pi, CUfunction_attribute attrib, CUfunction hfunc)
{
    REFUSE_UNLESS(context_is_current(), CUDA_ERROR_INVALID_CONTEXT);
    *pi = attrib == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK
              ? most_block_threads((const emulated_kernel *)hfunc)
              : 0;
    return CUDA_SUCCESS;
}

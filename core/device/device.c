/* Choosing a device, and what launching has in common on all of them. */
#include "core/device/device.h"

#include <limits.h>
#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifndef QL_HAVE_CUDA
ql_status ql_cuda_open(ql_device_request request, ql_device **out)
{
    (void)request;
    (void)out;
    return QL_FAIL(QL_ERROR_DEVICE, "this Quarkline was built without CUDA");
}
#endif

int ql_thread_limit(ql_device_request request)
{
    if (request.node_count == 1 || getenv("OMP_NUM_THREADS"))
        return INT_MAX;
    const long share = sysconf(_SC_NPROCESSORS_ONLN) / request.node_count;
    return share > 1 ? (int)share : 1;
}

int ql_device_threads(const ql_device *device)
{
    return omp_get_max_threads() < device->thread_limit ? omp_get_max_threads()
                                                        : device->thread_limit;
}

static ql_status kind_from_environment(ql_device_kind *kind)
{
    const char *wanted = getenv("QUARKLINE_DEVICE");
    if (!wanted || !*wanted || !strcmp(wanted, "auto"))
        return QL_OK;
    QL_REQUIRE(!strcmp(wanted, "cpu") || !strcmp(wanted, "cuda"),
               "QUARKLINE_DEVICE is '%s'; it must be auto, cpu or cuda", wanted);
    *kind = strcmp(wanted, "cpu") ? QL_DEVICE_CUDA : QL_DEVICE_CPU;
    return QL_OK;
}

ql_status ql_device_open(ql_device_kind kind, ql_device_request request, ql_device **out)
{
    if (kind == QL_DEVICE_AUTO)
        QL_TRY(kind_from_environment(&kind));
    if (kind == QL_DEVICE_CPU)
        return ql_cpu_open(request, out);
    const ql_status status = ql_cuda_open(request, out);
    if (status != QL_ERROR_DEVICE || kind == QL_DEVICE_CUDA)
        return status;
    QL_TRY(ql_cpu_open(request, out));
    char *description = (*out)->description;
    const size_t used = strlen(description);
    snprintf(description + used, sizeof(*out)->description - used, "; %.200s", ql_last_error());
    return QL_OK;
}

void ql_device_fail(ql_device *device, const char *what, const char *why)
{
    if (!device->failure[0])
        snprintf(device->failure, sizeof device->failure, "%s: %s", what, why);
}

/* Names are never freed, so their addresses serve as keys. */
static const void *find_kernel(ql_device *device, const ql_launch *launch)
{
    const size_t slot = ((uintptr_t)launch->name * 3 + launch->precision) % QL_KNOWN_KERNEL_SLOTS;
    ql_known_kernel *known = &device->known[slot];
    if (known->name != launch->name || known->precision != launch->precision)
        *known = (ql_known_kernel){launch->name, launch->precision,
                                   device->operations->find_kernel(device, launch)};
    if (!known->kernel)
        ql_device_fail(device, launch->name, "no such kernel for this device and precision");
    return known->kernel;
}

void ql_device_launch(ql_device *device, const ql_launch *launch, ql_region region)
{
    if (!launch->members || region.first == region.end)
        return;
    const void *kernel = find_kernel(device, launch);
    if (!device->failure[0])
        device->operations->launch(device, kernel, launch, region);
}

void ql_device_collect(ql_device *device, const ql_launch *launch, ql_region region)
{
    if (device->running.loop)
        return;
    if (!device->failure[0])
        device->operations->collect(device, launch, region.count);
    if (device->failure[0])
        for (int member = 0; member < QL_MAX_BATCH; member++)
            for (int i = 0; i < QL_MAX_SUMS; i++)
                launch->sums->of[member][i] = NAN;
}

void *ql_device_held(const ql_device *device, const void *host)
{
    const ql_iteration_loop *loop = device->running.loop;
    const size_t offset = loop ? (uintptr_t)host - (uintptr_t)loop->scalars : 0;
    return loop && offset < loop->bytes ? device->running.scalars + offset : NULL;
}

int ql_variant_named(const ql_device *device, const char *name)
{
    for (int variant = 0; variant < QL_VARIANT_BUILDS * QL_VARIANT_BLOCKS; variant++) {
        char text[QL_VARIANT_TEXT];
        device->gpu->name_variant(variant, text);
        if (!strcmp(text, name))
            return variant;
    }
    return -1;
}

bool ql_device_has_variant(ql_device *device, const ql_launch *launch)
{
    const void *kernel = find_kernel(device, launch);
    return !device->failure[0] && device->gpu->has_variant(device, kernel, launch);
}

bool ql_device_is_idle(ql_device *device)
{
    return !device->gpu || device->gpu->is_idle(device);
}

ql_status ql_device_wait(ql_device *device)
{
    device->operations->wait(device);
    return device->failure[0] ? QL_FAIL(QL_ERROR_DEVICE, "%s", device->failure) : QL_OK;
}

/* Streams: queues of work that runs only when something waits for it. */
#include "tests/cuda_driver/emulator.h"
#include "tests/cuda_driver/kernel.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_STREAMS = 64, MAX_PARAMETER_BYTES = 4096 };

typedef struct operation {
    struct operation *next;
    void *to;
    const void *from; /* NULL to fill with `value` */
    size_t bytes;
    int value;
    const emulated_kernel *kernel; /* if set, this is a launch */
    unsigned blocks, block_warps;
    ql_grid grid;
    _Alignas(16) char arguments[];
} operation;

struct CUstream_st {
    bool exists;
    operation *first, *last;
};

static struct CUstream_st streams[MAX_STREAMS];
static unsigned seed;
static long launches_until_failure;
static CUresult failure; /* stays, as on a GPU */

void streams_open(void)
{
    seed = setting("QL_EMULATED_SEED", 1);
    launches_until_failure = setting("QL_EMULATED_FAIL_LAUNCH", -1);
    failure = CUDA_SUCCESS;
}

bool streams_are_idle(void)
{
    for (int i = 0; i < MAX_STREAMS; i++)
        if (streams[i].first)
            return false;
    return true;
}

/* Blocks run from a random one on, upward or downward. */
static void run_kernel(const operation *launch)
{
    if (--launches_until_failure == 0) {
        failure = CUDA_ERROR_LAUNCH_FAILED;
        return;
    }
    const size_t start = rand_r(&seed), stride = rand_r(&seed) % 2 ? 1 : launch->blocks - 1;
    for (size_t i = 0; i < launch->blocks; i++)
        for (unsigned warp = 0; warp < launch->block_warps; warp++)
            launch->kernel->run_warp(launch->arguments, &launch->grid,
                                     (start + i * stride) % launch->blocks * launch->block_warps +
                                         warp);
}

static void run_next(CUstream stream)
{
    operation *next = stream->first;
    stream->first = next->next;
    if (failure == CUDA_SUCCESS && next->kernel)
        run_kernel(next);
    else if (failure == CUDA_SUCCESS && next->from)
        memcpy(next->to, next->from, next->bytes);
    else if (failure == CUDA_SUCCESS)
        memset(next->to, next->value, next->bytes);
    free(next);
}

CUresult cuStreamSynchronize(CUstream hStream)
{
    REFUSE_UNLESS(context_is_current(), CUDA_ERROR_INVALID_CONTEXT);
    if (!hStream->first || (setting("QL_EMULATED_DROP_WAIT", 0) &&
                            memory_is_pinned(hStream->last->to) && hStream->last->value++ == 0))
        return failure;
    memory_allow_access(true);
    while (hStream->first) {
        CUstream other = &streams[rand_r(&seed) % MAX_STREAMS];
        run_next(other->first ? other : hStream);
    }
    memory_allow_access(false);
    return failure;
}

CUresult cuStreamCreate(CUstream *phStream, unsigned Flags)
{
    REFUSE_UNLESS(context_is_current() && Flags <= 1, CUDA_ERROR_INVALID_CONTEXT);
    for (*phStream = streams; (*phStream)->exists; ++*phStream)
        require(*phStream + 1 < streams + MAX_STREAMS, "streams were leaked");
    (*phStream)->exists = true;
    return CUDA_SUCCESS;
}

CUresult cuStreamDestroy(CUstream hStream)
{
    require(!hStream->first, "a stream was destroyed with work pending");
    hStream->exists = false;
    return CUDA_SUCCESS;
}

static CUresult enqueue(CUstream stream, operation work, const void *arguments)
{
    REFUSE_UNLESS(context_is_current(), CUDA_ERROR_INVALID_CONTEXT);
    REFUSE_UNLESS(stream && stream->exists, CUDA_ERROR_INVALID_HANDLE);
    const size_t bytes = arguments ? work.kernel->argument_bytes : 0;
    operation *queued = malloc(sizeof *queued + bytes);
    require(queued && bytes + sizeof work.grid <= MAX_PARAMETER_BYTES, "cannot queue the work");
    *queued = work;
    if (arguments)
        memcpy(queued->arguments, arguments, bytes);
    *(stream->first ? &stream->last->next : &stream->first) = queued;
    stream->last = queued;
    return failure;
}

static CUresult enqueue_copy(CUstream stream, void *to, const void *from, size_t bytes)
{
    return enqueue(stream, (operation){.to = to, .from = from, .bytes = bytes}, NULL);
}

CUresult cuMemsetD8Async(CUdeviceptr dstDevice, unsigned char uc, size_t N, CUstream hStream)
{
    REFUSE_UNLESS(memory_holds(dstDevice, N), CUDA_ERROR_INVALID_VALUE);
    return enqueue(hStream, (operation){.to = (void *)dstDevice, .bytes = N, .value = uc}, NULL);
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr dstDevice, const void *srcHost, size_t ByteCount,
                           CUstream hStream)
{
    REFUSE_UNLESS(memory_holds(dstDevice, ByteCount), CUDA_ERROR_INVALID_VALUE);
    return enqueue_copy(hStream, (void *)dstDevice, srcHost, ByteCount);
}

CUresult cuMemcpyDtoHAsync(void *dstHost, CUdeviceptr srcDevice, size_t ByteCount, CUstream hStream)
{
    REFUSE_UNLESS(memory_holds(srcDevice, ByteCount), CUDA_ERROR_INVALID_VALUE);
    return enqueue_copy(hStream, dstHost, (void *)srcDevice, ByteCount);
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr dstDevice, CUdeviceptr srcDevice, size_t ByteCount,
                           CUstream hStream)
{
    REFUSE_UNLESS(memory_holds(dstDevice, ByteCount) && memory_holds(srcDevice, ByteCount),
                  CUDA_ERROR_INVALID_VALUE);
    return enqueue_copy(hStream, (void *)dstDevice, (void *)srcDevice, ByteCount);
}

CUresult cuLaunchKernel(CUfunction f, unsigned gridDimX, unsigned gridDimY, unsigned gridDimZ,
                        unsigned blockDimX, unsigned blockDimY, unsigned blockDimZ,
                        unsigned sharedMemBytes, CUstream hStream, void **kernelParams,
                        void **extra)
{
    REFUSE_UNLESS(gridDimX > 0 && gridDimY * gridDimZ * blockDimY * blockDimZ == 1 &&
                      blockDimX % QL_WARP == 0 && blockDimX <= 1024 && !sharedMemBytes && !extra,
                  CUDA_ERROR_INVALID_VALUE);
    const operation launch = {.kernel = (const emulated_kernel *)f,
                              .blocks = gridDimX,
                              .block_warps = blockDimX / QL_WARP,
                              .grid = *(const ql_grid *)kernelParams[1]};
    return enqueue(hStream, launch, kernelParams[0]);
}

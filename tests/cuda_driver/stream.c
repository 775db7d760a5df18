/* Streams and graphs: queues of work that runs only when something waits for it. */
#include "tests/cuda_driver/emulator.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_STREAMS = 64, MAX_PARAMETER_BYTES = 4096 };

typedef struct operation {
    struct operation *next;
    void *to;
    const void *from; /* NULL to fill with `value` */
    size_t bytes;
    int value;
    const emulated_kernel *kernel; /* if set, this is a launch */
    unsigned blocks, block_warps;
    bool delayed;
    ql_grid grid;
    _Alignas(16) char arguments[];
} operation;

struct CUstream_st {
    bool exists;
    operation *first, *last;
};

/* Graphs of both kinds are queues that never run. Their arguments are frozen. */
static CUstream capturing, captured;
static bool capture_is_spoilt;

static struct CUstream_st streams[MAX_STREAMS];
static int stream_count, graph_count;
static unsigned seed;
static long launches_until_failure, drops_waits, bad_block, fast_block;
static CUresult failure; /* stays, as on a GPU */

static void open_device(void)
{
    memory_open();
    seed = setting("QL_EMULATED_SEED", 1);
    launches_until_failure = setting("QL_EMULATED_FAIL_LAUNCH", -1);
    bad_block = setting("QL_EMULATED_BAD_BLOCK", 0);
    fast_block = setting("QL_EMULATED_FAST_BLOCK", 0);
    drops_waits = setting("QL_EMULATED_DROP_WAIT", 0);
    failure = CUDA_SUCCESS;
}

bool capture_allows_call(void)
{
    capture_is_spoilt |= capturing != NULL;
    return !capturing;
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
    if (launch->block_warps * QL_WARP == bad_block)
        return;
    if (launch->delayed)
        usleep(200);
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
    REFUSE_IN_CAPTURE();
    ql_emulated_counts.waits++;
    if (!hStream->first ||
        (drops_waits && hStream->last->grid.totals && hStream->last->value++ == 0))
        return failure;
    memory_allow_access(true);
    while (hStream->first) {
        CUstream other = &streams[rand_r(&seed) % MAX_STREAMS];
        run_next(other->first ? other : hStream);
    }
    memory_allow_access(false);
    return failure;
}

/* Each look finds one more piece of work done. */
CUresult cuStreamQuery(CUstream hStream)
{
    REFUSE_UNLESS(context_is_current(), CUDA_ERROR_INVALID_CONTEXT);
    REFUSE_IN_CAPTURE();
    if (!hStream->first)
        return failure;
    memory_allow_access(true);
    run_next(hStream);
    memory_allow_access(false);
    return CUDA_ERROR_NOT_READY;
}

CUresult cuStreamCreate(CUstream *phStream, unsigned Flags)
{
    REFUSE_UNLESS(context_is_current() && Flags <= 1, CUDA_ERROR_INVALID_CONTEXT);
    for (*phStream = streams; (*phStream)->exists; ++*phStream)
        require(*phStream + 1 < streams + MAX_STREAMS, "streams were leaked");
    (*phStream)->exists = true;
    if (stream_count++ == 0)
        open_device();
    return CUDA_SUCCESS;
}

CUresult cuStreamDestroy(CUstream hStream)
{
    require(!hStream->first && !capturing, "a stream was destroyed with work pending");
    hStream->exists = false;
    if (--stream_count == 0) {
        require(graph_count == 0, "a graph was leaked");
        require_no_modules();
        memory_close();
    }
    return CUDA_SUCCESS;
}

static void append(CUstream queue, const operation *work, const void *arguments)
{
    const size_t bytes = work->kernel ? work->kernel->argument_bytes : 0;
    operation *queued = malloc(sizeof *queued + bytes);
    require(queued && bytes + sizeof work->grid <= MAX_PARAMETER_BYTES, "cannot queue the work");
    *queued = *work;
    queued->next = NULL;
    if (bytes)
        memcpy(queued->arguments, arguments, bytes);
    *(queue->first ? &queue->last->next : &queue->first) = queued;
    queue->last = queued;
    ql_emulated_counts.kernels += work->kernel && queue->exists;
}

static CUresult enqueue(CUstream stream, operation work, const void *arguments)
{
    REFUSE_UNLESS(context_is_current(), CUDA_ERROR_INVALID_CONTEXT);
    REFUSE_UNLESS(stream && stream->exists, CUDA_ERROR_INVALID_HANDLE);
    append(stream == capturing ? captured : stream, &work, arguments);
    return failure;
}

static CUstream new_graph(void)
{
    CUstream graph = calloc(1, sizeof *graph);
    require(graph, "out of host memory");
    graph_count++;
    return graph;
}

static void append_all(CUstream queue, const struct CUstream_st *graph)
{
    for (const operation *work = graph->first; work; work = work->next)
        append(queue, work, work->arguments);
}

static CUresult destroy_graph(CUstream graph)
{
    REFUSE_UNLESS(graph, CUDA_ERROR_INVALID_VALUE);
    for (operation *next = graph->first, *work; (work = next); free(work))
        next = work->next;
    free(graph);
    graph_count--;
    return CUDA_SUCCESS;
}

/* The global mode would make the host program's other threads fail. */
CUresult cuStreamBeginCapture(CUstream hStream, CUstreamCaptureMode mode)
{
    REFUSE_UNLESS(context_is_current() && hStream && !capturing, CUDA_ERROR_ILLEGAL_STATE);
    require(mode == CU_STREAM_CAPTURE_MODE_THREAD_LOCAL, "a capture reaches beyond its thread");
    capturing = hStream;
    captured = new_graph();
    capture_is_spoilt = false;
    ql_emulated_counts.captures++;
    return CUDA_SUCCESS;
}

CUresult cuStreamEndCapture(CUstream hStream, CUgraph *phGraph)
{
    REFUSE_UNLESS(context_is_current() && hStream == capturing, CUDA_ERROR_ILLEGAL_STATE);
    capturing = NULL;
    *phGraph = capture_is_spoilt ? NULL : (CUgraph)captured;
    if (capture_is_spoilt)
        destroy_graph(captured);
    return capture_is_spoilt ? CUDA_ERROR_STREAM_CAPTURE_INVALIDATED : CUDA_SUCCESS;
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec *phGraphExec, CUgraph hGraph,
                                     unsigned long long flags)
{
    REFUSE_UNLESS(context_is_current() && hGraph && !flags, CUDA_ERROR_INVALID_VALUE);
    REFUSE_IN_CAPTURE();
    *phGraphExec = (CUgraphExec)new_graph();
    append_all((CUstream)*phGraphExec, (CUstream)hGraph);
    return CUDA_SUCCESS;
}

CUresult cuGraphLaunch(CUgraphExec hGraphExec, CUstream hStream)
{
    REFUSE_UNLESS(context_is_current() && hGraphExec, CUDA_ERROR_INVALID_VALUE);
    REFUSE_IN_CAPTURE();
    append_all(hStream, (CUstream)hGraphExec);
    ql_emulated_counts.replays++;
    return failure;
}

CUresult cuGraphDestroy(CUgraph hGraph)
{
    return destroy_graph((CUstream)hGraph);
}

CUresult cuGraphExecDestroy(CUgraphExec hGraphExec)
{
    return destroy_graph((CUstream)hGraphExec);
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
    if (!memory_is_pinned(srcHost))
        REFUSE_IN_CAPTURE();
    ql_emulated_counts.bytes_uploaded += (long)ByteCount;
    return enqueue_copy(hStream, (void *)dstDevice, srcHost, ByteCount);
}

CUresult cuMemcpyDtoHAsync(void *dstHost, CUdeviceptr srcDevice, size_t ByteCount, CUstream hStream)
{
    REFUSE_UNLESS(memory_holds(srcDevice, ByteCount), CUDA_ERROR_INVALID_VALUE);
    if (!memory_is_pinned(dstHost))
        REFUSE_IN_CAPTURE();
    ql_emulated_counts.bytes_downloaded += (long)ByteCount;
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
    REFUSE_UNLESS(f && gridDimX > 0 && gridDimX <= INT32_MAX &&
                      gridDimY * gridDimZ * blockDimY * blockDimZ == 1 &&
                      blockDimX % QL_WARP == 0 && blockDimX <= 1024 && !sharedMemBytes && !extra,
                  CUDA_ERROR_INVALID_VALUE);
    const emulated_kernel *kernel = (const emulated_kernel *)f;
    REFUSE_UNLESS((int)blockDimX <= most_block_threads(kernel), CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES);
    const bool is_hop = kernel->argument_bytes == sizeof(ql_hop_arguments);
    const operation launch = {.kernel = kernel,
                              .blocks = gridDimX,
                              .block_warps = blockDimX / QL_WARP,
                              .delayed = is_hop && fast_block && blockDimX != fast_block,
                              .grid = *(const ql_grid *)kernelParams[1]};
    ql_emulated_counts.launches += !capturing;
    ql_emulated_counts.link_conversions += !strcmp(kernel->name, "pack_links");
    ql_emulated_counts.hops_by_warps[launch.block_warps] += is_hop;
    return enqueue(hStream, launch, kernelParams[0]);
}

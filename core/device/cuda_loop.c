/* A solver's iterations on a GPU, replayed as a graph. */
#include "core/device/cuda.h"
#include "core/hash.h"

#include <string.h>

void ql_cuda_forget_loop(ql_device *device, ql_iteration_loop *loop)
{
    if (!loop->recording)
        return;
    ql_cuda *cuda = ql_cuda_enter(device);
    QL_CUDA_CALL(cuda, cuGraphExecDestroy, loop->recording);
    loop->recording = NULL;
    ql_cuda_leave(cuda);
}

static void iterate(ql_device *device, const ql_iteration_loop *loop)
{
    device->running.gate = loop->gate;
    loop->iterate(loop->context);
}

/* The capture is this thread's alone, so the host program's other threads may go on using CUDA. */
static void record(ql_cuda *cuda, ql_iteration_loop *loop)
{
    ql_device *device = &cuda->device;
    if (!QL_CUDA_CALL(cuda, cuStreamBeginCapture, cuda->stream,
                      CU_STREAM_CAPTURE_MODE_THREAD_LOCAL))
        return;
    device->running.recording = true;
    iterate(device, loop);
    device->running.recording = false;
    CUgraph graph = NULL;
    CUgraphExec ready = NULL;
    if (!QL_CUDA_CALL(cuda, cuStreamEndCapture, cuda->stream, &graph))
        return;
    if (QL_CUDA_CALL(cuda, cuGraphInstantiateWithFlags, &ready, graph, 0))
        loop->recording = ready;
    QL_CUDA_CALL(cuda, cuGraphDestroy, graph);
}

/* A run's first iteration is launched as usual. That loads its kernels and lets the tuner work,
 * neither of which may happen in a capture, and keeps the GPU busy while the graph is made. */
void ql_cuda_run_loop(ql_device *device, ql_iteration_loop *loop)
{
    ql_cuda *cuda = ql_cuda_enter(device);
    char *staged = cuda->pinned->scalars;
    memcpy(staged, loop->scalars, loop->bytes);
    QL_CUDA_CALL(cuda, cuMemcpyHtoDAsync, (CUdeviceptr)cuda->scalars, staged, loop->bytes,
                 cuda->stream);
    device->running = (ql_loop_state){.loop = loop, .scalars = cuda->scalars};
    iterate(device, loop);
    const uint64_t shape = ql_hash(loop->shape, &device->tunings, sizeof device->tunings);
    if (loop->recorded_shape != shape)
        ql_cuda_forget_loop(device, loop);
    if (cuda->replays && !loop->recording && !device->failure[0])
        record(cuda, loop);
    loop->recorded_shape = shape;
    for (int turn = 1; turn < QL_LOOP_RUN && !device->failure[0]; turn++)
        if (loop->recording)
            QL_CUDA_CALL(cuda, cuGraphLaunch, loop->recording, cuda->stream);
        else
            iterate(device, loop);
    device->running = (ql_loop_state){0};
    device->operations->copy(device, staged, cuda->scalars, loop->bytes, QL_TO_HOST);
    if (!device->failure[0])
        memcpy(loop->scalars, staged, loop->bytes);
    ql_cuda_leave(cuda);
}

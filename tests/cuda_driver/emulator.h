/* A stand-in for libcuda.so.1 that runs beneath the real CUDA back end. It is stricter than a GPU:
 * work happens only when a wait forces it, in a seeded legal order, and the host cannot touch
 * device memory. It shows nothing about speed or nvcc's code, and is never installed.
 *
 * Environment, read when the first stream is made:
 *   QL_EMULATED_SEED          the order of streams and blocks
 *   QL_EMULATED_MEMORY        bytes of device memory
 *   QL_EMULATED_FAIL_LAUNCH   the launch, counted from 1, that fails
 *   QL_EMULATED_NO_IMAGE      refuse every module, like a GPU that the build has no code for
 *   QL_EMULATED_NO_KEYS       close memory with mprotect, as on a CPU without protection keys
 *   QL_EMULATED_DROP_WAIT     ignore each wait for sums
 *   QL_EMULATED_BAD_BLOCK     with this many threads a block, kernels do nothing, and do it fast
 *   QL_EMULATED_FAST_BLOCK    with any other number, each hop takes 200 microseconds longer */
#ifndef QL_TEST_EMULATOR_H
#define QL_TEST_EMULATOR_H

#pragma GCC visibility push(default)
#include <cuda.h>
#pragma GCC visibility pop

#include "tests/cuda_driver/counts.h"
#include "tests/cuda_driver/kernel.h"

#define REFUSE_UNLESS(condition, result)                                                           \
    do {                                                                                           \
        if (!(condition))                                                                          \
            return result;                                                                         \
    } while (0)

/* A process uses one of them. */
enum { GPUS = 4 };

long setting(const char *name, long fallback);
bool context_is_current(void);

extern __attribute__((visibility("default"))) emulated_counts ql_emulated_counts;

/* Stops the test: the back end did something that a real driver may not report. */
static inline void require(bool condition, const char *what)
{
    if (!condition)
        stop(what);
}

void memory_open(void);
void memory_close(void);
void memory_allow_access(bool allowed);
bool memory_holds(CUdeviceptr start, size_t bytes);
bool memory_is_pinned(const void *host);

bool streams_are_idle(void);
void require_no_modules(void);

/* The registers of a multiprocessor allow any kernel 256 threads a block, and only some more. */
int most_block_threads(const emulated_kernel *kernel);

/* For calls that a capture forbids. As on a GPU, they fail and spoil it. */
bool capture_allows_call(void);
#define REFUSE_IN_CAPTURE()                                                                        \
    REFUSE_UNLESS(capture_allows_call(), CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED)

#endif

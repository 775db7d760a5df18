#include "core/kernels/arguments.h"
#include "core/lattice.h"

#include <math.h>
#include <omp.h>

enum { TOTAL_BYTES = 1 << 30, REPEATS = 12 };

/* The best of several sweeps: other users of the machine only ever slow one down. */
static ql_status measure(ql_lattice *lattice, double *bytes_per_second)
{
    QL_REQUIRE(lattice && bytes_per_second, "ql_lattice_measure_bandwidth was given NULL");
    ql_device *device = lattice->device;
    const size_t stream_bytes = TOTAL_BYTES / QL_SWEEP_STREAMS;
    ql_sweep_arguments arguments = {.copy = device->kind == QL_DEVICE_CUDA};
    const ql_launch launch = {
        .kernels = QL_OWN_KERNELS, .name = "sweep", .arguments = &arguments, .members = 1};
    ql_status status = QL_OK;
    for (int s = 0; s < QL_SWEEP_STREAMS && status == QL_OK; s++) {
        status = ql_memory_allocate(lattice, stream_bytes, &arguments.stream[s]);
        if (status == QL_OK)
            device->operations->zero(device, arguments.stream[s], stream_bytes);
    }
    double best = INFINITY;
    for (int repeat = 0; repeat < REPEATS && status == QL_OK; repeat++) {
        double seconds = 0;
        ql_ranks_reduce(lattice->ranks, &seconds, 1, true); /* to start together */
        const double start = omp_get_wtime();
        ql_device_launch(device, &launch,
                         ql_whole(stream_bytes / (QL_SWEEP_NUMBERS * sizeof(ql_number))));
        device->operations->wait(device);
        seconds = omp_get_wtime() - start;
        ql_ranks_reduce(lattice->ranks, &seconds, 1, true);
        best = fmin(best, seconds);
        status = ql_wait(lattice);
    }
    for (int s = 0; s < QL_SWEEP_STREAMS; s++)
        ql_memory_free(lattice, arguments.stream[s]);
    *bytes_per_second = TOTAL_BYTES / best * ql_ranks_count(lattice->ranks);
    return status;
}

ql_status ql_lattice_measure_bandwidth(ql_lattice *lattice, double *bytes_per_second)
{
    return ql_agree(lattice, measure(lattice, bytes_per_second));
}

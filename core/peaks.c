/* What the machine can do at best: its memory bandwidth and its arithmetic peak. */
#include "core/kernels/arguments.h"
#include "core/kernels/peak.h"
#include "core/lattice.h"

#include <math.h>
#include <omp.h>

enum { TOTAL_BYTES = 1 << 30, REPEATS = 12, PEAK_SITES = 1 << 20 };

/* The best of several launches: other users of the machine only ever slow one down. */
static ql_status best_seconds(ql_lattice *lattice, const ql_launch *launch, ql_site sites,
                              int repeats, double *best)
{
    *best = INFINITY;
    for (int repeat = 0; repeat < repeats; repeat++) {
        double seconds = 0;
        ql_ranks_reduce(lattice->ranks, &seconds, 1, true); /* to start together */
        const double start = omp_get_wtime();
        ql_device_launch(lattice->device, launch, ql_whole(sites));
        lattice->device->operations->wait(lattice->device);
        seconds = omp_get_wtime() - start;
        ql_ranks_reduce(lattice->ranks, &seconds, 1, true);
        *best = fmin(*best, seconds);
        QL_TRY(ql_wait(lattice));
    }
    return QL_OK;
}

static ql_status measure_bandwidth(ql_lattice *lattice, double *bytes_per_second)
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
    if (status == QL_OK)
        status =
            best_seconds(lattice, &launch, stream_bytes / (QL_SWEEP_NUMBERS * sizeof(ql_number)),
                         REPEATS, &best);
    for (int s = 0; s < QL_SWEEP_STREAMS; s++)
        ql_memory_free(lattice, arguments.stream[s]);
    *bytes_per_second = TOTAL_BYTES / best * ql_ranks_count(lattice->ranks);
    return status;
}

ql_status ql_lattice_measure_bandwidth(ql_lattice *lattice, double *bytes_per_second)
{
    return ql_agree(lattice, measure_bandwidth(lattice, bytes_per_second));
}

/* The kernel's loop is lengthened until all else is a small part of its time. */
static ql_status time_peak(ql_lattice *lattice, const ql_launch *launch,
                           ql_peak_arguments *arguments, double *seconds)
{
    enum { MOST_ROUNDS = 1 << 16 };
    const double enough_seconds = 0.008;
    do {
        arguments->rounds *= 2;
        QL_TRY(best_seconds(lattice, launch, PEAK_SITES, 2, seconds));
    } while (*seconds < enough_seconds && arguments->rounds < MOST_ROUNDS);
    return best_seconds(lattice, launch, PEAK_SITES, REPEATS, seconds);
}

static ql_status measure_flops(ql_lattice *lattice, ql_precision precision, double *per_second)
{
    QL_REQUIRE(lattice && per_second, "ql_lattice_measure_flops was given NULL");
    QL_REQUIRE(precision <= QL_HALF, "unknown precision %d", (int)precision);
    QL_EXPECT_SAME(lattice->ranks, precision);
    /* Single-precision kernels use half of a 512-bit register, but the limit is the hardware's. */
    const bool twice_double = precision != QL_DOUBLE && lattice->device->kind == QL_DEVICE_CPU &&
                              lattice->device->target == QL_TARGET_AVX512;
    void *flag = NULL;
    QL_TRY(ql_memory_allocate(lattice, sizeof(int), &flag));
    ql_peak_arguments arguments = {.rounds = 1, .growth = 1e-6, .went_negative = flag};
    const ql_launch launch = {.kernels = QL_OWN_KERNELS,
                              .name = "multiply_adds",
                              .precision =
                                  precision == QL_DOUBLE || twice_double ? QL_DOUBLE : QL_SINGLE,
                              .arguments = &arguments,
                              .members = 1};
    double seconds = INFINITY;
    const ql_status status = time_peak(lattice, &launch, &arguments, &seconds);
    ql_memory_free(lattice, flag);
    *per_second = (twice_double ? 4.0 : 2.0) * QL_PEAK_CHAINS * QL_PEAK_STEPS * arguments.rounds *
                  PEAK_SITES / seconds * ql_ranks_count(lattice->ranks);
    return status;
}

ql_status ql_lattice_measure_flops(ql_lattice *lattice, ql_precision precision, double *per_second)
{
    return ql_agree(lattice, measure_flops(lattice, precision, per_second));
}

/* Correlators: form a density in one pass, project it, and then do the spin algebra on its sums. */
#include "plugins/contract/slices.h"

#include "plugins/contract/channels.h"
#include "plugins/contract/projection.h"

#include <quarkline/plugin/plugin.h>
#include <stdlib.h>

static const struct {
    const char *kernel;
    int numbers;
} densities[] = {[QL_CONTRACT_OPEN_SPIN] = {"open_spin_density", SPIN_PAIRS},
                 [QL_CONTRACT_OPEN_SPIN_GAMMA5] = {"open_spin_density", SPIN_PAIRS},
                 [QL_CONTRACT_INSERTIONS] = {"open_spin_density", SPIN_PAIRS},
                 [QL_CONTRACT_INNER] = {"inner_density", 1},
                 [QL_CONTRACT_MESONS] = {"meson_density", SPIN_PAIRS},
                 [QL_CONTRACT_STAGGERED_MESONS] = {"inner_density", 1},
                 [QL_CONTRACT_NUCLEON] = {"nucleon_density", SPIN_PAIRS}};

typedef struct {
    ql_lattice *lattice;
    const ql_field *fields[2];
    const ql_slice_contraction *how;
    int numbers, slices;

    void *density[2], *vector_table;
    ql_momentum *staggered_momenta;
    double complex *sums;
} correlation;

/* By field, parity and index. */
static ql_status upload_vector_table(correlation *job, size_t count)
{
    const void **vectors = calloc(4 * count, sizeof *vectors);
    if (!vectors)
        return QL_FAIL(QL_ERROR_MEMORY, "out of host memory for a list of %zu vectors", count);
    for (size_t i = 0; i < 4 * count; i++)
        vectors[i] =
            ql_field_vector(job->fields[i / count / 2], (int)(i % count), (int)(i / count % 2));
    const ql_status status =
        ql_memory_upload(job->lattice, vectors, 4 * count * sizeof *vectors, &job->vector_table);
    free(vectors);
    return status;
}

static ql_status form_density(correlation *job)
{
    const ql_field_shape shape = ql_field_get_shape(job->fields[0]);
    const size_t count = shape.count;
    QL_TRY(upload_vector_table(job, count));
    const size_t bytes = ql_parity_bytes(job->lattice, job->numbers * sizeof(ql_number));
    for (int parity = 0; parity < 2; parity++)
        QL_TRY(ql_memory_allocate(job->lattice, bytes, &job->density[parity]));
    const void *const *table = job->vector_table;
    const density_arguments arguments = {.left = {table, table + count},
                                         .right = {table + 2 * count, table + 3 * count},
                                         .density = {job->density[0], job->density[1]},
                                         .precision = shape.precision,
                                         .spins = shape.spins,
                                         .colours = shape.colours,
                                         .count = shape.count,
                                         .same = job->fields[0] == job->fields[1]};
    ql_run(job->lattice, &(ql_launch){.kernels = QL_OWN_KERNELS,
                                      .name = densities[job->how->kind].kernel,
                                      .arguments = &arguments,
                                      .members = QL_BOTH_PARITIES});
    return QL_OK;
}

/* A sign that alternates along a direction is a momentum of half the extent. */
static void list_staggered_momenta(const correlation *job, int count)
{
    const ql_coordinates lattice = ql_lattice_coordinates(job->lattice);
    for (int i = 0; i < count; i++) {
        job->staggered_momenta[i] = job->how->momenta[i / QL_GAMMA_COUNT];
        for (int mu = 0; mu < 4; mu++)
            if (staggered_signs(i % QL_GAMMA_COUNT) >> mu & 1)
                job->staggered_momenta[i].p[mu] += 0.5 * lattice.extents[mu];
    }
}

static void write_channels(const correlation *job, double complex *out)
{
    const ql_slice_contraction *how = job->how;
    const channel_weights weights = weights_of(how->kind, how->direction);
    const int channels = ql_contraction_channels(how->kind), slices = job->slices;
    for (int row = 0; row < how->momentum_count * slices; row++)
        for (int channel = 0; channel < channels; channel++, out++) {
            double complex value = 0;
            if (job->staggered_momenta)
                value = job->sums[(row / slices * channels + channel) * slices + row % slices];
            else
                for (int k = 0; k < job->numbers; k++)
                    value += weights.of[channel][k] * job->sums[row * job->numbers + k];
            *out = how->mode == QL_RESULT_STORE ? value
                   : how->mode == QL_RESULT_ADD ? *out + value
                                                : *out - value;
        }
}

static ql_status correlate(correlation *job, double *out)
{
    ql_slice_contraction projection = *job->how;
    if (projection.kind == QL_CONTRACT_STAGGERED_MESONS) {
        projection.momentum_count *= QL_GAMMA_COUNT;
        projection.momenta = job->staggered_momenta =
            calloc(projection.momentum_count, sizeof(ql_momentum));
    }
    job->sums =
        calloc((size_t)projection.momentum_count * job->slices * job->numbers, sizeof *job->sums);
    if (!projection.momenta || !job->sums)
        return QL_FAIL(QL_ERROR_MEMORY, "out of host memory for the correlators");
    if (job->staggered_momenta)
        list_staggered_momenta(job, projection.momentum_count);
    QL_TRY(form_density(job));
    QL_TRY(project_density(job->lattice, job->density, job->numbers, &projection, job->sums));
    write_channels(job, (double complex *)out);
    return QL_OK;
}

ql_status contract_slices(const ql_field *left, const ql_field *right,
                          const ql_slice_contraction *how, double *out)
{
    ql_lattice *lattice = ql_field_lattice(left);
    const int numbers = densities[how->kind].numbers;
    correlation job = {.lattice = lattice,
                       .fields = {left, right},
                       .how = how,
                       .numbers = numbers,
                       .slices = ql_lattice_coordinates(lattice).extents[how->direction]};
    const ql_status status = correlate(&job, out);
    for (int parity = 0; parity < 2; parity++)
        ql_memory_recycle(lattice, job.density[parity]);
    ql_memory_free(lattice, job.vector_table);
    free(job.staggered_momenta);
    free(job.sums);
    return status;
}

#include "plugins/contract/projection.h"

#include <quarkline/plugin/slices.h>
#include <stdlib.h>

typedef struct {
    ql_lattice *lattice;
    const ql_slice_contraction *how;
    int direction_of[4]; /* each axis */
    projection_arguments arguments;
    lane_numbers *host; /* each table of waves in turn, and then the layers' sums */
} projection;

static void tabulate_waves(const projection *job, int axis)
{
    const int mu = job->direction_of[axis], places = (int)job->arguments.extent[axis];
    const int extent = ql_lattice_coordinates(job->lattice).extents[mu];
    for (int place = 0; place < places; place++) {
        int x[QL_LANES];
        ql_lane_coordinates(job->lattice, mu, place, x);
        for (int m = 0; m < job->how->momentum_count; m++) {
            const ql_momentum *momentum = &job->how->momenta[m];
            lane_numbers *waves = &job->host[m * places + place];
            for (int lane = 0; lane < QL_LANES; lane++) {
                const double distance = (double)x[lane] - job->how->origin[mu];
                const ql_number phase = ql_half_turns(2 * momentum->p[mu] * distance / extent);
                waves->re[lane] = momentum->wave[mu] == QL_WAVE_I_SIN ? 0 : phase.re;
                waves->im[lane] = momentum->wave[mu] == QL_WAVE_COS ? 0 : phase.im;
            }
        }
    }
}

static ql_status upload_tables(projection *job, ql_cell_lattice cells)
{
    projection_arguments *a = &job->arguments;
    for (int axis = 0; axis < 4; axis++) {
        tabulate_waves(job, axis);
        QL_TRY(ql_memory_upload(job->lattice, job->host,
                                sizeof *job->host * a->extent[axis] * job->how->momentum_count,
                                (void **)&a->waves[axis]));
    }
    return ql_memory_upload(job->lattice, cells.cell_at, cells.count * sizeof *cells.cell_at,
                            (void **)&a->cell_at);
}

static void run_items(const projection *job, const char *kernel, uint32_t count)
{
    ql_run_on_items(
        job->lattice,
        &(ql_launch){
            .kernels = QL_OWN_KERNELS, .name = kernel, .arguments = &job->arguments, .members = 1},
        count);
}

/* So many momenta at a time that the planes' sums take no more room than the density. */
static ql_status sum_layers(projection *job)
{
    projection_arguments *a = &job->arguments;
    const uint32_t count = job->how->momentum_count, planes = a->extent[2] * a->extent[3];
    const uint32_t room = a->extent[0] * a->extent[1], most = count < room ? count : room;
    const size_t bytes = sizeof(lane_numbers) * a->channels * a->extent[3] * count;
    QL_TRY(ql_memory_allocate(job->lattice, sizeof(lane_numbers) * a->channels * planes * most,
                              (void **)&a->plane_sums));
    QL_TRY(ql_memory_allocate(job->lattice, bytes, (void **)&a->layer_sums));
    for (; a->first_momentum < count; a->first_momentum += most) {
        a->momenta = count - a->first_momentum < most ? count - a->first_momentum : most;
        if (a->channels == 1)
            run_items(job, "sum_planes_of_one", planes * a->momenta);
        else
            run_items(job, "sum_planes_of_groups",
                      planes * a->momenta * (a->channels / CHANNEL_GROUP));
        run_items(job, "sum_layers", a->extent[3] * a->momenta * a->channels);
    }
    return ql_memory_download(job->lattice, job->host, a->layer_sums, bytes);
}

static ql_status sum_slices(const projection *job, double complex *sums)
{
    const int mu = job->how->direction, slices = ql_lattice_coordinates(job->lattice).extents[mu];
    const int layers = (int)job->arguments.extent[3], channels = (int)job->arguments.channels;
    for (int layer = 0; layer < layers; layer++) {
        int slice[QL_LANES];
        ql_lane_coordinates(job->lattice, mu, layer, slice);
        for (int m = 0; m < job->how->momentum_count; m++)
            for (int k = 0; k < channels; k++) {
                const lane_numbers *terms = &job->host[(m * layers + layer) * channels + k];
                for (int lane = 0; lane < QL_LANES; lane++)
                    sums[(m * slices + slice[lane]) * channels + k] +=
                        terms->re[lane] + I * terms->im[lane];
            }
    }
    return ql_sum_over_ranks(job->lattice, (double *)sums,
                             2 * job->how->momentum_count * slices * channels);
}

static ql_status project(projection *job, double complex *sums)
{
    const ql_cell_lattice cells = ql_lattice_cells(job->lattice);
    projection_arguments *a = &job->arguments;
    size_t each_momentum = 0;
    for (uint32_t mu = 0, stride = 1; mu < 4; stride *= cells.extents[mu++]) {
        const int normal = job->how->direction;
        const int axis = (int)mu == normal ? 3 : (int)mu - ((int)mu > normal);
        job->direction_of[axis] = (int)mu;
        a->extent[axis] = cells.extents[mu];
        a->stride[axis] = stride;
        each_momentum += (size_t)cells.extents[mu] * (axis == 3 ? a->channels : 1);
    }
    job->host = malloc(sizeof *job->host * each_momentum * job->how->momentum_count);
    if (!job->host)
        return QL_FAIL(QL_ERROR_MEMORY, "out of host memory for the slices' sums");
    QL_TRY(upload_tables(job, cells));
    QL_TRY(sum_layers(job));
    return sum_slices(job, sums);
}

ql_status project_density(ql_lattice *lattice, void *const density[2], int numbers,
                          const ql_slice_contraction *how, double complex *sums)
{
    projection job = {lattice, how,
                      .arguments = {.density = {density[0], density[1]}, .channels = numbers}};
    const ql_status status = project(&job, sums);
    const projection_arguments *a = &job.arguments;
    const void *memory[] = {a->waves[0], a->waves[1],   a->waves[2],  a->waves[3],
                            a->cell_at,  a->plane_sums, a->layer_sums};
    for (size_t i = 0; i < sizeof memory / sizeof memory[0]; i++)
        ql_memory_free(lattice, (void *)memory[i]);
    free(job.host);
    return status;
}

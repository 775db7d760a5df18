/* A job's sources and results. */
#include "cli/job.h"

#include <stdlib.h>
#include <string.h>

/* Appends the axes of one vector. */
static npy_shape with_vector_axes(const cli_job *job, npy_shape shape)
{
    const ql_field_shape field = ql_operator_field_shape(job->op);
    for (int mu = 3; mu >= 0; mu--)
        shape.size[shape.axes++] = job->extents[mu];
    if (field.spins > 1)
        shape.size[shape.axes++] = field.spins;
    shape.size[shape.axes++] = field.colours;
    return shape;
}

static ql_status create_field(const cli_job *job, ql_sites sites, int count, ql_field **out)
{
    ql_field_shape shape = ql_operator_field_shape(job->op);
    shape.sites = sites;
    shape.count = count;
    return ql_field_create(job->lattice, shape, out);
}

static ql_status open_sources(cli_job *job, input_file *file, const char *path, npy_array *array)
{
    QL_TRY(input_open(path, file));
    QL_TRY(npy_open(file, array));
    const npy_shape one = with_vector_axes(job, (npy_shape){0});
    job->batched = array->shape.axes == one.axes + 1;
    job->sources = job->batched ? array->shape.size[0] : 1;
    char found[NPY_SHAPE_TEXT], needed[NPY_SHAPE_TEXT];
    QL_REQUIRE(array->shape.axes == one.axes + job->batched &&
                   !memcmp(array->shape.size + job->batched, one.size, one.axes * sizeof(int)),
               "%s has shape %s, but this action and lattice need %s, or a batch of that", path,
               npy_shape_text(&array->shape, found), npy_shape_text(&one, needed));
    return QL_OK;
}

static ql_status import_vector(cli_job *job, ql_field *field, const char *path,
                               const npy_array *array, int index)
{
    const stored_field stored = npy_field(array, job->batched, index);
    host_block own;
    job->file_seconds -= seconds_now();
    ql_status status =
        ql_ranks_agree(job->options->ranks,
                       stored_field_read(&stored, ql_lattice_block(job->lattice), NULL, &own));
    job->file_seconds += seconds_now();
    if (status == QL_OK)
        status = about_file(path, ql_field_import(field, index, own.data,
                                                  (ql_host_layout){.precision = own.precision,
                                                                   .basis = job->basis}));
    free(own.copy);
    return status;
}

ql_status job_import_field(cli_job *job, ql_field *field, const char *path, const npy_array *array)
{
    for (int index = 0; index < ql_field_get_shape(field).count; index++)
        QL_TRY(import_vector(job, field, path, array, index));
    return QL_OK;
}

static ql_status make_point_source(cli_job *job, ql_sites sites)
{
    job->sources = 1;
    QL_TRY(create_field(job, sites, 1, &job->source));
    double *point = calloc(job_vector_numbers(job), 2 * sizeof *point);
    ql_status status = job_have_memory(job->options, point);
    if (status == QL_OK) {
        point[0] = block_site(job->extents, ql_lattice_block(job->lattice), 0) == 0;
        status = ql_field_import(job->source, 0, point, (ql_host_layout){.basis = job->basis});
    }
    free(point);
    return status;
}

ql_status job_read_source(cli_job *job, ql_sites sites)
{
    const char *path = option_text(job->options, OPTION_SOURCE);
    if (!path)
        return make_point_source(job, sites);
    input_file file;
    npy_array array = {0};
    ql_status status = ql_ranks_agree(job->options->ranks, open_sources(job, &file, path, &array));
    if (status == QL_OK)
        status = create_field(job, sites, job->sources, &job->source);
    if (status == QL_OK)
        status = job_import_field(job, job->source, path, &array);
    input_close(&file);
    return status;
}

ql_status job_create_result(cli_job *job, ql_sites sites, int copies)
{
    QL_REQUIRE(copies <= INT_MAX / job->sources, "too many solutions: %d for each of %d sources",
               copies, job->sources);
    return create_field(job, sites, (copies ? copies : 1) * job->sources, &job->result);
}

static size_t result_site_bytes(const cli_job *job)
{
    const ql_field_shape shape = ql_field_get_shape(job->result);
    return 2 * sizeof(double) * shape.spins * shape.colours;
}

/* This rank's part of one vector, or of one slice of it. Moves the offset past the whole. */
static ql_status write_vector(const cli_job *job, output_file *file, size_t *offset, int time_slice,
                              const char *vector)
{
    const size_t site_bytes = result_site_bytes(job), start = *offset;
    ql_block block = ql_lattice_block(job->lattice), whole = {0};
    memcpy(whole.extents, job->extents, sizeof whole.extents);
    const int t = time_slice - block.origin[3];
    const bool held = time_slice == EVERY_SLICE || (t >= 0 && t < block.extents[3]);
    if (time_slice != EVERY_SLICE) {
        block.origin[3] = 0;
        block.extents[3] = whole.extents[3] = 1;
        vector += held ? t * block_volume(block) * site_bytes : 0;
    }
    *offset += block_volume(whole) * site_bytes;
    return held ? stored_field_write(file, start, whole.extents, block, site_bytes, vector) : QL_OK;
}

static ql_status write_vectors(cli_job *job, output_file *file, const npy_shape *shape,
                               int time_slice, char *vector)
{
    size_t offset = 0;
    QL_TRY(ql_ranks_agree(file->ranks, npy_write_header(file, shape, &offset)));
    for (int index = 0; index < ql_field_get_shape(job->result).count; index++) {
        /* Export is the library's work, not the file's. */
        job->file_seconds += seconds_now();
        const ql_status status =
            ql_field_export(job->result, index, vector, (ql_host_layout){.basis = job->basis});
        job->file_seconds -= seconds_now();
        QL_TRY(status);
        QL_TRY(ql_ranks_agree(file->ranks, write_vector(job, file, &offset, time_slice, vector)));
    }
    return QL_OK;
}

ql_status job_write_array(cli_job *job, const npy_shape *shape, int time_slice)
{
    const char *path = option_text(job->options, OPTION_OUT);
    if (!path)
        return QL_OK;
    char *vector = calloc(block_volume(ql_lattice_block(job->lattice)), result_site_bytes(job));
    output_file file = {0};
    ql_status status = job_have_memory(job->options, vector);
    job->file_seconds -= seconds_now();
    if (status == QL_OK)
        status = output_open(job->options->ranks, path, &file);
    if (status == QL_OK)
        status = output_close(&file, write_vectors(job, &file, shape, time_slice, vector));
    job->file_seconds += seconds_now();
    free(vector);
    return status;
}

ql_status job_write_result(cli_job *job, int copies)
{
    npy_shape shape = {0};
    if (copies)
        shape.size[shape.axes++] = copies;
    if (job->batched)
        shape.size[shape.axes++] = job->sources;
    shape = with_vector_axes(job, shape);
    return job_write_array(job, &shape, EVERY_SLICE);
}

#include "cli/job.h"

#include "formats/gauge_file.h"
#include "formats/npy.h"

#include <quarkline/gauge.h>
#include <stdlib.h>
#include <string.h>

void job_release(cli_job *job)
{
    ql_field_destroy(job->source);
    ql_field_destroy(job->result);
    ql_solver_destroy(job->solver);
    ql_operator_destroy(job->op);
    ql_links_destroy(job->links);
    ql_lattice_destroy(job->lattice);
    *job = (cli_job){.options = job->options, .exit_status = job->exit_status};
}

int job_run(const cli_options *options, ql_status (*work)(cli_job *))
{
    cli_job job = {.options = options};
    const char *out = option_text(options, OPTION_OUT);
    ql_status status = out ? output_check(out) : QL_OK;
    if (status == QL_OK)
        status = work(&job);
    job_release(&job);
    const int failure = report_status(status);
    return failure ? failure : job.exit_status;
}

double job_volume(const cli_job *job)
{
    return (double)job->extents[0] * job->extents[1] * job->extents[2] * job->extents[3];
}

ql_status job_create_links(cli_job *job, int colours)
{
    int device = QL_DEVICE_AUTO;
    QL_TRY(option_choice(job->options, OPTION_DEVICE, device_names, &device));
    QL_TRY(ql_lattice_create(job->extents, device, &job->lattice));
    return ql_links_create(job->lattice, colours, &job->links);
}

static ql_status about_file(const char *path, ql_status status)
{
    return status == QL_ERROR_ARGUMENT ? QL_FAIL(status, "%s: %s", path, ql_last_error()) : status;
}

ql_status job_read_links(cli_job *job, const char *path)
{
    gauge_file file;
    job->file_seconds -= seconds_now();
    ql_status status = gauge_file_open(path, &file);
    job->file_seconds += seconds_now();
    job->format = file.format;
    memcpy(job->extents, file.extents, sizeof job->extents);
    if (status == QL_OK)
        status = job_create_links(job, file.colours);
    if (status == QL_OK)
        status = about_file(path, ql_links_import(job->links, file.links, file.layout));
    gauge_file_close(&file);
    return status;
}

static ql_status read_mass(const cli_options *options, bool takes_mass, double *mass)
{
    const int given = !!option_text(options, OPTION_MASS) + !!option_text(options, OPTION_KAPPA);
    QL_REQUIRE(takes_mass || !given, "--shifts takes the place of --mass and --kappa");
    QL_REQUIRE(!takes_mass || given == 1, "give one of --mass and --kappa");
    if (!option_text(options, OPTION_KAPPA))
        return option_numbers(options, OPTION_MASS, 1, mass);
    double kappa = 0;
    QL_TRY(option_numbers(options, OPTION_KAPPA, 1, &kappa));
    QL_REQUIRE(kappa != 0, "--kappa is 0, which is an infinite mass");
    *mass = 1 / (2 * kappa) - 4;
    return QL_OK;
}

/* Only the options given become settings, so the action can refuse those that do not apply. */
static ql_status read_settings(const cli_options *options, ql_setting *next)
{
    static const struct {
        const char *name;
        cli_option option;
        int numbers; /* 0 for text */
    } passed_on[] = {{"boundary", OPTION_BOUNDARY, 4},
                     {"phases", OPTION_PHASES, 0},
                     {"naik-epsilon", OPTION_NAIK_EPSILON, 1},
                     {"u0", OPTION_U0, 1}};
    for (size_t i = 0; i < sizeof passed_on / sizeof passed_on[0]; i++) {
        const char *text = option_text(options, passed_on[i].option);
        if (!text)
            continue;
        *next = (ql_setting){.name = passed_on[i].name, .text = passed_on[i].numbers ? NULL : text};
        QL_TRY(option_numbers(options, passed_on[i].option, passed_on[i].numbers, next++->value));
    }
    return QL_OK;
}

ql_status job_create_operator(cli_job *job, bool takes_mass)
{
    const cli_options *options = job->options;
    ql_setting settings[OPTION_END - OPTION_FIRST] = {{.name = "links"}, {.name = "mass"}};
    QL_TRY(option_require(options, OPTION_GAUGE));
    QL_TRY(option_require(options, OPTION_ACTION));
    QL_TRY(read_mass(options, takes_mass, settings[1].value));
    QL_TRY(read_settings(options, &settings[2]));
    QL_TRY(job_read_links(job, option_text(options, OPTION_GAUGE)));
    if (option_text(options, OPTION_REUNITARISE))
        QL_TRY(ql_gauge_reunitarise(job->links));
    settings[0].links = job->links;
    const char *action = option_text(options, OPTION_ACTION);
    QL_TRY(ql_operator_create(job->lattice, action, settings, &job->op));
    QL_REQUIRE(!option_text(options, OPTION_KAPPA) || ql_operator_field_shape(job->op).spins > 1,
               "--kappa does not apply to the action %s: use --mass", action);
    ql_links_destroy(job->links);
    job->links = NULL;
    return QL_OK;
}

static size_t vector_numbers(const cli_job *job)
{
    const ql_field_shape shape = ql_operator_field_shape(job->op);
    return (size_t)job_volume(job) * shape.spins * shape.colours;
}

static ql_status allocate_vector(const cli_job *job, double **out)
{
    *out = calloc(vector_numbers(job), 2 * sizeof **out);
    return *out ? QL_OK : QL_FAIL(QL_ERROR_MEMORY, "out of host memory for a vector");
}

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

static ql_status import_sources(cli_job *job, ql_sites sites, const char *path,
                                const npy_array *array)
{
    const npy_shape one = with_vector_axes(job, (npy_shape){0});
    job->batched = array->shape.axes == one.axes + 1;
    job->sources = job->batched ? array->shape.size[0] : 1;
    char found[NPY_SHAPE_TEXT], needed[NPY_SHAPE_TEXT];
    QL_REQUIRE(array->shape.axes == one.axes + job->batched &&
                   !memcmp(array->shape.size + job->batched, one.size, one.axes * sizeof(int)),
               "%s has shape %s, but this action and lattice need %s, or a batch of that", path,
               npy_shape_text(&array->shape, found), npy_shape_text(&one, needed));
    QL_TRY(create_field(job, sites, job->sources, &job->source));
    const size_t bytes = vector_numbers(job) * (array->precision == QL_DOUBLE ? 16 : 8);
    for (int index = 0; index < job->sources; index++)
        QL_TRY(about_file(path, ql_field_import(job->source, index, array->data + index * bytes,
                                                (ql_host_layout){.precision = array->precision})));
    return QL_OK;
}

static ql_status make_point_source(cli_job *job, ql_sites sites)
{
    double *point = NULL;
    job->sources = 1;
    QL_TRY(create_field(job, sites, 1, &job->source));
    QL_TRY(allocate_vector(job, &point));
    point[0] = 1;
    const ql_status status = ql_field_import(job->source, 0, point, (ql_host_layout){0});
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
    job->file_seconds -= seconds_now();
    ql_status status = input_open(path, &file);
    if (status == QL_OK)
        status = npy_read(&file, &array);
    job->file_seconds += seconds_now();
    if (status == QL_OK)
        status = import_sources(job, sites, path, &array);
    free(array.copy);
    input_close(&file);
    return status;
}

ql_status job_create_result(cli_job *job, ql_sites sites, int copies)
{
    QL_REQUIRE(copies <= INT_MAX / job->sources, "too many solutions: %d for each of %d sources",
               copies, job->sources);
    return create_field(job, sites, (copies ? copies : 1) * job->sources, &job->result);
}

static ql_status write_vectors(cli_job *job, output_file *file, int copies, double *vector)
{
    npy_shape shape = {0};
    if (copies)
        shape.size[shape.axes++] = copies;
    if (job->batched)
        shape.size[shape.axes++] = job->sources;
    shape = with_vector_axes(job, shape);
    QL_TRY(npy_write_header(file, &shape));
    for (int index = 0; index < (copies ? copies : 1) * job->sources; index++) {
        /* Export is the library's work, not the file's. */
        job->file_seconds += seconds_now();
        const ql_status status = ql_field_export(job->result, index, vector, (ql_host_layout){0});
        job->file_seconds -= seconds_now();
        QL_TRY(status);
        QL_TRY(output_write(file, vector, vector_numbers(job) * 2 * sizeof *vector));
    }
    return QL_OK;
}

ql_status job_write_result(cli_job *job, int copies)
{
    const char *path = option_text(job->options, OPTION_OUT);
    double *vector = NULL;
    if (!path)
        return QL_OK;
    QL_TRY(allocate_vector(job, &vector));
    output_file file;
    job->file_seconds -= seconds_now();
    ql_status status = output_open(path, &file);
    if (status == QL_OK)
        status = write_vectors(job, &file, copies, vector);
    status = output_close(&file, status);
    job->file_seconds += seconds_now();
    free(vector);
    return status;
}

#include "cli/job.h"

#include "formats/gauge_file.h"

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
    ql_status status = out ? output_check(options->ranks, out) : QL_OK;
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
    ql_partition partition = {.ranks = job->options->ranks};
    QL_TRY(option_lattice(job->options, OPTION_GRID, partition.grid));
    QL_TRY(ql_lattice_create_on(partition, job->extents, device, &job->lattice));
    return ql_links_create(job->lattice, colours, &job->links);
}

ql_status about_file(const char *path, ql_status status)
{
    return status == QL_ERROR_ARGUMENT ? QL_FAIL(status, "%s: %s", path, ql_last_error()) : status;
}

static ql_status import_links(cli_job *job, const gauge_file *gauge)
{
    host_block own;
    job->format = gauge->format;
    memcpy(job->extents, gauge->links.extents, sizeof job->extents);
    QL_TRY(job_create_links(job, gauge->colours));
    job->file_seconds -= seconds_now();
    ql_status status =
        gauge_file_read(job->options->ranks, gauge, ql_lattice_block(job->lattice), &own);
    job->file_seconds += seconds_now();
    if (status == QL_OK)
        status = about_file(gauge->file.path,
                            ql_links_import(job->links, own.data,
                                            (ql_host_layout){.precision = gauge->links.precision}));
    free(own.copy);
    return status;
}

ql_status job_read_links(cli_job *job, const char *path)
{
    gauge_file gauge;
    ql_status status = gauge_file_open(job->options->ranks, path, &gauge);
    if (status == QL_OK)
        status = import_links(job, &gauge);
    input_close(&gauge.file);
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

size_t job_vector_numbers(const cli_job *job)
{
    const ql_field_shape shape = ql_operator_field_shape(job->op);
    return block_volume(ql_lattice_block(job->lattice)) * shape.spins * shape.colours;
}

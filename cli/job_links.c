/* A job's lattice and links. */
#include "cli/job.h"
#include "formats/gauge_file.h"

#include <stdlib.h>
#include <string.h>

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

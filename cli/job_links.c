/* A job's links. */
#include "cli/job_links.h"

#include <stdlib.h>
#include <string.h>

ql_status job_create_links(cli_job *job, int colours)
{
    QL_TRY(job_create_lattice(job));
    return ql_links_create(job->lattice, colours, &job->links);
}

ql_status about_file(const char *path, ql_status status)
{
    return status == QL_ERROR_ARGUMENT ? QL_FAIL(status, "%s: %s", path, ql_last_error()) : status;
}

static ql_status import_links(cli_job *job, const gauge_file *gauge)
{
    host_block own;
    job->format = gauge->name;
    memcpy(job->extents, gauge->links.extents, sizeof job->extents);
    QL_TRY(job_create_links(job, gauge->colours));
    job->file_seconds -= seconds_now();
    ql_status status =
        gauge_file_read(job->options->ranks, gauge, ql_lattice_block(job->lattice), &own);
    job->file_seconds += seconds_now();
    if (status == QL_OK)
        status = about_file(
            gauge->file.path,
            ql_links_import(job->links, own.data, (ql_host_layout){.precision = own.precision}));
    free(own.copy);
    return status;
}

/* Measuring loads the gauge plugin, so it is done only if there is a use for the result. */
static ql_status measure(cli_job *job, gauge_file *gauge, ql_plaquette *wanted)
{
    ql_plaquette plaquette;
    if (option_text(job->options, OPTION_IGNORE_PLAQUETTE))
        gauge->plaquette.stored = false;
    if (!wanted && !gauge->plaquette.stored)
        return QL_OK;
    QL_TRY(ql_gauge_plaquette(job->links, &plaquette));
    if (wanted)
        *wanted = plaquette;
    return ql_ranks_agree(job->options->ranks, gauge_file_verify_plaquette(gauge, plaquette.all));
}

ql_status job_read_gauge_file(cli_job *job, const char *path, gauge_file *header,
                              ql_plaquette *plaquette)
{
    ql_status status = gauge_file_open(job->options->ranks, path, header);
    if (status == QL_OK)
        status = import_links(job, header);
    job->file_seconds -= seconds_now();
    input_close(&header->file);
    if (status == QL_OK)
        status = measure(job, header, plaquette);
    job->file_seconds += seconds_now();
    return status;
}

ql_status job_read_links(cli_job *job, const char *path)
{
    gauge_file header;
    return job_read_gauge_file(job, path, &header, NULL);
}

ql_status job_choose_format(const cli_job *job, const char *path, const char **format)
{
    const char *dot = strrchr(path, '.');
    const char *extension = !dot ? "" : strcasecmp(dot, ".lime") ? dot + 1 : "ildg";
    int chosen = -1;
    for (int i = 0; writable_formats[i]; i++)
        if (!strcasecmp(extension, writable_formats[i]))
            chosen = i;
    QL_TRY(option_choice(job->options, OPTION_FORMAT, writable_formats, &chosen));
    if (chosen >= 0)
        *format = writable_formats[chosen];
    return QL_OK;
}

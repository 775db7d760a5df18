/* The group "files": reading gauge files from the page cache as any command does, from making the
 * lattice to the last check. */
#include "cli/bench/objects.h"
#include "cli/job_links.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    const char *kernel, *format;
    ql_precision precision;
} stored_links;

static const stored_links cases[] = {{"read-milc", "milc", QL_SINGLE},
                                     {"read-ildg", "ildg", QL_DOUBLE},
                                     {"read-nersc", "nersc", QL_DOUBLE},
                                     {"read-npy", "npy", QL_DOUBLE}};

typedef struct {
    const char *format;
    char *path; /* empty until the file exists */
} scratch_file;

static ql_status reserve_name(ql_ranks *ranks, char path[PATH_MAX])
{
    if (ql_ranks_own(ranks) > 0)
        return QL_OK;
    const char *folder = getenv("TMPDIR");
    folder = folder && *folder ? folder : "/tmp";
    snprintf(path, PATH_MAX, "%s/quarkline-bench-XXXXXX", folder);
    const int descriptor = mkstemp(path);
    if (descriptor < 0)
        *path = '\0';
    QL_REQUIRE(descriptor >= 0, "cannot make a file in %s: %s", folder, strerror(errno));
    close(descriptor);
    return QL_OK;
}

static ql_status write_links(const cli_job *job, const scratch_file *file)
{
    ql_ranks *ranks = job->options->ranks;
    QL_TRY(ql_ranks_agree(ranks, reserve_name(ranks, file->path)));
    QL_TRY(ql_ranks_broadcast(ranks, file->path, PATH_MAX));
    ql_plaquette plaquette;
    QL_TRY(ql_gauge_plaquette(job->links, &plaquette));
    return gauge_file_write(ranks, file->path, file->format, job->extents, job->links,
                            plaquette.all);
}

/* Having no place for the file, as when nodes share no folder, skips the row as no memory does. */
static ql_status prepare(bench_run *run, bench_row *row)
{
    row->cost.bytes = 4 * 18 * (storage_bytes(row->precision) + storage_bytes(QL_DOUBLE));
    QL_TRY(bench_need_links(run, 1));
    const ql_status status = write_links(run->job, row->variant);
    return status == QL_ERROR_ARGUMENT
               ? QL_FAIL(QL_ERROR_MEMORY, "%s (TMPDIR names the folder)", ql_last_error())
               : status;
}

static ql_status read_links(bench_run *run, bench_row *row)
{
    cli_job reader = {.options = run->job->options};
    const ql_status status = job_read_links(&reader, ((const scratch_file *)row->variant)->path);
    job_release(&reader);
    return status;
}

ql_status bench_files(bench_run *run)
{
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        char path[PATH_MAX] = "";
        const ql_status status = bench_time(
            run, (bench_row){NULL, cases[i].kernel, cases[i].precision, 1, prepare, read_links,
                             &(scratch_file){cases[i].format, path}, .needs_su3 = true});
        if (*path && ql_ranks_own(run->job->options->ranks) == 0)
            unlink(path);
        QL_TRY(status);
    }
    return QL_OK;
}

/* The objects that a subcommand works with, built from its options and released together. */
#ifndef QL_CLI_JOB_H
#define QL_CLI_JOB_H

#include "cli/command.h"
#include "cli/report.h"
#include "formats/npy.h"

#include <quarkline/errors.h>

typedef struct {
    const cli_options *options;
    const char *format; /* of the gauge file */
    int extents[4];
    ql_lattice *lattice;
    ql_links *links;
    bool keeps_links; /* after the operator is made */
    ql_operator *op;
    ql_solver *solver;
    ql_field *source, *result;
    ql_gamma_basis basis; /* of the fields in files */
    int sources;
    bool batched;        /* the source file has a leading axis */
    double file_seconds; /* spent so far on reading and writing */
    int exit_status;     /* if the work itself succeeds */
} cli_job;

/* Does the work, releases the job and reports any failure. Returns the exit status. */
int job_run(const cli_options *options, ql_status (*work)(cli_job *));
void job_release(cli_job *job);

/* Of job->extents, by --device and --grid. */
ql_status job_create_lattice(cli_job *job);

/* Makes the lattice of job->extents, and unit links on it. */
ql_status job_create_links(cli_job *job, int colours);
ql_status job_read_links(cli_job *job, const char *path);

/* From --gamma-basis. */
ql_status job_read_basis(cli_job *job);

/* From --gauge, --action and the rest. The links are then released, unless the job keeps them. */
ql_status job_create_operator(cli_job *job, bool takes_mass);

/* From --source; without that, a point at the origin, in the first spin and colour. */
ql_status job_read_source(cli_job *job, ql_sites sites);

/* `copies` results for each source. If it is not 0, the file gets a leading axis of that size. */
ql_status job_create_result(cli_job *job, ql_sites sites, int copies);
ql_status job_write_result(cli_job *job, int copies);

/* Every vector of `field`, from an array whose shape has been checked against job->batched. */
ql_status job_import_field(cli_job *job, ql_field *field, const char *path, const npy_array *array);

/* Writes job->result, or one time slice of it, as an array of that shape. */
enum { EVERY_SLICE = -1 };
ql_status job_write_array(cli_job *job, const npy_shape *shape, int time_slice);

/* Puts the file's name before a complaint about its contents. */
ql_status about_file(const char *path, ql_status status);

double job_volume(const cli_job *job);

/* Of one vector, on this rank. */
size_t job_vector_numbers(const cli_job *job);

/* Fails on every rank unless an allocation succeeded on all. */
static inline ql_status job_have_memory(const cli_options *options, bool allocated)
{
    const ql_status status = ql_ranks_agree(
        options->ranks, allocated ? QL_OK : QL_FAIL(QL_ERROR_MEMORY, "out of host memory"));
    return allocated ? status : QL_ERROR_MEMORY;
}

#endif

#include "cli/job.h"

#include <omp.h>
#include <stdlib.h>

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

ql_status job_create_lattice(cli_job *job)
{
    int device = QL_DEVICE_AUTO;
    QL_TRY(option_choice(job->options, OPTION_DEVICE, device_names, &device));
    ql_partition partition = {.ranks = job->options->ranks};
    QL_TRY(option_lattice(job->options, OPTION_GRID, partition.grid));
    QL_TRY(ql_lattice_create_on(partition, job->extents, device, &job->lattice));
    /* Files are read with the library's threads, which leave the node's other ranks their share. */
    omp_set_num_threads(ql_lattice_threads(job->lattice));
    return QL_OK;
}

double job_volume(const cli_job *job)
{
    return (double)job->extents[0] * job->extents[1] * job->extents[2] * job->extents[3];
}

size_t job_vector_numbers(const cli_job *job)
{
    const ql_field_shape shape = ql_operator_field_shape(job->op);
    return block_volume(ql_lattice_block(job->lattice)) * shape.spins * shape.colours;
}

#include "cli/job.h"

#include "formats/stored_field.h"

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

size_t job_vector_numbers(const cli_job *job)
{
    const ql_field_shape shape = ql_operator_field_shape(job->op);
    return block_volume(ql_lattice_block(job->lattice)) * shape.spins * shape.colours;
}

#include "cli/job.h"

static const struct argp_option apply_options[] = {
    {NULL, 0, NULL, 0, "The fields, as .npy files:", 2},
    {"source", OPTION_SOURCE, "FILE", 0, "S: one vector, or a batch", 2},
    {"out", OPTION_OUT, "FILE", 0, "Where to write R", 2},
    {0}};

static ql_status apply(cli_job *job)
{
    QL_TRY(option_require(job->options, OPTION_SOURCE));
    QL_TRY(option_require(job->options, OPTION_OUT));
    QL_TRY(job_create_operator(job, true));
    QL_TRY(job_read_source(job, QL_ALL_SITES));
    QL_TRY(job_create_result(job, QL_ALL_SITES, 0));
    QL_TRY(ql_operator_apply(job->op, option_text(job->options, OPTION_DAGGER), job->result,
                             job->source));
    QL_TRY(job_write_result(job, 0));
    report_run(job->options, job->lattice, json_object());
    return QL_OK;
}

static int run(const cli_options *options)
{
    return job_run(options, apply);
}

CLI_COMMAND apply_command = {
    .name = "apply",
    .help = "Apply a Dirac operator: R = M S\vExample:\n"
            "  quarkline apply --gauge q.milc --action wilson --kappa 0.15 \\\n"
            "      --source s.npy --out r.npy",
    .options = apply_options,
    .takes_operator = true,
    .run = run};

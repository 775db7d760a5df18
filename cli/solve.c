#include "cli/job_solver.h"

#include <stdlib.h>

static const struct argp_option solve_options[] = {
    {NULL, 0, NULL, 0, "The fields, as .npy files:", 2},
    {"source", OPTION_SOURCE, "FILE", 0, "S: one vector, or a batch (a point at the origin)", 2},
    {"out", OPTION_OUT, "FILE", 0, "Where to write X (nowhere)", 2},
    {"shifts", OPTION_SHIFTS, "S1,S2,...", 0,
     "For staggered actions, in place of a mass: solve (S_i - D^2) X_i = S on even sites", 3},
    {0}};

typedef struct {
    job_solves solves;
    int shift_count;
    double *shifts;
    ql_residual *targets;
} solve_request;

static ql_status read_shifts(const cli_options *options, solve_request *request)
{
    request->shift_count = option_item_count(options, OPTION_SHIFTS);
    request->shifts = calloc((size_t)request->shift_count + 1, sizeof *request->shifts);
    request->targets = calloc((size_t)request->shift_count + 1, sizeof *request->targets);
    QL_TRY(job_have_memory(options, request->shifts && request->targets));
    return option_numbers(options, OPTION_SHIFTS, request->shift_count, request->shifts);
}

static ql_status solve_sources(cli_job *job, solve_request *request)
{
    const ql_sites sites = request->shift_count ? QL_EVEN : QL_ALL_SITES;
    QL_TRY(job_read_source(job, sites));
    job_solves *solves = &request->solves;
    QL_TRY(job_create_solutions(job, sites, request->shift_count, solves));
    if (request->shift_count)
        QL_TRY(ql_solve_shifts(job->solver, sites, request->shift_count, request->shifts,
                               job->result, job->source, request->targets, solves->results));
    else
        QL_TRY(ql_solve(job->solver, job->result, job->source, solves->target, solves->results));
    return job_write_result(job, request->shift_count);
}

static ql_status time_solve(cli_job *job, solve_request *request)
{
    job_solves *solves = &request->solves;
    QL_TRY(read_shifts(job->options, request));
    QL_TRY(job_create_solver(job, request->shift_count == 0, solves));
    for (int i = 0; i < request->shift_count; i++)
        request->targets[i] = solves->target;
    const double start = job_seconds(job);
    QL_TRY(solve_sources(job, request));
    solves->solve_seconds = job_seconds(job) - start;
    QL_TRY(job_save_history(job));
    job_report_solves(job, solves, job_describe_solves(job, solves));
    return QL_OK;
}

static ql_status solve(cli_job *job)
{
    solve_request request = {0};
    const ql_status status = time_solve(job, &request);
    free(request.shifts);
    free(request.targets);
    free(request.solves.results);
    return status;
}

static int run(const cli_options *options)
{
    return job_run(options, solve);
}

CLI_COMMAND solve_command = {
    .name = "solve",
    .help =
        "Solve the Dirac equation: M X = S\vExit status: 0 converged; 1 not converged (the best "
        "X is still written); 2 bad usage or input.\n\nExample:\n"
        "  quarkline solve --gauge q.milc --action hisq --mass 0.04 \\\n"
        "      --source s.npy --out x.npy --tol 1e-10",
    .options = solve_options,
    .takes_operator = true,
    .takes_solver = true,
    .run = run};

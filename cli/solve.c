#include "cli/job.h"

#include <math.h>
#include <stdlib.h>

static const struct argp_option solve_options[] = {
    {NULL, 0, NULL, 0, "The fields, as .npy files:", 2},
    {"source", OPTION_SOURCE, "FILE", 0, "S: one vector, or a batch (a point at the origin)", 2},
    {"out", OPTION_OUT, "FILE", 0, "Where to write X (nowhere)", 2},
    {NULL, 0, NULL, 0, "The solver:", 3},
    {"tol", OPTION_TOL, "T", 0, "Target for |S - M X| / |S|, or 0 for none (1e-10)", 3},
    {"fermilab-tol", OPTION_FERMILAB_TOL, "T", 0, "Target for the site-wise residual (none)", 3},
    {"solver", OPTION_SOLVER, "auto|cg|bicgstab", 0, "The method to start with (auto)", 3},
    {"inner-precision", OPTION_INNER_PRECISION, "P", 0,
     "auto, half, half-links, single or double, to start with (auto)", 3},
    {"max-iterations", OPTION_MAX_ITERATIONS, "N", 0, "For each source (100000)", 3},
    {"shifts", OPTION_SHIFTS, "S1,S2,...", 0,
     "For staggered actions, in place of a mass: solve (S_i - D^2) X_i = S on even sites", 3},
    {0}};

typedef struct {
    ql_solver_options solver;
    ql_residual target;
    int shift_count;
    double *shifts;
    ql_residual *targets;
    int result_count;
    ql_solve_result *results;
} solve_request;

static void show_progress(void *context, int iterations, double residual)
{
    (void)context;
    report_progress("iteration %d, residual %.2e", iterations, residual);
}

static ql_status read_request(const cli_options *options, solve_request *request)
{
    int method = QL_METHOD_AUTO, inner = QL_INNER_AUTO, max_iterations = 0;
    QL_TRY(option_choice(options, OPTION_SOLVER, method_names, &method));
    QL_TRY(option_choice(options, OPTION_INNER_PRECISION, inner_precision_names, &inner));
    QL_TRY(option_integer(options, OPTION_MAX_ITERATIONS, 1, &max_iterations));
    request->solver = (ql_solver_options){.method = method,
                                          .inner_precision = inner,
                                          .max_iterations = max_iterations,
                                          .dagger = option_text(options, OPTION_DAGGER),
                                          .progress = show_progress};
    request->target.l2 = 1e-10;
    QL_TRY(option_numbers(options, OPTION_TOL, 1, &request->target.l2));
    QL_TRY(option_numbers(options, OPTION_FERMILAB_TOL, 1, &request->target.fermilab));
    QL_REQUIRE(fmin(request->target.l2, request->target.fermilab) >= 0 &&
                   request->target.l2 + request->target.fermilab > 0,
               "the tolerance must be positive: --tol is %g and --fermilab-tol is %g",
               request->target.l2, request->target.fermilab);
    request->shift_count = option_item_count(options, OPTION_SHIFTS);
    request->shifts = calloc((size_t)request->shift_count + 1, sizeof *request->shifts);
    request->targets = calloc((size_t)request->shift_count + 1, sizeof *request->targets);
    QL_TRY(job_have_memory(options, request->shifts && request->targets));
    for (int i = 0; i < request->shift_count; i++)
        request->targets[i] = request->target;
    return option_numbers(options, OPTION_SHIFTS, request->shift_count, request->shifts);
}

static ql_status solve_sources(cli_job *job, solve_request *request)
{
    const ql_sites sites = request->shift_count ? QL_EVEN : QL_ALL_SITES;
    QL_TRY(job_read_source(job, sites));
    QL_TRY(job_create_result(job, sites, request->shift_count));
    request->result_count = job->sources * (request->shift_count ? request->shift_count : 1);
    request->results = calloc(request->result_count, sizeof *request->results);
    QL_TRY(job_have_memory(job->options, request->results));
    if (request->shift_count)
        QL_TRY(ql_solve_shifts(job->solver, sites, request->shift_count, request->shifts,
                               job->result, job->source, request->targets, request->results));
    else
        QL_TRY(ql_solve(job->solver, job->result, job->source, request->target, request->results));
    return job_write_result(job, request->shift_count);
}

/* The worst of each figure, and the method of the solve that took longest. */
static ql_solve_result summarise(const solve_request *request)
{
    ql_solve_result worst = request->results[0];
    for (int i = 1; i < request->result_count; i++) {
        const ql_solve_result result = request->results[i], before = worst;
        if (result.iterations > worst.iterations)
            worst = result;
        worst.converged = before.converged && result.converged;
        worst.residual = (ql_residual){fmax(before.residual.l2, result.residual.l2),
                                       fmax(before.residual.fermilab, result.residual.fermilab)};
    }
    return worst;
}

static void report(cli_job *job, const solve_request *request, double setup, double solve)
{
    const ql_solve_result worst = summarise(request);
    const char *method = method_names[worst.method];
    const char *inner = inner_precision_names[worst.inner_precision];
    report_text(job->options,
                "converged   %s\nresidual    %.3e (Fermilab %.3e)\n"
                "iterations  %d (%s, inner precision %s)\nset-up      %.3f s\nsolve       %.3f s",
                worst.converged ? "yes" : "NO", worst.residual.l2, worst.residual.fermilab,
                worst.iterations, method, inner, setup, solve);
    if (worst.iterations > 0)
        report_text(job->options, ", %.3g ms an iteration and source",
                    1e3 * solve / worst.iterations / job->sources);
    const char *policy = ql_operator_halo_policy(job->op);
    report_text(job->options, "\n%s%s%s", *policy ? "halo        " : "", policy,
                *policy ? "\n" : "");
    report_run(job->options, job->lattice,
               json_pack("{ss sb si so so ss ss s{sf sf}}", "halo_policy", policy, "converged",
                         worst.converged, "iterations", worst.iterations, "true_residual",
                         report_number(worst.residual.l2), "fermilab_residual",
                         report_number(worst.residual.fermilab), "solver", method,
                         "inner_precision", inner, "seconds", "setup", setup, "solve", solve));
    if (worst.converged)
        return;
    report_problem("not converged: the residual is %.3e after %d iterations", worst.residual.l2,
                   worst.iterations);
    job->exit_status = EXIT_NOT_CONVERGED;
}

static double seconds_without_files(const cli_job *job)
{
    return seconds_now() - job->file_seconds;
}

static ql_status time_solve(cli_job *job, solve_request *request)
{
    QL_TRY(read_request(job->options, request));
    const double start = seconds_without_files(job);
    QL_TRY(job_create_operator(job, request->shift_count == 0));
    QL_TRY(ql_solver_create(job->op, &request->solver, &job->solver));
    const double ready = seconds_without_files(job);
    QL_TRY(solve_sources(job, request));
    report(job, request, ready - start, seconds_without_files(job) - ready);
    return QL_OK;
}

static ql_status solve(cli_job *job)
{
    solve_request request = {0};
    const ql_status status = time_solve(job, &request);
    free(request.shifts);
    free(request.targets);
    free(request.results);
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
    .run = run};

#include "cli/job_solver.h"

#include <math.h>
#include <quarkline/monitor.h>
#include <stdlib.h>

const struct argp_option solver_options[] = {
    {NULL, 0, NULL, 0, "The solver:", 3},
    {"tol", OPTION_TOL, "T", 0, "Target for |S - M X| / |S|, or 0 for none (1e-10)", 3},
    {"fermilab-tol", OPTION_FERMILAB_TOL, "T", 0, "Target for the site-wise residual (none)", 3},
    {"solver", OPTION_SOLVER, "auto|cg|bicgstab|multigrid", 0, "The method to start with (auto)",
     3},
    {"inner-precision", OPTION_INNER_PRECISION, "P", 0,
     "auto, half, half-links, single or double, to start with (auto)", 3},
    {"max-iterations", OPTION_MAX_ITERATIONS, "N", 0, "For each source (100000)", 3},
    {"history", OPTION_HISTORY, "FILE", 0, "Where to write the residual of each iteration, as text",
     3},
    {0}};

static void show_progress(void *context, int iterations, double residual)
{
    (void)context;
    report_progress("iteration %d, residual %.2e", iterations, residual);
}

static ql_status read_options(const cli_options *options, job_solves *solves)
{
    int method = QL_METHOD_AUTO, inner = QL_INNER_AUTO, max_iterations = 0;
    QL_TRY(option_choice(options, OPTION_SOLVER, method_names, &method));
    QL_TRY(option_choice(options, OPTION_INNER_PRECISION, inner_precision_names, &inner));
    QL_TRY(option_integer(options, OPTION_MAX_ITERATIONS, 1, &max_iterations));
    solves->options =
        (ql_solver_options){.method = method,
                            .inner_precision = inner,
                            .max_iterations = max_iterations,
                            .dagger = option_text(options, OPTION_DAGGER),
                            .progress = report_shows_progress() ? show_progress : NULL,
                            .keep_history = option_text(options, OPTION_HISTORY)};
    solves->target.l2 = 1e-10;
    QL_TRY(option_numbers(options, OPTION_TOL, 1, &solves->target.l2));
    QL_TRY(option_numbers(options, OPTION_FERMILAB_TOL, 1, &solves->target.fermilab));
    QL_REQUIRE(fmin(solves->target.l2, solves->target.fermilab) >= 0 &&
                   solves->target.l2 + solves->target.fermilab > 0,
               "the tolerance must be positive: --tol is %g and --fermilab-tol is %g",
               solves->target.l2, solves->target.fermilab);
    return QL_OK;
}

double job_seconds(const cli_job *job)
{
    return seconds_now() - job->file_seconds;
}

ql_status job_create_solver(cli_job *job, bool takes_mass, job_solves *solves)
{
    QL_TRY(read_options(job->options, solves));
    if (solves->options.keep_history)
        QL_TRY(output_check(job->options->ranks, option_text(job->options, OPTION_HISTORY)));
    const double start = job_seconds(job);
    QL_TRY(job_create_operator(job, takes_mass));
    QL_TRY(ql_solver_create(job->op, &solves->options, &job->solver));
    solves->setup_seconds = job_seconds(job) - start;
    solves->learning_before = ql_operator_learning_seconds(job->op);
    return QL_OK;
}

ql_status job_create_solutions(cli_job *job, ql_sites sites, int copies, job_solves *solves)
{
    QL_TRY(job_create_result(job, sites, copies));
    solves->result_count = ql_field_get_shape(job->result).count;
    solves->results = calloc(solves->result_count, sizeof *solves->results);
    return job_have_memory(job->options, solves->results);
}

static ql_status write_history(const ql_solver *solver, output_file *file)
{
    static const char heading[] = "# first_source sources iterations residual\n";
    const ql_history_step *steps = NULL;
    size_t count = 0;
    QL_TRY(ql_solver_history(solver, &steps, &count));
    QL_TRY(output_write_once(file, 0, heading, sizeof heading - 1));
    for (const ql_history_step *step = steps; step < steps + count; step++) {
        char line[80];
        const int length = snprintf(line, sizeof line, "%d %d %d %.6e\n", step->first_source,
                                    step->sources, step->iterations, step->residual);
        QL_TRY(output_write_once(file, file->position, line, length));
    }
    return QL_OK;
}

ql_status job_save_history(cli_job *job)
{
    const char *path = option_text(job->options, OPTION_HISTORY);
    if (!path)
        return QL_OK;
    output_file file = {0};
    QL_TRY(output_open(job->options->ranks, path, &file));
    return output_close(&file, write_history(job->solver, &file));
}

/* The worst of each figure, and the method of the solve that took longest. */
static ql_solve_result summarise(const job_solves *solves)
{
    ql_solve_result worst = solves->results[0];
    for (int i = 1; i < solves->result_count; i++) {
        const ql_solve_result result = solves->results[i], before = worst;
        if (result.iterations > worst.iterations)
            worst = result;
        worst.converged = before.converged && result.converged;
        worst.residual = (ql_residual){fmax(before.residual.l2, result.residual.l2),
                                       fmax(before.residual.fermilab, result.residual.fermilab)};
    }
    return worst;
}

/* The automatic method may build a preconditioner in the middle of a solve. That is set-up too. */
static double late_setup(const cli_job *job, const job_solves *solves)
{
    return ql_operator_learning_seconds(job->op) - solves->learning_before;
}

json_t *job_describe_solves(const cli_job *job, const job_solves *solves)
{
    const ql_solve_result worst = summarise(solves);
    return json_pack("{ss sb si so so ss ss s{sf sf}}", "halo_policy",
                     ql_operator_halo_policy(job->op), "converged", worst.converged, "iterations",
                     worst.iterations, "true_residual", report_number(worst.residual.l2),
                     "fermilab_residual", report_number(worst.residual.fermilab), "solver",
                     method_names[worst.method], "inner_precision",
                     inner_precision_names[worst.inner_precision], "seconds", "setup",
                     solves->setup_seconds + late_setup(job, solves), "solve",
                     solves->solve_seconds - late_setup(job, solves));
}

void job_report_solves(cli_job *job, const job_solves *solves, json_t *object)
{
    const ql_solve_result worst = summarise(solves);
    report_text(job->options,
                "converged   %s\nresidual    %.3e (Fermilab %.3e)\n"
                "iterations  %d (%s, inner precision %s)\nset-up      %.3f s\nsolve       %.3f s",
                worst.converged ? "yes" : "NO", worst.residual.l2, worst.residual.fermilab,
                worst.iterations, method_names[worst.method],
                inner_precision_names[worst.inner_precision],
                solves->setup_seconds + late_setup(job, solves),
                solves->solve_seconds - late_setup(job, solves));
    if (worst.iterations > 0)
        report_text(job->options, ", %.3g ms an iteration and source",
                    1e3 * (solves->solve_seconds - late_setup(job, solves)) / worst.iterations /
                        job->sources);
    const char *policy = ql_operator_halo_policy(job->op);
    report_text(job->options, "\n%s%s%s", *policy ? "halo        " : "", policy,
                *policy ? "\n" : "");
    report_run(job->options, job->lattice, object);
    if (worst.converged)
        return;
    report_problem("not converged: the residual is %.3e after %d iterations", worst.residual.l2,
                   worst.iterations);
    job->exit_status = EXIT_NOT_CONVERGED;
}

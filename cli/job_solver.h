/* What the subcommands that solve have in common. */
#ifndef QL_CLI_JOB_SOLVER_H
#define QL_CLI_JOB_SOLVER_H

#include "cli/job.h"

typedef struct {
    ql_solver_options options;
    ql_residual target;
    int result_count;
    ql_solve_result *results; /* for free() */
    double learning_before, setup_seconds, solve_seconds;
} job_solves;

/* Makes the operator and the solver from the options, and times that. */
ql_status job_create_solver(cli_job *job, bool takes_mass, job_solves *solves);

/* Makes job->result as job_create_result does, and room for the solves' results. */
ql_status job_create_solutions(cli_job *job, ql_sites sites, int copies, job_solves *solves);

/* A clock that stops while files are read and written. */
double job_seconds(const cli_job *job);

/* To the file of --history, if that was given. */
ql_status job_save_history(cli_job *job);

json_t *job_describe_solves(const cli_job *job, const job_solves *solves);

/* Prints a summary, or with --json `object`, which it takes over. Sets the exit status. */
void job_report_solves(cli_job *job, const job_solves *solves, json_t *object);

#endif

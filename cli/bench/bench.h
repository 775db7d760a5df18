/* A benchmark is groups of rows. A row times one public call, and says what that has to move and
 * compute, so that it can be set against the machine's limits. */
#ifndef QL_CLI_BENCH_BENCH_H
#define QL_CLI_BENCH_BENCH_H

#include "cli/bench/choices.h"
#include "cli/job.h"

enum { BENCH_FIELDS = 3, BENCH_LINKS = 4 };

typedef struct {
    cli_job *job; /* the lattice, its links, and the operator of `action` */
    const bench_action *action;
    bench_choices choices;
    int sweeps; /* of heat bath that the links have had */
    double bandwidth, flops[2];
    json_t *report;
    const char *group;
    bool has_heading; /* on this lattice */
    bool is_brief;    /* this lattice gets fewer rows, to keep a default run short */
    int row_count;
    /* The current row's objects, released after it. */
    ql_field *fields[BENCH_FIELDS];
    ql_links *links[BENCH_LINKS];
    void *host;
} bench_run;

typedef struct bench_row bench_row;
typedef ql_status bench_step(bench_run *run, bench_row *row);

struct bench_row {
    const bench_action *action; /* or NULL */
    const char *kernel;
    ql_precision precision;
    int batch;
    bench_step *prepare; /* makes the objects; not timed */
    bench_step *call;
    const void *variant; /* for those two */
    bool needs_su3;
    bool is_long; /* one call is enough to time it */
    /* The steps may set these. */
    bench_cost cost;
    double passes; /* over the lattice in one call, if not 1: a hop of 8 vectors makes 4 */
    json_t *details;
};

/* The groups. */
ql_status bench_kernels(bench_run *run);
ql_status bench_vectors(bench_run *run);
ql_status bench_solvers(bench_run *run);
ql_status bench_links(bench_run *run);
ql_status bench_forces(bench_run *run);
ql_status bench_gauge(bench_run *run);
ql_status bench_contractions(bench_run *run);
ql_status bench_correlators(bench_run *run);
ql_status bench_transfers(bench_run *run);
ql_status bench_files(bench_run *run);

/* Times and reports the row, if it was chosen. One that lacks the memory is reported as skipped. */
ql_status bench_time(bench_run *run, bench_row row);
ql_status bench_time_each(bench_run *run, const bench_row *rows, size_t count);

/* Runs the chosen groups on the chosen lattices, and fills run->report. */
ql_status bench_run_all(bench_run *run);

#endif

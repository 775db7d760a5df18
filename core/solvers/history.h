/* Follows a solver's iterations, for its history, the log and the caller's own callback. */
#ifndef QL_CORE_HISTORY_H
#define QL_CORE_HISTORY_H

#include <quarkline/monitor.h>

typedef struct {
    const ql_lattice *lattice;
    const ql_solver_options *options; /* the caller's */
    int first_source, sources;        /* of the batch in hand */
    ql_history_step *steps;           /* for free() */
    size_t count, room;
    bool overflowed;
} ql_history;

/* Has solves with `options` report here, if anyone is listening. */
void ql_history_attach(ql_history *history, ql_solver_options *options);

/* A batch that starts at source 0 starts a new history. */
void ql_history_begin_batch(ql_history *history, int first_source, int sources);

/* One line for each result. */
void ql_log_results(const ql_lattice *lattice, const ql_solve_result *results, int count);

#endif

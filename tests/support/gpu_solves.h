/* Solves on a lattice of their own, so that each reads the GPU's settings afresh. */
#ifndef QL_TEST_GPU_SOLVES_H
#define QL_TEST_GPU_SOLVES_H

#include "tests/support/fixture.h"

enum { MOST_SOLUTIONS = 16 };

typedef struct {
    const char *action;
    double mass;
    ql_solver_options options;
    int sources, shifts; /* with shifts there is one source */
} solve_case;

typedef struct {
    fixture f;
    solve_case what;
    ql_solver *solver;
    ql_field *x, *b;
    int count;
    ql_solve_result results[MOST_SOLUTIONS];
    uint64_t bits; /* a hash of the solutions, and of all that was reported as progress */
} solve_run;

/* The links and sources are the same throughout a test. */
void begin_solves(solve_run *run, solve_case what);
void run_solve(solve_run *run, double tolerance);
void end_solves(solve_run *run);

/* One solve from start to end, with `variable` set to `value`. Gives its bits. */
uint64_t bits_of_solve(solve_case what, const char *variable, const char *value);

#endif

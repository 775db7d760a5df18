/* Whole fields: splitting them into batches, and choosing what the options leave open. */
#ifndef QL_CORE_SOLVER_H
#define QL_CORE_SOLVER_H

#include "core/field.h"
#include "core/solvers/history.h"
#include "core/solvers/refine.h"

struct ql_solver {
    ql_operator *op;
    ql_solver_options options;
    ql_history *history;
};

/* These take checked arguments. */
ql_solver_options ql_solver_choose(const ql_solver *solver);
ql_status ql_solve_fields(const ql_solver *solver, ql_sites sites, ql_field *x, const ql_field *b,
                          ql_residual target, ql_solve_result *results);

typedef struct {
    int parity, count;
    const double *shifts;
    const ql_residual *targets;
} ql_shifts;

ql_status ql_solve_shifted_fields(const ql_solver *solver, const ql_shifts *shifts, ql_field *x,
                                  const ql_field *b, ql_solve_result *results);

#endif

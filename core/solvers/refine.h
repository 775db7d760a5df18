/* The outer loop of every solve: correct x until its true residual meets the target. */
#ifndef QL_CORE_REFINE_H
#define QL_CORE_REFINE_H

#include "core/solvers/system.h"

typedef struct {
    ql_system system;
    ql_solver_options options;     /* with nothing left to a default */
    const ql_deflation *deflation; /* optional */
    unsigned members;
    ql_parity_pair x, b;
    ql_residual target[QL_MAX_BATCH];
    ql_solve_result *result[QL_MAX_BATCH]; /* their iterations are counted on from what they hold */
} ql_problem;

ql_status ql_refine(const ql_problem *problem);

/* For each member, the power of two that takes b's largest part to about 1; 0 if b is zero. */
void ql_unit_scale(const ql_parity_pair *b, unsigned parities, unsigned members, double *scale);

#endif

/* When solves with an anti-Hermitian hop learn low modes, and use them. Every choice follows from
 * the operator, the number of sources and counts of iterations, which all ranks share. */
#ifndef QL_CORE_LEARNING_H
#define QL_CORE_LEARNING_H

#include "core/solvers/solver.h"

/* Before a batch, with `left` sources to go: absorbs what the last solve harvested, and gives the
 * deflation to use, or NULL. Lowers `size` to 1 for a solve that is to be learned from. A shortage
 * of memory, or of LAPACKE, ends the learning and is not an error. */
ql_status ql_learning_plan(const ql_solver *solver, const ql_problem *problem, ql_residual target,
                           int left, int *size, const ql_deflation **out);

/* After every planned batch. */
void ql_learning_review(const ql_problem *problem, const ql_deflation *deflation, ql_status status);

/* What is known already, for solves that teach nothing; or NULL. */
const ql_deflation *ql_learned_deflation(const ql_solver *solver, int parity);

/* Replaces what is known by the span of a field's vectors, or by nothing if it is NULL. */
ql_status ql_learn_from_field(ql_operator *op, int parity, const ql_field *vectors);

int ql_learned_mode_count(const ql_operator *op, int parity);

#endif

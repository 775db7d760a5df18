/* Multigrid as a solver's method. What it builds stays with the operator. */
#ifndef QL_CORE_MULTIGRID_H
#define QL_CORE_MULTIGRID_H

#include "core/solvers/system.h"

/* Refuses an operator that multigrid cannot serve. */
ql_status ql_multigrid_check(const ql_operator *op);

/* Whether the automatic method should start with multigrid, which is set up and has been working.
 */
bool ql_multigrid_is_ready(const ql_operator *op, bool dagger);

/* What it would cost to turn to multigrid; false if that is out of the question. */
bool ql_multigrid_as_alternative(const ql_operator *op, ql_alternative *out);

/* Sets up, or brings the coarse operators up to date, if that is needed. */
ql_status ql_multigrid_prepare(ql_operator *op, const ql_solver_options *options);

/* For a job on the normalised Schur operator, in single precision. */
ql_status ql_multigrid(ql_operator *op, ql_krylov_job *job);

#endif

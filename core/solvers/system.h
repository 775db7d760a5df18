/* The linear systems that users solve, and their reduction to Krylov solves on one parity. */
#ifndef QL_CORE_SYSTEM_H
#define QL_CORE_SYSTEM_H

#include "core/solvers/bicgstab.h"

/* Eliminating the odd sites divides by d, which below this loses too many digits. */
#define QL_SMALLEST_DIAGONAL 1e-6

/* Double-precision vectors on the parities of a system. */
typedef struct {
    ql_batch on[2];
} ql_parity_pair;

/* With both parities M; with one, the Schur operator there. */
typedef struct {
    ql_operator *op;
    unsigned parities;
    ql_schur schur;
    ql_alternative *alternative; /* to BiCGStab, or NULL */
} ql_system;

ql_system ql_system_of(ql_operator *op, bool dagger, ql_sites sites);

/* out = M in, or S in. */
ql_status ql_system_apply(const ql_system *system, unsigned members, const ql_parity_pair *out,
                          const ql_parity_pair *in);

/* Solves for the step that r calls for, to the job's targets, and overwrites r. Fills in the job's
 * system itself. */
ql_status ql_system_correct(const ql_system *system, ql_method method, ql_krylov_job *job,
                            const ql_parity_pair *step, const ql_parity_pair *r);

#endif

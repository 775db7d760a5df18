#ifndef QL_CORE_BICGSTAB_H
#define QL_CORE_BICGSTAB_H

#include "core/solvers/krylov.h"

/* Another method, which may have to be set up before it is any faster. Costs are in iterations of
 * BiCGStab. */
typedef struct {
    ql_method method;
    double set_up, per_digit;
    double other_sources; /* that are expected after this one */
    bool pays;            /* BiCGStab has converged too slowly, and stopped */
} ql_alternative;

/* `alternative` may be NULL. */
ql_status ql_bicgstab(ql_krylov_job *job, ql_alternative *alternative);

#endif

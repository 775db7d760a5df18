/* What lives from qudaInit to qudaFinalize. MILC's calls carry no handle, so there is one of it. */
#ifndef QL_MILC_SESSION_H
#define QL_MILC_SESSION_H

#include "interfaces/common/shim.h"

#include <quda_milc_interface.h>

typedef struct {
    ql_ranks *ranks; /* NULL on one rank */
    ql_lattice *lattice;
    size_t volume; /* on this rank */
    QudaVerbosity verbosity;
    const char *call; /* the one in progress, for messages */
} milc_session;

/* Every entry point starts here. */
const milc_session *milc_enter(const char *call);

/* Not cleared, and for qudaFreePinned. */
void *milc_host_array(size_t bytes);

/* Has qudaFinalize call `release`, for what is kept from call to call. Repeats are ignored. */
void milc_at_finalize(void (*release)(void));

ql_host_layout milc_layout(int host_precision);

/* With use_guess set. */
ql_solver_options milc_solver_options(int solve_precision, QudaInvertArgs_t args);

/* Hands a solve's residuals to MILC, which does not check every solve, so one that falls short is
 * always mentioned. `parameter` and `value` say which solve it was. */
void milc_report_solve(const milc_session *on, const char *parameter, double value,
                       const ql_solve_result *result, double *residual, double *fermilab_residual);

#endif

/* The multigrid preconditioner, for the normalised Schur operator 1 - K on one parity. */
#ifndef QL_CORE_MULTIGRID_CYCLE_H
#define QL_CORE_MULTIGRID_CYCLE_H

#include "core/multigrid/level.h"
#include "core/solvers/gcr.h"

typedef struct ql_cycle ql_cycle;

/* Work vectors for this level, with `steps` of smoothing, and for those below it. Destroy the cycle
 * also if this fails. */
ql_status ql_cycle_create(const ql_level *level, int parity, int steps, unsigned members,
                          ql_cycle **out);
void ql_cycle_destroy(ql_cycle *cycle);

/* z = roughly (1 - K)^-1 r. `scratch` is like them. */
void ql_cycle_apply(ql_cycle *cycle, unsigned members, const ql_batch *z, const ql_batch *r,
                    const ql_batch *scratch);

/* Steps z += weight (r - (1 - K) z), each of which is two hops and nothing else. The eigenvalues of
 * a hop fill an ellipse, so those of K fill one with its foci at 0 and `focus`, and the best
 * weights are those of Chebyshev's polynomial between the two. */
typedef struct {
    ql_hopping hopping;
    int parity, steps;
    double focus;
} ql_smoother;

/* A NULL r is zero. */
void ql_relax(const ql_smoother *smoother, unsigned members, const ql_batch *z, const ql_batch *r,
              const ql_batch *scratch);

#endif

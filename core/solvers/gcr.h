/* Generalised conjugate residuals in single precision: minimal residuals over directions that the
 * caller supplies, so the preconditioner may change from step to step. */
#ifndef QL_CORE_GCR_H
#define QL_CORE_GCR_H

#include "core/schur.h"

enum { QL_MOST_DIRECTIONS = 24 };

typedef struct {
    int room, count; /* directions: allocated, and taken since the last restart */
    ql_batch z[QL_MOST_DIRECTIONS], q[QL_MOST_DIRECTIONS]; /* q is S z, orthogonalised */
    int taken[QL_MAX_BATCH];
    double q_norm2[QL_MOST_DIRECTIONS][QL_MAX_BATCH];
    double complex step[QL_MOST_DIRECTIONS][QL_MAX_BATCH];
    double complex overlap[QL_MOST_DIRECTIONS][QL_MOST_DIRECTIONS][QL_MAX_BATCH];
} ql_gcr;

/* As ql_batch_allocate. */
void ql_gcr_allocate(ql_gcr *gcr, int room, const ql_batch *like, unsigned members,
                     ql_status *status);
void ql_gcr_free(ql_gcr *gcr);

/* Takes the direction that the caller has put in z[count], and updates r and its norm. Returns the
 * members for which that direction was of no use; their r is left as it was. */
unsigned ql_gcr_step(ql_gcr *gcr, const ql_schur *schur, unsigned members, const ql_batch *scratch,
                     const ql_batch *r, double *norm2);

/* Adds the steps taken to x, and forgets them. */
void ql_gcr_restart(ql_gcr *gcr, const ql_batch *x);

#endif

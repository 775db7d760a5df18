/* Krylov methods for S y = b, iterated in low precision with reliable updates in double. */
#ifndef QL_CORE_KRYLOV_H
#define QL_CORE_KRYLOV_H

#include "core/solvers/harvest.h"
#include "core/solvers/low_modes.h"

/* What CG on S may use and add to, on one parity. */
typedef struct {
    const ql_low_modes *modes;
    ql_harvest *harvest; /* for the steps of member 0; or NULL */
    int parity;
} ql_deflation;

/* A request to solve from y = 0, and its outcome. */
typedef struct {
    ql_schur schur; /* with links in double */
    ql_inner_precision inner;
    const ql_solver_options *options;
    unsigned members;
    const ql_batch *y, *b;
    double target[QL_MAX_BATCH];   /* for |b - S y| */
    double unit[QL_MAX_BATCH];     /* the residual that progress reports call 1 */
    int *iterations;               /* counted up, to the limit in the options */
    const ql_deflation *deflation; /* optional */
    unsigned stalled;              /* members that this method or precision cannot take further */
} ql_krylov_job;

ql_status ql_cg(ql_krylov_job *job);

/* (shift + offset_i - H H) y_i = b, beside the job's own system, which has member 0 alone. A target
 * of 0 keeps a system going as long as the job's. The caller checks the true residuals. */
typedef struct {
    unsigned members;
    ql_batch y;
    double offset[QL_MAX_BATCH], target[QL_MAX_BATCH];
} ql_shifted_systems;

/* `relaxable` is NULL, or the operator if a job in single precision may go on with 16-bit links. */
ql_status ql_multi_shift_cg(ql_krylov_job *job, int group_count, const ql_shifted_systems *groups,
                            ql_operator *relaxable);

ql_precision ql_inner_link_precision(ql_inner_precision inner);

/* ---- What the methods share ---- */

/* What has happened since the last reliable update, to tell when the next is due. */
typedef struct {
    int iterations;
    double peak2;      /* the largest |r|^2 */
    double travelled;  /* the lengths of the steps added to x, if the method knows them */
    double drift_rate; /* of r from the true residual, for each unit travelled */
    bool rate_measured;
} ql_drift_watch;

/* The low-precision vectors are scaled to suit a float's range, whatever the size of b. */
typedef struct {
    ql_krylov_job *job;
    bool normal;            /* iterating on S S^+ z = b, which has the same residual as y = S^+ z */
    ql_schur schur;         /* with links in the inner precision */
    ql_batch x, r;          /* what is still to be added to y, and the residual */
    ql_batch hop, half_way; /* between the hops of S, and between S^+ and S or for deflation */
    ql_batch exact_r, exact_hop;
    unsigned active;
    double scale[QL_MAX_BATCH];
    double norm2[QL_MAX_BATCH]; /* |r|^2; the method keeps it current */
    ql_drift_watch watch[QL_MAX_BATCH];
} ql_krylov;

/* Always pair with ql_krylov_end, which completes y if `status` is QL_OK, and returns it. */
ql_status ql_krylov_begin(ql_krylov *krylov, ql_krylov_job *job, bool normal);
ql_status ql_krylov_end(ql_krylov *krylov, ql_status status);
ql_batch ql_krylov_vector(const ql_krylov *krylov, ql_status *status);

/* Notes a CG step, x += alpha p. */
void ql_krylov_travel(ql_krylov *krylov, int member, double alpha, double direction_norm);

/* The members whose residual has fallen far enough for rounding errors to matter. */
unsigned ql_krylov_due(ql_krylov *krylov);

/* The reliable update: moves x into y and replaces r by the true residual. */
void ql_krylov_refresh(ql_krylov *krylov, unsigned members);

/* y += x / scale; x = 0. */
void ql_krylov_flush(const ql_batch *y, unsigned members, const ql_batch *x, const double *scale);

bool ql_krylov_reached_target(const ql_krylov *krylov, int member);
void ql_krylov_stall(ql_krylov *krylov, int member);

/* Counts an iteration and retires the members that are done. */
void ql_krylov_advance(ql_krylov *krylov);

/* One CG iteration, which leaves its step lengths for shifted systems to follow. */
typedef struct {
    ql_batch p;
    double complex alpha[QL_MAX_BATCH], beta[QL_MAX_BATCH];
    double p_norm2[QL_MAX_BATCH];
    unsigned refreshed;
    unsigned deflated;
    ql_batch low;                      /* their solutions within the low modes */
    double deflated_at2[QL_MAX_BATCH]; /* |r|^2 when that was last added */
} ql_cg_state;

ql_status ql_cg_begin(ql_krylov *krylov, ql_cg_state *cg, ql_krylov_job *job);
void ql_cg_iterate(ql_krylov *krylov, ql_cg_state *cg);
ql_status ql_cg_end(ql_krylov *krylov, ql_cg_state *cg, ql_status status);

#endif

/* Krylov methods for S y = b, iterated in low precision with reliable updates in double. */
#ifndef QL_CORE_KRYLOV_H
#define QL_CORE_KRYLOV_H

#include "core/kernels/recurrences.h"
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

/* The low-precision vectors are scaled to suit a float's range, whatever the size of b. */
typedef struct {
    ql_krylov_job *job;
    bool normal;            /* iterating on S S^+ z = b, which has the same residual as y = S^+ z */
    ql_schur schur;         /* with links in the inner precision */
    ql_batch x, r;          /* what is still to be added to y, and the residual */
    ql_batch hop, half_way; /* between the hops of S, and between S^+ and S or for deflation */
    ql_batch exact_r, exact_hop;
    unsigned active;
    int steps; /* the iterations so far */
    int pause; /* unless 0, the host closes each iteration that is a multiple of it */
    double scale[QL_MAX_BATCH];
    double *norm2; /* |r|^2, among the scalars; the method keeps it current */
    ql_iteration_loop loop;
    ql_scalars scalars; /* last, so that a method can add to the loop's block */
} ql_krylov;

/* Always pair with ql_krylov_end, which completes y if `status` is QL_OK, and returns it. */
ql_status ql_krylov_begin(ql_krylov *krylov, ql_krylov_job *job, bool normal);
ql_status ql_krylov_end(ql_krylov *krylov, ql_status status);
ql_batch ql_krylov_vector(const ql_krylov *krylov, ql_status *status);

/* Goes on with a precision that differs only in its links, which the operator must have ready. */
void ql_krylov_change_links(ql_krylov *krylov, ql_inner_precision inner);

/* Whether the iteration just counted is one for the method to take stock. */
static inline bool ql_krylov_pauses(const ql_krylov *krylov)
{
    return krylov->active && krylov->pause && krylov->steps % krylov->pause == 0;
}

/* The members whose residual has fallen far enough for rounding errors to matter. */
unsigned ql_krylov_due(ql_krylov *krylov);

/* The reliable update: moves x into y and replaces r by the true residual. */
void ql_krylov_refresh(ql_krylov *krylov, unsigned members);

/* y += x / scale; x = 0. */
void ql_krylov_flush(const ql_batch *y, unsigned members, const ql_batch *x, const double *scale);

void ql_krylov_stall(ql_krylov *krylov, int member);

/* Counts an iteration and retires the members that are done. */
void ql_krylov_advance(ql_krylov *krylov);

/* ---- Scalars, on the host or on a GPU (core/solvers/scalars.c) ---- */

static inline const double complex *ql_as_factors(const ql_number *numbers)
{
    return (const double complex *)numbers;
}

/* Takes steps for the active members: at once, or in order with the kernels while a loop runs. */
void ql_krylov_step(ql_krylov *krylov, unsigned steps);

/* Within a loop: a check, then its turn. */
void ql_krylov_check_and_turn(ql_krylov *krylov, ql_scalar_step check, ql_scalar_step turn);

/* Within a loop: steps for shifted systems. The kernels after it work on those that move. */
void ql_krylov_follow(ql_krylov *krylov, ql_shift_scalars *shifts, unsigned members);

/* Lets a GPU run plain iterations, and counts them, until one is halted at its check. Gives false,
 * having done nothing, where the host has to run each. `shape` tells apart whatever changes the
 * launches, other than the active members and the precision. */
bool ql_krylov_run_ahead(ql_krylov *krylov, void (*iterate)(void *), void *context, uint64_t shape);

/* ---- CG, for shifted systems to follow ---- */

typedef struct {
    ql_krylov *krylov;
    ql_batch p;
    unsigned refreshed;
    unsigned deflated;
    ql_batch low; /* their solutions within the low modes */
    /* Optional: launches more at the end of each iteration that a GPU runs by itself. */
    void (*follow)(void *context);
    void *follow_context;
    uint64_t follow_shape;
} ql_cg_state;

ql_status ql_cg_begin(ql_krylov *krylov, ql_cg_state *cg, ql_krylov_job *job);

/* Any plain iterations that a GPU can run, then one that the host closes and leaves uncounted. */
void ql_cg_iterate(ql_krylov *krylov, ql_cg_state *cg);
ql_status ql_cg_end(ql_krylov *krylov, ql_cg_state *cg, ql_status status);

#endif

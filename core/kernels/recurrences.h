/* The scalar recurrences of the Krylov methods, for one member at a time. The host runs them, or a
 * GPU does between its kernels. A GPU finishes only plain iterations: if any member needs more, it
 * halts them all at the check, and the host goes on from there. */
#ifndef QL_CORE_KERNELS_RECURRENCES_H
#define QL_CORE_KERNELS_RECURRENCES_H

#include "core/kernels/arguments.h"

#include <math.h>

#ifdef __CUDACC__
#define QL_SCALAR_CODE static __device__ __forceinline__
#else
#define QL_SCALAR_CODE static inline
#endif

/* What has happened since the last reliable update, to tell when the next is due. */
typedef struct {
    int iterations;
    double peak2;      /* the largest |r|^2 */
    double travelled;  /* the lengths of the steps added to x, if the method knows them */
    double drift_rate; /* of r from the true residual, for each unit travelled */
    bool rate_measured;
} ql_drift_watch;

typedef struct {
    double shift; /* in A = shift - H H; otherwise 0 */
    double p_norm2, old_norm2;
    double deflate_below2; /* 0 if the member is not deflated */
} ql_cg_scalars;

typedef struct {
    ql_number rho;
    double best2, least2;
    int iteration, best_iteration;
} ql_bicgstab_scalars;

enum { QL_ALPHA, QL_BETA, QL_OMEGA, QL_ALONG_V, QL_FACTORS };

typedef struct {
    uint32_t running[QL_MAX_BATCH], stalled[QL_MAX_BATCH], halted;
    int turns[QL_MAX_BATCH],
        turns_left;        /* of this run, and from its start until the host must look */
    double fall, rounding; /* as the inner precision has them */
    ql_member_sums sums;   /* of the latest kernel that has any */
    double step[QL_MAX_BATCH];
    ql_number factor[QL_FACTORS][QL_MAX_BATCH];
    double norm2[QL_MAX_BATCH], target[QL_MAX_BATCH]; /* |r|^2, and the |r| to reach */
    double trail[QL_MAX_BATCH][QL_LOOP_RUN];          /* |r|^2 after each turn */
    ql_drift_watch watch[QL_MAX_BATCH];
    union {
        ql_cg_scalars cg[QL_MAX_BATCH];
        ql_bicgstab_scalars bicgstab[QL_MAX_BATCH];
    };
} ql_scalars;

/* Shifted systems that follow member 0 of a CG. The residual of each is zeta times that one's. */
typedef struct {
    uint32_t moving[QL_MAX_BATCH], done[QL_MAX_BATCH];
    ql_number alpha[QL_MAX_BATCH], beta[QL_MAX_BATCH], zeta[QL_MAX_BATCH];
    struct {
        double offset, target, old_zeta;
        double last_alpha, last_beta; /* of the unshifted system */
    } of[QL_MAX_BATCH];
} ql_shift_scalars;

typedef enum {
    QL_CG_LENGTH = 1,
    QL_CG_CHECK = 2,
    QL_CG_TURN = 4,
    QL_BICGSTAB_ALPHA = 8,
    QL_BICGSTAB_OMEGA = 16,
    QL_BICGSTAB_CHECK = 32,
    QL_BICGSTAB_TURN = 64,
    QL_SHIFT_FOLLOW = 128
} ql_scalar_step;

typedef struct {
    ql_scalars *scalars;
    ql_shift_scalars *shifts;
    unsigned steps; /* taken in their order above */
} ql_recurrence_arguments;

/* ---- Numbers ---- */

QL_SCALAR_CODE ql_number ql_number_of(double re, double im)
{
    const ql_number z = {re, im};
    return z;
}

QL_SCALAR_CODE ql_number ql_times(ql_number a, ql_number b)
{
    return ql_number_of(a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re);
}

QL_SCALAR_CODE ql_number ql_minus(ql_number a)
{
    return ql_number_of(-a.re, -a.im);
}

/* Residuals are scaled so that these squares stay far inside a double's range. */
QL_SCALAR_CODE ql_number ql_over(ql_number a, ql_number b)
{
    const double size2 = b.re * b.re + b.im * b.im;
    return ql_times(a, ql_number_of(b.re / size2, -b.im / size2));
}

QL_SCALAR_CODE bool ql_is_finite(ql_number a)
{
    return isfinite(a.re) && isfinite(a.im);
}

QL_SCALAR_CODE ql_number ql_summed_product(const ql_scalars *s, int m)
{
    return ql_number_of(s->sums.of[m][1], s->sums.of[m][2]);
}

/* ---- Reliable updates ---- */

/* A reliable update jolts the method by the drift that it corrects, and large jolts cost far more
 * iterations than updates do. So one comes when the drift is expected to reach a share of the
 * residual, and anyway after the residual has fallen by a set factor. The share is smaller in a
 * slow solve, which minds jolts more and the cost of updates less. */
#define QL_TOLERATED_DRIFT 0.15

QL_SCALAR_CODE bool ql_drift_expected(const ql_drift_watch *watch, double norm2)
{
    enum { SLOW_ITERATIONS = 120 };
    const double share = watch->iterations < SLOW_ITERATIONS ? QL_TOLERATED_DRIFT : 0.06;
    return watch->drift_rate * watch->travelled > share * sqrt(norm2);
}

QL_SCALAR_CODE bool ql_reached_target(const ql_scalars *s, int m)
{
    return sqrt(s->norm2[m]) <= s->target[m];
}

/* Notes an iteration in `watch`, and tells whether an update is due. */
QL_SCALAR_CODE bool ql_watch_iteration(ql_drift_watch *watch, const ql_scalars *s, int m)
{
    watch->iterations++;
    watch->peak2 = fmax(watch->peak2, s->norm2[m]);
    const bool fallen = s->norm2[m] < s->fall * s->fall * watch->peak2;
    return (fallen || ql_drift_expected(watch, s->norm2[m])) && !ql_reached_target(s, m);
}

QL_SCALAR_CODE void ql_stall(ql_scalars *s, int m)
{
    s->stalled[m] = s->halted = 1;
    s->running[m] = 0;
}

/* ---- CG ---- */

/* From the first half of A p: alpha, and the step that takes alpha A p from r. */
QL_SCALAR_CODE void ql_cg_length(ql_scalars *s, int m)
{
    ql_cg_scalars *cg = &s->cg[m];
    ql_drift_watch *watch = &s->watch[m];
    const double alpha = s->norm2[m] / (s->sums.of[m][0] + cg->shift * cg->p_norm2);
    if (!(alpha > 0 && isfinite(alpha)))
        ql_stall(s, m);
    cg->old_norm2 = s->norm2[m];
    s->factor[QL_ALPHA][m] = ql_number_of(alpha, 0);
    s->step[m] = -alpha;
    watch->travelled += alpha * sqrt(cg->p_norm2);
    /* Until an update measures it, the rate is the rounding error of A, whose size 1 / alpha shows.
     */
    if (!watch->rate_measured)
        watch->drift_rate = fmax(watch->drift_rate, s->rounding / alpha);
}

QL_SCALAR_CODE bool ql_deflation_due(const ql_scalars *s, int m)
{
    return s->norm2[m] < s->cg[m].deflate_below2 && !ql_reached_target(s, m);
}

/* From the new |r|^2: beta, and the length of r + beta p. */
QL_SCALAR_CODE void ql_cg_direction(ql_scalars *s, int m)
{
    const double beta = s->norm2[m] / s->cg[m].old_norm2;
    s->factor[QL_BETA][m] = ql_number_of(beta, 0);
    s->cg[m].p_norm2 = s->norm2[m] + beta * beta * s->cg[m].p_norm2;
}

QL_SCALAR_CODE void ql_shift_follow(ql_shift_scalars *shifts, const ql_scalars *s, int m)
{
    /* Below this fraction of the unshifted residual, a system has nothing left to gain. */
    const double negligible_zeta = 1e-16;
    const double alpha = s->factor[QL_ALPHA][0].re, beta = s->factor[QL_BETA][0].re;
    const double last_alpha = shifts->of[m].last_alpha, last_beta = shifts->of[m].last_beta;
    const double current = shifts->zeta[m].re, old = shifts->of[m].old_zeta;
    const double ratio = old * last_alpha /
                         (alpha * last_beta * (old - current) +
                          old * last_alpha * (1 + shifts->of[m].offset * alpha));
    const double zeta = ratio * current;
    shifts->of[m].old_zeta = current;
    shifts->of[m].last_alpha = alpha;
    shifts->of[m].last_beta = beta;
    shifts->zeta[m] = ql_number_of(zeta, 0);
    shifts->alpha[m] = ql_number_of(alpha * ratio, 0);
    shifts->beta[m] = ql_number_of(beta * ratio * ratio, 0);
    shifts->done[m] = zeta * sqrt(s->norm2[0]) <= shifts->of[m].target || zeta < negligible_zeta;
}

/* ---- BiCGStab ---- */

/* From <shadow, A p>: alpha, and its negative for r. */
QL_SCALAR_CODE void ql_bicgstab_alpha(ql_scalars *s, int m)
{
    const ql_number alpha = ql_over(s->bicgstab[m].rho, ql_summed_product(s, m));
    s->factor[QL_ALPHA][m] = alpha;
    s->factor[QL_ALONG_V][m] = ql_minus(alpha);
    if (!ql_is_finite(alpha) || (alpha.re == 0 && alpha.im == 0))
        ql_stall(s, m);
}

/* From |A r|^2 and <r, A r>. */
QL_SCALAR_CODE void ql_bicgstab_omega(ql_scalars *s, int m)
{
    const double *sums = s->sums.of[m];
    s->factor[QL_OMEGA][m] =
        sums[0] > 0 ? ql_number_of(sums[1] / sums[0], -sums[2] / sums[0]) : ql_number_of(0, 0);
}

/* From <shadow, r>: the factors of the next direction. False if the method has broken down, or has
 * gone too long without halving its best residual. Slow solves get as long again as they have
 * taken. */
QL_SCALAR_CODE bool ql_bicgstab_direction(ql_bicgstab_scalars *own, ql_scalars *s, int m)
{
    enum { PATIENCE = 150 };
    const ql_number rho = ql_summed_product(s, m), omega = s->factor[QL_OMEGA][m];
    const ql_number beta = ql_times(ql_over(rho, own->rho), ql_over(s->factor[QL_ALPHA][m], omega));
    s->factor[QL_BETA][m] = beta;
    s->factor[QL_ALONG_V][m] = ql_minus(ql_times(beta, omega));
    own->rho = rho;
    own->iteration++;
    own->least2 = fmin(own->least2, s->norm2[m]);
    if (s->norm2[m] < own->best2 / 4) {
        own->best2 = s->norm2[m];
        own->best_iteration = own->iteration;
    }
    return ql_is_finite(beta) && own->iteration <= 2 * own->best_iteration + PATIENCE;
}

/* The steps that are the same wherever they are taken. */
QL_SCALAR_CODE void ql_take_common_steps(ql_scalars *s, int m, unsigned steps)
{
    if (steps & QL_CG_LENGTH)
        ql_cg_length(s, m);
    if (steps & QL_BICGSTAB_ALPHA)
        ql_bicgstab_alpha(s, m);
    if (steps & QL_BICGSTAB_OMEGA)
        ql_bicgstab_omega(s, m);
}

#endif

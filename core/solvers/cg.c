/* Conjugate gradients: on S where the hop is anti-Hermitian, and on S S^+ otherwise. */
#include "core/solvers/krylov.h"

#include <math.h>

/* The modes are inexact, so their part of the residual stays behind as the rest falls. It is taken
 * out again after each fall by this factor. */
static const double FALL_BETWEEN_DEFLATIONS = 0.1;

/* x += c and r -= S c, where c solves S c = r within the low modes. */
static void deflate(ql_krylov *krylov, ql_cg_state *cg, unsigned members)
{
    if (!members)
        return;
    double low_norm2[QL_MAX_BATCH];
    ql_member_sums sums;
    const ql_batch *c = &krylov->half_way;
    ql_batch_combine(&cg->low, members, NULL, &krylov->r, NULL, NULL, NULL);
    ql_low_modes_solve(krylov->job->deflation->modes, members, krylov->schur.shift, &cg->low);
    ql_batch_combine(c, members, NULL, &cg->low, NULL, NULL, low_norm2);
    ql_batch_combine(&krylov->x, members, NULL, &krylov->x, NULL, c, NULL);
    ql_schur_apply(
        &krylov->schur, members, &krylov->hop,
        (ql_hop_request){.out = &krylov->r, .add = c, .sums = &sums, .step = ql_for_all(-1).of});
    QL_FOR_MEMBERS (m, members) {
        krylov->norm2[m] = ql_sum_norm2(&sums, m);
        krylov->scalars.cg[m].deflate_below2 = pow(FALL_BETWEEN_DEFLATIONS, 2) * krylov->norm2[m];
        krylov->scalars.watch[m].travelled += sqrt(low_norm2[m]);
    }
}

static const ql_deflation *deflation_of(const ql_krylov_job *job)
{
    return job->deflation && job->deflation->parity == job->schur.parity ? job->deflation : NULL;
}

ql_status ql_cg_begin(ql_krylov *krylov, ql_cg_state *cg, ql_krylov_job *job)
{
    ql_status status = ql_krylov_begin(krylov, job, !job->schur.hopping.op->fermion.anti_hermitian);
    *cg = (ql_cg_state){.krylov = krylov, .p = ql_krylov_vector(krylov, &status)};
    QL_FOR_MEMBERS (m, deflation_of(job) ? krylov->active : 0)
        cg->deflated |= (unsigned)ql_low_modes_help(job->deflation->modes, job->schur.shift[m])
                        << m;
    if (cg->deflated) {
        cg->low = ql_batch_allocate(job->b, QL_SINGLE, cg->deflated, &status);
        krylov->half_way = ql_krylov_vector(krylov, &status);
    }
    QL_TRY(status);
    deflate(krylov, cg, cg->deflated);
    QL_FOR_MEMBERS (m, krylov->active) {
        krylov->scalars.cg[m].shift = krylov->normal ? 0 : krylov->schur.shift[m];
        krylov->scalars.cg[m].p_norm2 = krylov->norm2[m];
    }
    ql_batch_copy(&cg->p, krylov->active, &krylov->r);
    return QL_OK;
}

ql_status ql_cg_end(ql_krylov *krylov, ql_cg_state *cg, ql_status status)
{
    ql_batch_free(&cg->p);
    ql_batch_free(&cg->low);
    return ql_krylov_end(krylov, status);
}

/* Keeps the search direction, less whatever part of it lies along the corrected residual. */
static void correct_residual(ql_krylov *krylov, ql_cg_state *cg, unsigned deflating)
{
    ql_scalars *s = &krylov->scalars;
    ql_member_sums sums;
    double beta[QL_MAX_BATCH];
    double complex along_r[QL_MAX_BATCH];
    const unsigned members = cg->refreshed | deflating;
    ql_batch_combine(&krylov->x, members, NULL, &krylov->x, ql_as_factors(s->factor[QL_ALPHA]),
                     &cg->p, NULL);
    if (cg->refreshed)
        ql_krylov_refresh(krylov, cg->refreshed);
    deflate(krylov, cg, deflating);
    ql_batch_dot(&krylov->r, members, &cg->p, &sums);
    QL_FOR_MEMBERS (m, members) {
        along_r[m] = 1 - ql_sum_product(&sums, m) / s->cg[m].old_norm2;
        s->cg[m].p_norm2 -= pow(cabs(ql_sum_product(&sums, m)), 2) / krylov->norm2[m];
        ql_cg_direction(s, m);
        beta[m] = s->factor[QL_BETA][m].re;
    }
    ql_batch_combine(&cg->p, members, beta, &cg->p, along_r, &krylov->r, NULL);
}

/* A is shift - H H or S S^+, so its first half alone gives <p, A p>. The step length is then known
 * before the second half, which can update the residual as it goes. */
static void apply_first_half(ql_krylov *krylov, const ql_cg_state *cg)
{
    ql_member_sums *sums = &krylov->scalars.sums;
    const ql_schur *schur = &krylov->schur;
    if (krylov->normal)
        ql_schur_apply_adjoint(
            schur, krylov->active, &krylov->hop,
            (ql_hop_request){.out = &krylov->half_way, .add = &cg->p, .sums = sums});
    else
        ql_schur_begin(schur, krylov->active, &krylov->hop, &cg->p, sums);
}

/* r -= alpha A p, with its norm among the sums. */
static void update_residual(ql_krylov *krylov, const ql_cg_state *cg)
{
    apply_first_half(krylov, cg);
    ql_krylov_step(krylov, QL_CG_LENGTH);
    const ql_hop_request request = {.out = &krylov->r,
                                    .add = krylov->normal ? &krylov->half_way : &cg->p,
                                    .sums = &krylov->scalars.sums,
                                    .step = krylov->scalars.step};
    if (krylov->normal)
        ql_schur_apply(&krylov->schur, krylov->active, &krylov->hop, request);
    else
        ql_schur_finish(&krylov->schur, krylov->active, &krylov->hop, request);
}

/* x += alpha p; p = r + beta p */
static void update_direction(const ql_krylov *krylov, const ql_cg_state *cg, unsigned members)
{
    const ql_scalars *s = &krylov->scalars;
    ql_batch_run(&(ql_vector_operation){.kernel = "cg_update",
                                        .precision = cg->p.precision,
                                        .vectors = {&krylov->x, &cg->p, &krylov->r},
                                        .factors = {ql_as_factors(s->factor[QL_ALPHA]),
                                                    ql_as_factors(s->factor[QL_BETA])}},
                 members, NULL);
}

static void plain_iteration(void *context)
{
    const ql_cg_state *cg = context;
    update_residual(cg->krylov, cg);
    ql_krylov_check_and_turn(cg->krylov, QL_CG_CHECK, QL_CG_TURN);
    update_direction(cg->krylov, cg, cg->krylov->active);
    if (cg->follow)
        cg->follow(cg->follow_context);
}

void ql_cg_iterate(ql_krylov *krylov, ql_cg_state *cg)
{
    ql_scalars *s = &krylov->scalars;
    const ql_deflation *deflation = deflation_of(krylov->job);
    ql_harvest *harvest = deflation ? deflation->harvest : NULL;
    const bool harvesting = harvest && !harvest->ended && ql_has(krylov->active, 0);
    if (harvesting || !ql_krylov_run_ahead(krylov, plain_iteration, cg, cg->follow_shape))
        update_residual(krylov, cg);
    unsigned deflating = 0;
    QL_FOR_MEMBERS (m, krylov->active) {
        s->norm2[m] = ql_sum_norm2(&s->sums, m);
        deflating |= (unsigned)ql_deflation_due(s, m) << m;
    }
    cg->refreshed = ql_krylov_due(krylov);
    if (harvesting && ql_has(krylov->active, 0))
        ql_harvest_step(harvest, s->factor[QL_ALPHA][0].re, &cg->p);
    const unsigned plain = krylov->active & ~cg->refreshed & ~deflating;
    QL_FOR_MEMBERS (m, plain)
        ql_cg_direction(s, m);
    update_direction(krylov, cg, plain);
    if (cg->refreshed | deflating)
        correct_residual(krylov, cg, deflating);
}

ql_status ql_cg(ql_krylov_job *job)
{
    ql_krylov krylov;
    ql_cg_state cg;
    const ql_status status = ql_cg_begin(&krylov, &cg, job);
    while (status == QL_OK && krylov.active) {
        ql_cg_iterate(&krylov, &cg);
        ql_krylov_advance(&krylov);
    }
    /* A later correction starts afresh, which would cut through the open windows. */
    if (deflation_of(job) && job->deflation->harvest)
        ql_harvest_end(job->deflation->harvest);
    return ql_cg_end(&krylov, &cg, status);
}

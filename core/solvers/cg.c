/* Conjugate gradients: on S where the hop is anti-Hermitian, and on S S^+ otherwise. */
#include "core/solvers/krylov.h"

#include <math.h>

ql_status ql_cg_begin(ql_krylov *krylov, ql_cg_state *cg, ql_krylov_job *job)
{
    ql_status status = ql_krylov_begin(krylov, job, !job->schur.hopping.op->fermion.anti_hermitian);
    *cg = (ql_cg_state){.p = ql_krylov_vector(krylov, &status)};
    QL_FOR_MEMBERS (m, krylov->active)
        cg->p_norm2[m] = krylov->norm2[m];
    if (status == QL_OK)
        ql_batch_copy(&cg->p, krylov->active, &krylov->r);
    return status;
}

ql_status ql_cg_end(ql_krylov *krylov, ql_cg_state *cg, ql_status status)
{
    ql_batch_free(&cg->p);
    return ql_krylov_end(krylov, status);
}

/* Keeps the search direction, less whatever part of it lies along the corrected residual. */
static void update_reliably(ql_krylov *krylov, ql_cg_state *cg, const double *old_norm2)
{
    ql_member_sums sums;
    double beta[QL_MAX_BATCH];
    double complex along_r[QL_MAX_BATCH];
    ql_batch_combine(&krylov->x, cg->refreshed, NULL, &krylov->x, cg->alpha, &cg->p, NULL);
    ql_krylov_refresh(krylov, cg->refreshed);
    ql_batch_dot(&krylov->r, cg->refreshed, &cg->p, &sums);
    QL_FOR_MEMBERS (m, cg->refreshed) {
        cg->beta[m] = beta[m] = krylov->norm2[m] / old_norm2[m];
        along_r[m] = 1 - ql_sum_product(&sums, m) / old_norm2[m];
        cg->p_norm2[m] -= pow(cabs(ql_sum_product(&sums, m)), 2) / krylov->norm2[m];
    }
    ql_batch_combine(&cg->p, cg->refreshed, beta, &cg->p, along_r, &krylov->r, NULL);
}

/* A is shift - H H or S S^+, so its first half alone gives <p, A p>. The step length is then known
 * before the second half, which can update the residual as it goes. */
static void apply_first_half(const ql_krylov *krylov, const ql_cg_state *cg, double *p_a_p)
{
    ql_member_sums sums;
    const ql_schur *schur = &krylov->schur;
    if (krylov->normal)
        ql_schur_apply_adjoint(
            schur, krylov->active, &krylov->hop,
            (ql_hop_request){.out = &krylov->half_way, .add = &cg->p, .sums = &sums});
    else
        ql_hop(
            &schur->hopping, krylov->active,
            &(ql_hop_request){1 - schur->parity, &krylov->hop, &cg->p, .factor = 1, .sums = &sums});
    QL_FOR_MEMBERS (m, krylov->active)
        p_a_p[m] = ql_sum_norm2(&sums, m) + (krylov->normal ? 0 : schur->shift[m] * cg->p_norm2[m]);
}

/* r += step A p */
static void apply_second_half(ql_krylov *krylov, const ql_cg_state *cg, const double *step)
{
    ql_member_sums sums;
    const ql_hop_request request = {.out = &krylov->r,
                                    .add = krylov->normal ? &krylov->half_way : &cg->p,
                                    .sums = &sums,
                                    .step = step};
    if (krylov->normal)
        ql_schur_apply(&krylov->schur, krylov->active, &krylov->hop, request);
    else
        ql_schur_finish(&krylov->schur, krylov->active, &krylov->hop, request);
    QL_FOR_MEMBERS (m, krylov->active)
        krylov->norm2[m] = ql_sum_norm2(&sums, m);
}

void ql_cg_iterate(ql_krylov *krylov, ql_cg_state *cg)
{
    double p_a_p[QL_MAX_BATCH], old_norm2[QL_MAX_BATCH], minus_alpha[QL_MAX_BATCH];
    apply_first_half(krylov, cg, p_a_p);
    QL_FOR_MEMBERS (m, krylov->active) {
        const double alpha = krylov->norm2[m] / p_a_p[m];
        if (!(alpha > 0 && isfinite(alpha)))
            ql_krylov_stall(krylov, m);
        old_norm2[m] = krylov->norm2[m];
        cg->alpha[m] = alpha;
        minus_alpha[m] = -alpha;
        ql_krylov_travel(krylov, m, alpha, sqrt(cg->p_norm2[m]));
    }
    apply_second_half(krylov, cg, minus_alpha);
    cg->refreshed = ql_krylov_due(krylov);
    const unsigned plain = krylov->active & ~cg->refreshed;
    QL_FOR_MEMBERS (m, plain)
        cg->beta[m] = krylov->norm2[m] / old_norm2[m];
    ql_batch_run(&(ql_vector_operation){.kernel = "cg_update",
                                        .precision = cg->p.precision,
                                        .vectors = {&krylov->x, &cg->p, &krylov->r},
                                        .factors = {cg->alpha, cg->beta}},
                 plain, NULL);
    if (cg->refreshed)
        update_reliably(krylov, cg, old_norm2);
    QL_FOR_MEMBERS (m, krylov->active)
        cg->p_norm2[m] = krylov->norm2[m] + pow(creal(cg->beta[m]), 2) * cg->p_norm2[m];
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
    return ql_cg_end(&krylov, &cg, status);
}

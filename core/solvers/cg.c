/* Conjugate gradients: on S where the hop is anti-Hermitian, and on S S^+ otherwise. */
#include "core/solvers/krylov.h"

#include <math.h>

ql_status ql_cg_begin(ql_krylov *krylov, ql_cg_state *cg, ql_krylov_job *job)
{
    ql_status status = ql_krylov_begin(krylov, job, !job->schur.hopping.op->fermion.anti_hermitian);
    *cg = (ql_cg_state){.p = ql_krylov_vector(krylov, &status)};
    cg->ap = ql_krylov_vector(krylov, &status);
    QL_FOR_MEMBERS (m, krylov->active)
        cg->p_norm2[m] = krylov->norm2[m];
    if (status == QL_OK)
        ql_batch_copy(&cg->p, krylov->active, &krylov->r);
    return status;
}

ql_status ql_cg_end(ql_krylov *krylov, ql_cg_state *cg, ql_status status)
{
    ql_batch_free(&cg->p);
    ql_batch_free(&cg->ap);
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
    }
    ql_batch_combine(&cg->p, cg->refreshed, beta, &cg->p, along_r, &krylov->r, NULL);
}

void ql_cg_iterate(ql_krylov *krylov, ql_cg_state *cg)
{
    ql_member_sums sums;
    double old_norm2[QL_MAX_BATCH];
    double complex minus_alpha[QL_MAX_BATCH];
    ql_krylov_apply(krylov, &cg->ap, &cg->p, &cg->p, &sums);
    QL_FOR_MEMBERS (m, krylov->active) {
        const double alpha = krylov->norm2[m] / creal(ql_sum_product(&sums, m));
        if (!(alpha > 0 && isfinite(alpha)))
            ql_krylov_stall(krylov, m);
        old_norm2[m] = krylov->norm2[m];
        cg->alpha[m] = alpha;
        minus_alpha[m] = -alpha;
        ql_krylov_travel(krylov, m, alpha, sqrt(cg->p_norm2[m]));
    }
    ql_batch_combine(&krylov->r, krylov->active, NULL, &krylov->r, minus_alpha, &cg->ap,
                     krylov->norm2);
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

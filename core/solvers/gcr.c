#include "core/solvers/gcr.h"

#include <math.h>

void ql_gcr_allocate(ql_gcr *gcr, int room, const ql_batch *like, unsigned members,
                     ql_status *status)
{
    gcr->room = room;
    for (int i = 0; i < room; i++) {
        gcr->z[i] = ql_batch_allocate(like, QL_SINGLE, members, status);
        gcr->q[i] = ql_batch_allocate(like, QL_SINGLE, members, status);
    }
}

void ql_gcr_free(ql_gcr *gcr)
{
    for (int i = 0; i < gcr->room; i++) {
        ql_batch_free(&gcr->z[i]);
        ql_batch_free(&gcr->q[i]);
    }
}

/* Each pass over q also gives the product that the next one needs; the last, that with r. */
unsigned ql_gcr_step(ql_gcr *gcr, const ql_schur *schur, unsigned members, const ql_batch *scratch,
                     const ql_batch *r, double *norm2)
{
    const int j = gcr->count++;
    ql_member_sums sums;
    double complex factor[QL_MAX_BATCH];
    ql_schur_apply(
        schur, members, scratch,
        (ql_hop_request){
            .out = &gcr->q[j], .add = &gcr->z[j], .dot = j ? &gcr->q[0] : r, .sums = &sums});
    for (int i = 0; i < j; i++) {
        QL_FOR_MEMBERS (m, members)
            factor[m] = gcr->overlap[i][j][m] = -ql_sum_product(&sums, m) / gcr->q_norm2[i][m];
        ql_batch_run(&(ql_vector_operation){.kernel = "orthogonalise",
                                            .precision = QL_SINGLE,
                                            .vectors = {&gcr->q[j], &gcr->q[i],
                                                        i + 1 < j ? &gcr->q[i + 1] : r},
                                            .factors = {factor}},
                     members, &sums);
    }
    unsigned useless = 0;
    QL_FOR_MEMBERS (m, members) {
        gcr->q_norm2[j][m] = ql_sum_norm2(&sums, m);
        gcr->step[j][m] = conj(ql_sum_product(&sums, m)) / gcr->q_norm2[j][m];
        factor[m] = -gcr->step[j][m];
        if (isfinite(cabs(factor[m]) + gcr->q_norm2[j][m]))
            gcr->taken[m] = j + 1;
        else
            useless |= 1U << m;
    }
    ql_batch_combine(r, members & ~useless, NULL, r, factor, &gcr->q[j], norm2);
    return useless;
}

void ql_gcr_restart(ql_gcr *gcr, const ql_batch *x)
{
    while (gcr->count > 0) {
        const int j = --gcr->count;
        unsigned members = 0;
        for (int m = 0; m < QL_MAX_BATCH; m++) {
            if (gcr->taken[m] <= j)
                continue;
            members |= 1U << m;
            gcr->taken[m] = j;
            for (int i = 0; i < j; i++)
                gcr->step[i][m] += gcr->overlap[i][j][m] * gcr->step[j][m];
        }
        ql_batch_combine(x, members, NULL, x, gcr->step[j], &gcr->z[j], NULL);
    }
}

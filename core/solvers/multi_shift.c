/* Multi-shift CG: the residual of each shifted system is zeta times that of the unshifted one. */
#include "core/solvers/krylov.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    const ql_shifted_systems *systems;
    ql_batch x, p;
    ql_batch r; /* the unshifted residual, for every member */
    unsigned active;
    double zeta[QL_MAX_BATCH], old_zeta[QL_MAX_BATCH];
} shifted_state;

typedef struct {
    double alpha, beta;
} cg_step;

static ql_status begin_group(shifted_state *group, const ql_shifted_systems *systems,
                             const ql_krylov *krylov)
{
    ql_status status = QL_OK;
    *group = (shifted_state){.systems = systems, .r = krylov->r, .active = systems->members};
    group->x = ql_batch_allocate(&krylov->x, krylov->x.precision, systems->members, &status);
    group->p = ql_batch_allocate(&krylov->r, krylov->r.precision, systems->members, &status);
    QL_TRY(status);
    QL_FOR_MEMBERS (m, systems->members) {
        group->r.vectors.of[m] = krylov->r.vectors.of[0];
        group->zeta[m] = group->old_zeta[m] = 1;
    }
    ql_batch_zero(&systems->y, systems->members);
    ql_batch_zero(&group->x, systems->members);
    ql_batch_copy(&group->p, systems->members, &group->r);
    return QL_OK;
}

static void follow(shifted_state *group, const ql_krylov *krylov, cg_step now, cg_step before)
{
    /* Below this fraction of the unshifted residual, a system has nothing left to gain. */
    const double negligible_zeta = 1e-16;
    double complex alpha[QL_MAX_BATCH], beta[QL_MAX_BATCH], zeta[QL_MAX_BATCH];
    const double residual = sqrt(krylov->norm2[0]) / krylov->scale[0];
    const unsigned moving = group->active;
    QL_FOR_MEMBERS (m, moving) {
        const double current = group->zeta[m], old = group->old_zeta[m];
        const double ratio = old * before.alpha /
                             (now.alpha * before.beta * (old - current) +
                              old * before.alpha * (1 + group->systems->offset[m] * now.alpha));
        group->old_zeta[m] = current;
        zeta[m] = group->zeta[m] = ratio * current;
        alpha[m] = now.alpha * ratio;
        beta[m] = now.beta * ratio * ratio;
        if (group->zeta[m] * residual <= group->systems->target[m] ||
            group->zeta[m] < negligible_zeta)
            group->active &= ~(1U << m);
    }
    ql_batch_run(&(ql_vector_operation){.kernel = "cg_update",
                                        .precision = group->p.precision,
                                        .vectors = {&group->x, &group->p, &group->r},
                                        .factors = {alpha, beta, zeta}},
                 moving, NULL);
}

static void flush(const shifted_state *group, unsigned members, const ql_krylov *krylov)
{
    ql_krylov_flush(&group->systems->y, members, &group->x, ql_for_all(krylov->scale[0]).of);
}

/* No update corrects a shifted system, so 16-bit links would leave it far off. But they spoil only
 * what is still to be added, and once the residuals are small that is less than single precision
 * has cost already. Making them pays in a long solve whose links do not stay in cache. */
static bool may_use_half_links(const ql_krylov *krylov, int group_count,
                               const shifted_state *groups)
{
    const double small = 2e-3, least_fall = 1e-2, cached_sites = 3e4;
    enum { LEAST_ITERATIONS = 30 };
    const ql_krylov_job *job = krylov->job;
    const ql_lattice *lattice = job->b->lattice;
    const double norm = sqrt(krylov->norm2[0]) / krylov->scale[0];
    bool may = job->iterations[0] >= LEAST_ITERATIONS && job->target[0] < least_fall * norm &&
               ql_lattice_volume(lattice) > cached_sites * ql_ranks_count(lattice->ranks);
    for (int g = 0; g < group_count; g++)
        QL_FOR_MEMBERS (m, groups[g].active)
            may &= groups[g].zeta[m] * norm < small * job->unit[0];
    return may;
}

/* Without the memory for them, the solve goes on as it is. */
static void use_half_links(ql_krylov *krylov, ql_operator *op)
{
    if (ql_ranks_vote(op->lattice->ranks) != QL_OK ||
        ql_agree(op->lattice, ql_operator_prepare(op, QL_HALF)) != QL_OK)
        return;
    krylov->job->inner = QL_INNER_HALF_LINKS;
    krylov->schur.hopping.links = QL_HALF;
    krylov->watch[0] = (ql_drift_watch){.peak2 = krylov->norm2[0]};
}

static void iterate(ql_krylov *krylov, ql_cg_state *cg, int group_count, shifted_state *groups,
                    ql_operator *relaxable)
{
    cg_step before = {1, 0};
    while (krylov->active) {
        ql_cg_iterate(krylov, cg);
        const cg_step now = {creal(cg->alpha[0]), creal(cg->beta[0])};
        for (int g = 0; g < group_count && krylov->active; g++) {
            follow(&groups[g], krylov, now, before);
            if (cg->refreshed)
                flush(&groups[g], groups[g].active, krylov);
        }
        before = now;
        ql_krylov_advance(krylov);
        if (relaxable && krylov->active && may_use_half_links(krylov, group_count, groups)) {
            use_half_links(krylov, relaxable);
            relaxable = NULL;
        }
    }
    for (int g = 0; g < group_count; g++)
        flush(&groups[g], groups[g].systems->members, krylov);
}

ql_status ql_multi_shift_cg(ql_krylov_job *job, int group_count, const ql_shifted_systems *groups,
                            ql_operator *relaxable)
{
    QL_TRY(ql_ranks_doubt(job->b->lattice->ranks));
    shifted_state *states = ql_allocate((size_t)group_count + 1, sizeof *states);
    if (!states)
        return QL_ERROR_MEMORY;
    ql_krylov krylov;
    ql_cg_state cg;
    ql_status status = ql_cg_begin(&krylov, &cg, job);
    for (int g = 0; g < group_count && status == QL_OK; g++)
        status = begin_group(&states[g], &groups[g], &krylov);
    if (status == QL_OK)
        iterate(&krylov, &cg, group_count, states, relaxable);
    for (int g = 0; g < group_count; g++) {
        ql_batch_free(&states[g].x);
        ql_batch_free(&states[g].p);
    }
    free(states);
    return ql_cg_end(&krylov, &cg, status);
}

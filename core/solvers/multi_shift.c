/* Multi-shift CG: the residual of each shifted system is zeta times that of the unshifted one. */
#include "core/solvers/krylov.h"

#include <stdlib.h>

typedef struct {
    const ql_shifted_systems *systems;
    ql_batch x, p;
    ql_batch r; /* the unshifted residual, for every member */
    unsigned active;
    ql_shift_scalars *scalars;
} shifted_state;

/* The groups' scalars continue the block that a GPU gets. */
typedef struct {
    int group_count;
    shifted_state *groups;
    ql_cg_state cg;
    ql_krylov krylov;
    ql_shift_scalars scalars[];
} multi_shift;

static ql_status begin_group(multi_shift *all, int index, const ql_shifted_systems *systems)
{
    ql_status status = QL_OK;
    ql_krylov *krylov = &all->krylov;
    shifted_state *group = &all->groups[index];
    ql_shift_scalars *scalars = &all->scalars[index];
    *group = (shifted_state){
        .systems = systems, .r = krylov->r, .active = systems->members, .scalars = scalars};
    group->x = ql_batch_allocate(&krylov->x, krylov->x.precision, systems->members, &status);
    group->p = ql_batch_allocate(&krylov->r, krylov->r.precision, systems->members, &status);
    QL_TRY(status);
    QL_FOR_MEMBERS (m, systems->members) {
        group->r.vectors.of[m] = krylov->r.vectors.of[0];
        scalars->zeta[m].re = scalars->of[m].old_zeta = scalars->of[m].last_alpha = 1;
        scalars->of[m].offset = systems->offset[m];
        scalars->of[m].target = systems->target[m] * krylov->scale[0];
    }
    krylov->loop.bytes = (char *)(scalars + 1) - (char *)&krylov->scalars;
    ql_batch_zero(&systems->y, systems->members);
    ql_batch_zero(&group->x, systems->members);
    ql_batch_copy(&group->p, systems->members, &group->r);
    return QL_OK;
}

static void update(const shifted_state *group)
{
    const ql_shift_scalars *s = group->scalars;
    ql_batch_run(&(ql_vector_operation){.kernel = "cg_update",
                                        .precision = group->p.precision,
                                        .vectors = {&group->x, &group->p, &group->r},
                                        .factors = {ql_as_factors(s->alpha), ql_as_factors(s->beta),
                                                    ql_as_factors(s->zeta)}},
                 group->active, NULL);
}

static void follow_on_device(void *context)
{
    multi_shift *all = context;
    for (const shifted_state *group = all->groups; group < all->groups + all->group_count;
         group++) {
        ql_krylov_follow(&all->krylov, group->scalars, group->active);
        update(group);
    }
}

static void retire(shifted_state *group)
{
    QL_FOR_MEMBERS (m, group->active)
        group->active &= ~(group->scalars->done[m] << m);
}

static void follow_on_host(shifted_state *group, const ql_krylov *krylov)
{
    retire(group);
    QL_FOR_MEMBERS (m, group->active)
        ql_shift_follow(group->scalars, &krylov->scalars, m);
    update(group);
    retire(group);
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
            may &= groups[g].scalars->zeta[m].re * norm < small * job->unit[0];
    return may;
}

/* Without the memory for them, the solve goes on as it is. */
static void use_half_links(ql_krylov *krylov, ql_operator *op)
{
    if (ql_ranks_vote(op->lattice->ranks) != QL_OK ||
        ql_agree(op->lattice, ql_operator_prepare(op, QL_HALF)) != QL_OK)
        return;
    ql_krylov_change_links(krylov, QL_INNER_HALF_LINKS);
}

static void iterate(multi_shift *all, ql_operator *relaxable)
{
    ql_krylov *krylov = &all->krylov;
    shifted_state *groups = all->groups;
    all->cg.follow = follow_on_device;
    all->cg.follow_context = all;
    krylov->pause = relaxable ? QL_LOOP_RUN : 0;
    while (krylov->active) {
        ql_cg_iterate(krylov, &all->cg);
        all->cg.follow_shape = 0;
        for (int g = 0; g < all->group_count && krylov->active; g++) {
            follow_on_host(&groups[g], krylov);
            if (all->cg.refreshed)
                flush(&groups[g], groups[g].active, krylov);
            /* Systems only ever retire, so their number tells one set of launches from another. */
            all->cg.follow_shape +=
                __builtin_popcount(groups[g].systems->members & ~groups[g].active);
        }
        ql_krylov_advance(krylov);
        if (relaxable && ql_krylov_pauses(krylov) &&
            may_use_half_links(krylov, all->group_count, groups)) {
            use_half_links(krylov, relaxable);
            krylov->pause = 0;
        }
    }
    for (int g = 0; g < all->group_count; g++)
        flush(&groups[g], groups[g].systems->members, krylov);
}

static ql_status solve(multi_shift *all, ql_krylov_job *job, const ql_shifted_systems *groups,
                       ql_operator *relaxable)
{
    ql_status status = ql_cg_begin(&all->krylov, &all->cg, job);
    for (int g = 0; g < all->group_count && status == QL_OK; g++)
        status = begin_group(all, g, &groups[g]);
    if (status == QL_OK)
        iterate(all, relaxable);
    for (int g = 0; g < all->group_count; g++) {
        ql_batch_free(&all->groups[g].x);
        ql_batch_free(&all->groups[g].p);
    }
    return ql_cg_end(&all->krylov, &all->cg, status);
}

ql_status ql_multi_shift_cg(ql_krylov_job *job, int group_count, const ql_shifted_systems *groups,
                            ql_operator *relaxable)
{
    QL_TRY(ql_ranks_doubt(job->b->lattice->ranks));
    multi_shift *all = ql_allocate(1, sizeof *all + group_count * sizeof all->scalars[0]);
    if (!all)
        return QL_ERROR_MEMORY;
    all->group_count = group_count;
    all->groups = ql_allocate((size_t)group_count + 1, sizeof *all->groups);
    const ql_status status = all->groups ? solve(all, job, groups, relaxable) : QL_ERROR_MEMORY;
    free(all->groups);
    free(all);
    return status;
}

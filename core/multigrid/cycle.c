#include "core/multigrid/cycle.h"

#include <math.h>
#include <stdlib.h>

/* A coarse solve stops at this fall of its residual: the fine solver gains nothing from more. */
static const double COARSE_FALL = 0.1;
enum { COARSE_DIRECTIONS = QL_MOST_DIRECTIONS, MOST_COARSE_STEPS = 96, COARSE_SMOOTHING = 2 };

struct ql_cycle {
    const ql_level *level;
    int parity, steps;
    ql_parity_pair x, b; /* these and the rest are coarse */
    ql_batch scratch;
    ql_gcr gcr;
    ql_cycle *next;
};

/* NOLINTBEGIN(misc-no-recursion): there are at most three levels */

ql_status ql_cycle_create(const ql_level *level, int parity, int steps, unsigned members,
                          ql_cycle **out)
{
    QL_TRY(ql_ranks_doubt(level->op->lattice->ranks));
    ql_cycle *cycle = *out = ql_allocate(1, sizeof *cycle);
    if (!cycle)
        return QL_ERROR_MEMORY;
    cycle->level = level;
    cycle->parity = parity;
    cycle->steps = steps;
    ql_status status = QL_OK;
    ql_batch *owned[] = {&cycle->x.on[0], &cycle->x.on[1], &cycle->b.on[0], &cycle->b.on[1],
                         &cycle->scratch};
    for (int i = 0; i < 5; i++)
        *owned[i] = ql_work_vector(level->coarse, members, &status);
    ql_gcr_allocate(&cycle->gcr, COARSE_DIRECTIONS, &cycle->scratch, members, &status);
    if (status == QL_OK && level->next && level->next->usable)
        return ql_cycle_create(level->next, QL_EVEN, COARSE_SMOOTHING, members, &cycle->next);
    return status;
}

void ql_cycle_destroy(ql_cycle *cycle)
{
    if (!cycle)
        return;
    ql_cycle_destroy(cycle->next);
    ql_gcr_free(&cycle->gcr);
    for (int p = 0; p < 2; p++) {
        ql_batch_free(&cycle->x.on[p]);
        ql_batch_free(&cycle->b.on[p]);
    }
    ql_batch_free(&cycle->scratch);
    free(cycle);
}

/* The roots are taken from alternate ends, so that nothing grows much on the way. */
void ql_relax(const ql_smoother *smoother, unsigned members, const ql_batch *z, const ql_batch *r,
              const ql_batch *scratch)
{
    for (int step = 0; step < smoother->steps; step++) {
        const int root = step % 2 ? step / 2 : smoother->steps - 1 - step / 2;

        const double weight =
            1 / (1 - smoother->focus * pow(cos(M_PI * (2 * root + 1) / (4 * smoother->steps)), 2));
        ql_hop(&smoother->hopping, members,
               &(ql_hop_request){1 - smoother->parity, scratch, z, 1, .site = QL_INVERSE_ON_HOP});
        ql_hop(&smoother->hopping, members,
               &(ql_hop_request){smoother->parity, z, scratch, 1, r, .site = QL_INVERSE_ON_HOP,
                                 .step = ql_for_all(weight).of, .decay = weight});
    }
}

/* (1 + H) x = b, roughly, by way of its even sites. Overwrites b. */
static void solve_coarse(ql_cycle *cycle, unsigned members)
{
    const ql_schur schur = ql_schur_of(cycle->level->coarse, false, QL_EVEN, QL_HALF);
    const ql_batch *r = &cycle->b.on[QL_EVEN], *x = &cycle->x.on[QL_EVEN];
    ql_gcr *gcr = &cycle->gcr;
    ql_member_sums start;
    double norm2[QL_MAX_BATCH];
    ql_hop(&schur.hopping, members,
           &(ql_hop_request){QL_EVEN, r, &cycle->b.on[QL_ODD], -1, r, .sums = &start});
    ql_batch_zero(x, members);
    unsigned active = members;
    for (int step = 0; step < MOST_COARSE_STEPS && active; step++) {
        if (gcr->count == gcr->room)
            ql_gcr_restart(gcr, x);
        if (cycle->next)
            ql_cycle_apply(cycle->next, active, &gcr->z[gcr->count], r, &cycle->scratch);
        else
            ql_batch_copy(&gcr->z[gcr->count], active, r);
        active &= ~ql_gcr_step(gcr, &schur, active, &cycle->scratch, r, norm2);
        QL_FOR_MEMBERS (m, active)
            active &=
                ~((unsigned)(norm2[m] <= COARSE_FALL * COARSE_FALL * ql_sum_norm2(&start, m)) << m);
    }

    ql_gcr_restart(gcr, x);
    ql_hop(&schur.hopping, members,
           &(ql_hop_request){QL_ODD, &cycle->x.on[QL_ODD], x, -1, .add = &cycle->b.on[QL_ODD]});
}

/* The Schur operator's inverse is M^-1 between sites of one parity, and M's residual is A r. A
 * number stands in for A: the difference has little in the coarse space. */
void ql_cycle_apply(ql_cycle *cycle, unsigned members, const ql_batch *z, const ql_batch *r,
                    const ql_batch *scratch)
{
    const ql_level *level = cycle->level;
    const ql_hopping hopping = ql_level_hopping(level);
    ql_restrict(level, members, &cycle->b, &cycle->scratch, cycle->parity, r);
    solve_coarse(cycle, members);
    ql_prolong(level, members, cycle->parity, z, level->typical_diagonal, &cycle->x);
    ql_relax(&(ql_smoother){hopping, cycle->parity, cycle->steps, level->focus}, members, z, r,
             scratch);
}

/* NOLINTEND(misc-no-recursion) */

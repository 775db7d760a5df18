#include "core/multigrid/multigrid.h"

#include "core/multigrid/cycle.h"
#include "core/multigrid/setup.h"
#include "core/profile.h"

#include <math.h>
#include <omp.h>
#include <stdlib.h>

enum { DIRECTIONS = 12, SMOOTHING_STEPS = 4 };

typedef struct {
    ql_level *top;
    int count; /* as asked for */
    bool has_stalled;
    double diagonal; /* that the coarse operators are for */
} hierarchy;

static void destroy(void *state)
{
    ql_level_destroy(((hierarchy *)state)->top);
    free(state);
}

static bool can_divide(const ql_operator *op)
{
    return op->fermion.has_site_term || fabs(op->diagonal) >= QL_SMALLEST_DIAGONAL;
}

ql_status ql_multigrid_check(const ql_operator *op)
{
    QL_REQUIRE(op->fermion.hop_stages, "multigrid is for Wilson-type actions; staggered ones are "
                                       "deflated by the automatic method");
    QL_REQUIRE(can_divide(op), "multigrid divides by 4 + mass, which is %g", op->diagonal);
    return QL_OK;
}

static const hierarchy *current(const ql_operator *op, bool dagger)
{
    const hierarchy *levels = op->learned[QL_LEARNED_MULTIGRID].state;
    return levels && levels->top && levels->diagonal == op->diagonal &&
                   levels->top->dagger == dagger
               ? levels
               : NULL;
}

bool ql_multigrid_is_ready(const ql_operator *op, bool dagger)
{
    return current(op, dagger) && !current(op, dagger)->has_stalled;
}

/* The costs are those of three colours and aggregates of 4^4 sites. */
bool ql_multigrid_as_alternative(const ql_operator *op, ql_alternative *out)
{
    enum { SMALLEST_AGGREGATE = 48, BYTES_A_NUMBER = 800 };
    const hierarchy *levels = op->learned[QL_LEARNED_MULTIGRID].state;
    if (!op->fermion.hop_stages || !can_divide(op) ||
        (levels && levels->has_stalled && levels->diagonal == op->diagonal))
        return false;
    *out = (ql_alternative){QL_METHOD_MULTIGRID, .set_up = levels && levels->top ? 130 : 820,
                            .per_digit = 9};
    return ql_choose_blocking(op->lattice, QL_AGGREGATE_SIDE).smallest >= SMALLEST_AGGREGATE &&
           2.0 * BYTES_A_NUMBER * op->fermion.spins * op->colours < op->lattice->memory_per_site;
}

static ql_status bring_up_to_date(hierarchy *levels, ql_operator *op, bool dagger)
{
    QL_PROFILE_AS(op->lattice, QL_PHASE_SETUP);
    QL_TRY(ql_operator_prepare_inverse(op, QL_HALF));
    QL_TRY(ql_operator_prepare_legs(op, QL_HALF));
    QL_TRY(levels->top ? ql_multigrid_update(levels->top, dagger)
                       : ql_multigrid_set_up(op, dagger, levels->count, &levels->top));
    return ql_wait(op->lattice);
}

ql_status ql_multigrid_prepare(ql_operator *op, const ql_solver_options *options)
{
    const bool dagger = options->dagger;
    ql_learned *learned = &op->learned[QL_LEARNED_MULTIGRID];
    QL_TRY(ql_ranks_doubt(op->lattice->ranks));
    if (!learned->state)
        *learned = (ql_learned){ql_allocate(1, sizeof(hierarchy)), destroy};
    hierarchy *levels = learned->state;
    if (!levels)
        return QL_ERROR_MEMORY;
    if (options->multigrid_levels && options->multigrid_levels != levels->count) {
        ql_level_destroy(levels->top);
        *levels = (hierarchy){.count = options->multigrid_levels};
    }
    /* A solve at another mass may have replaced the site term since the levels were made. */
    if (current(op, dagger))
        return ql_operator_prepare_inverse(op, QL_HALF);
    const double start = omp_get_wtime();
    const ql_status status = bring_up_to_date(levels, op, dagger);
    levels->diagonal = op->diagonal;
    levels->has_stalled = false;
    op->learning_seconds += omp_get_wtime() - start;
    if (status != QL_OK) {
        ql_level_destroy(levels->top);
        levels->top = NULL;
    }
    return status;
}

/* Runs until the directions are used up, or a member needs a reliable update. */
static unsigned iterate_until_restart(ql_krylov *krylov, ql_gcr *gcr, ql_cycle *cycle)
{
    unsigned due = 0;
    while (krylov->active && gcr->count < gcr->room && !due) {
        ql_cycle_apply(cycle, krylov->active, &gcr->z[gcr->count], &krylov->r, &krylov->hop);
        const unsigned useless = ql_gcr_step(gcr, &krylov->schur, krylov->active, &krylov->hop,
                                             &krylov->r, krylov->norm2);
        QL_FOR_MEMBERS (m, useless)
            ql_krylov_stall(krylov, m);
        due = ql_krylov_due(krylov);
        ql_krylov_advance(krylov);
    }
    return due & krylov->active;
}

static void iterate(ql_krylov *krylov, ql_gcr *gcr, ql_cycle *cycle)
{
    /* Any slower, and BiCGStab would do better. */
    const double least_fall2 = 0.8;
    while (krylov->active) {
        double before2[QL_MAX_BATCH];
        QL_FOR_MEMBERS (m, krylov->active)
            before2[m] = krylov->norm2[m];
        const unsigned due = iterate_until_restart(krylov, gcr, cycle);
        QL_FOR_MEMBERS (m, krylov->active)
            if (gcr->count == gcr->room &&
                !(krylov->norm2[m] < pow(least_fall2, gcr->room) * before2[m]))
                ql_krylov_stall(krylov, m);
        ql_gcr_restart(gcr, &krylov->x);
        if (due)
            ql_krylov_refresh(krylov, krylov->active);
    }
}

ql_status ql_multigrid(ql_operator *op, ql_krylov_job *job)
{
    QL_TRY(ql_multigrid_prepare(op, job->options));
    hierarchy *levels = op->learned[QL_LEARNED_MULTIGRID].state;
    const ql_level *top = levels->top;
    ql_krylov krylov;
    ql_cycle *cycle = NULL;
    ql_status status = ql_krylov_begin(&krylov, job, false);
    ql_gcr *gcr = status == QL_OK ? ql_allocate(1, sizeof *gcr) : NULL;
    if (!gcr)
        return ql_krylov_end(&krylov, status == QL_OK ? QL_ERROR_MEMORY : status);
    ql_gcr_allocate(gcr, DIRECTIONS, job->b, job->members, &status);
    if (status == QL_OK)
        status = ql_cycle_create(top, job->schur.parity, SMOOTHING_STEPS, job->members, &cycle);
    QL_FOR_MEMBERS (m, top->usable ? 0 : krylov.active)
        ql_krylov_stall(&krylov, m);
    if (status == QL_OK)
        iterate(&krylov, gcr, cycle);
    levels->has_stalled |= job->stalled != 0;
    ql_cycle_destroy(cycle);
    ql_gcr_free(gcr);
    free(gcr);
    return ql_krylov_end(&krylov, status);
}

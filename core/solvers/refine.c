#include "core/solvers/refine.h"

#include "core/log.h"

#include <float.h>
#include <math.h>

/* A correction aims a little below the target, since its own residual is only an estimate. */
static const double AIM = 0.95;
/* It has made progress if it halves the residual, and so it always aims for more than that. */
static const double PROGRESS = 0.5, LEAST_FALL = 0.4;

typedef enum { MEETING_L2, MEETING_FERMILAB } goal;

/* While this runs x and b count as multiplied by `scale`, so no norm overflows or underflows. */
typedef struct {
    const ql_problem *problem;
    ql_system system; /* the problem's, until its alternative has been taken */
    ql_parity_pair r, trial;
    ql_method method;
    ql_inner_precision inner;
    const ql_deflation *deflation;
    unsigned active;
    double scale[QL_MAX_BATCH], source_norm[QL_MAX_BATCH];
    ql_residual residual[QL_MAX_BATCH];
    double left_before[QL_MAX_BATCH][2]; /* by goal: what the last correction started from */
    int iterations[QL_MAX_BATCH];
} refinement;

/* Runs a kernel on (first, second) for each parity, and adds or maximises its sums. */
static ql_member_sums reduce(ql_vector_operation operation, unsigned parities, unsigned members,
                             const ql_parity_pair *first, const ql_parity_pair *second)
{
    ql_member_sums total = {0}, part;
    QL_FOR_MEMBERS (p, parities) {
        operation.vectors[0] = &first->on[p];
        operation.vectors[1] = &second->on[p];
        ql_batch_run(&operation, members, &part);
        QL_FOR_MEMBERS (m, members)
            for (int i = 0; i < QL_MAX_SUMS; i++)
                total.of[m][i] = operation.maximum ? fmax(total.of[m][i], part.of[m][i])
                                                   : total.of[m][i] + part.of[m][i];
    }
    return total;
}

void ql_unit_scale(const ql_parity_pair *b, unsigned parities, unsigned members, double *scale)
{
    const ql_member_sums largest = reduce(
        (ql_vector_operation){.kernel = "largest", .maximum = true}, parities, members, b, b);
    QL_FOR_MEMBERS (m, members) {
        const double part = largest.of[m][0];
        scale[m] = part > 0 ? ldexp(1, -ilogb(fmin(fmax(part, DBL_MIN), 1 / DBL_MIN))) : 0;
    }
}

static ql_member_sums reduce_named(const refinement *state, const char *kernel, unsigned members,
                                   const ql_parity_pair *first, const ql_parity_pair *second)
{
    return reduce((ql_vector_operation){.kernel = kernel}, state->problem->system.parities, members,
                  first, second);
}

/* out = a x + b y */
static void combine(const refinement *state, unsigned members, const ql_parity_pair *out,
                    const double *a, const ql_parity_pair *x, const double complex *b,
                    const ql_parity_pair *y)
{
    QL_FOR_MEMBERS (p, state->problem->system.parities)
        ql_batch_combine(&out->on[p], members, a, &x->on[p], b, y ? &y->on[p] : NULL, NULL);
}

static void measure(const refinement *state, unsigned members, const ql_parity_pair *x,
                    ql_residual *residual)
{
    const ql_system *system = &state->problem->system;
    const double sites =
        ql_lattice_volume(system->op->lattice) / 2 * __builtin_popcount(system->parities);
    const ql_member_sums sums = reduce_named(state, "residual_norms", members, &state->r, x);
    QL_FOR_MEMBERS (m, members)
        residual[m] =
            (ql_residual){sqrt(sums.of[m][0]) / state->source_norm[m], sqrt(sums.of[m][1] / sites)};
}

static ql_status recompute_residual(const refinement *state, unsigned members,
                                    const ql_parity_pair *x, ql_residual *residual)
{
    const ql_problem *problem = state->problem;
    double complex minus_one[QL_MAX_BATCH];
    QL_FOR_MEMBERS (m, members)
        minus_one[m] = -1;
    QL_TRY(ql_system_apply(&problem->system, members, &state->r, x));
    combine(state, members, &state->r, state->scale, &problem->b, minus_one, &state->r);
    measure(state, members, x, residual);
    return QL_OK;
}

static ql_status start(refinement *state)
{
    /* A guess with a residual above this is worse than none. */
    const double useless_guess = 100;
    const ql_problem *problem = state->problem;
    ql_unit_scale(&problem->b, problem->system.parities, problem->members, state->scale);
    QL_FOR_MEMBERS (m, problem->members) {
        state->active |= (unsigned)(state->scale[m] > 0) << m;
        state->iterations[m] = problem->result[m]->iterations;
        state->left_before[m][MEETING_L2] = state->left_before[m][MEETING_FERMILAB] = INFINITY;
    }
    combine(state, state->active, &state->r, state->scale, &problem->b, NULL, NULL);
    const ql_member_sums sums = reduce_named(state, "dot", state->active, &state->r, &state->r);
    QL_FOR_MEMBERS (m, state->active)
        state->source_norm[m] = sqrt(ql_sum_norm2(&sums, m));
    unsigned guessed = problem->options.use_guess ? state->active : 0;
    double guess_scale[QL_MAX_BATCH];
    ql_unit_scale(&problem->x, problem->system.parities, guessed, guess_scale);
    QL_FOR_MEMBERS (m, guessed)
        guessed &= ~((unsigned)(guess_scale[m] == 0) << m);
    combine(state, guessed, &problem->x, state->scale, &problem->x, NULL, NULL);
    QL_TRY(recompute_residual(state, guessed, &problem->x, state->residual));
    QL_FOR_MEMBERS (m, guessed)
        if (!(state->residual[m].l2 < useless_guess)) {
            guessed &= ~(1U << m);
            combine(state, 1U << m, &state->r, state->scale, &problem->b, NULL, NULL);
        }
    QL_FOR_MEMBERS (p, problem->system.parities)
        ql_batch_zero(&problem->x.on[p], problem->members & ~guessed);
    QL_FOR_MEMBERS (m, state->active & ~guessed)
        state->residual[m] = (ql_residual){1, 1};
    return QL_OK;
}

static bool meets(double residual, double target)
{
    return target == 0 || residual < target;
}

static bool has_converged(const refinement *state, int m)
{
    const ql_residual target = state->problem->target[m], residual = state->residual[m];
    return meets(residual.l2, target.l2) && meets(residual.fermilab, target.fermilab);
}

static goal goal_of(const refinement *state, int m)
{
    return meets(state->residual[m].l2, state->problem->target[m].l2) ? MEETING_FERMILAB
                                                                      : MEETING_L2;
}

/* Far from a heavy source x can be smaller than the rounding errors near it. Leaving out the sites
 * that already meet a Fermilab target lets the correction see the rest, at any depth. */
static double drop_settled_sites(const refinement *state, int m)
{
    double complex settled[QL_MAX_BATCH];
    settled[m] = 0.1 * state->problem->target[m].fermilab;
    const ql_member_sums sums =
        reduce((ql_vector_operation){.kernel = "drop_settled_sites", .factors = {settled}},
               state->problem->system.parities, 1U << m, &state->r, &state->problem->x);
    return sqrt(ql_sum_norm2(&sums, m));
}

/* Sets the next correction's targets, and returns the members that the last one did not help. */
static unsigned plan(refinement *state, ql_krylov_job *job)
{
    unsigned stuck = 0;
    QL_FOR_MEMBERS (m, state->active) {
        const ql_residual target = state->problem->target[m], residual = state->residual[m];
        const goal now = goal_of(state, m);
        double left = residual.l2 * state->source_norm[m], fall = 0;
        if (now == MEETING_L2) {
            /* Aiming at less than rounding allows would only waste iterations. */
            fall = AIM * fmax(target.l2, DBL_EPSILON / 4) / residual.l2;
        } else {
            left = drop_settled_sites(state, m);
            /* How the Fermilab residual follows the norm is a guess: look again before long. */
            fall = fmax(0.3 * target.fermilab / residual.fermilab, residual.l2 < 1 ? 1e-4 : 0);
        }
        stuck |= (unsigned)!(left < PROGRESS * state->left_before[m][now]) << m;
        state->left_before[m][now] = left;
        job->target[m] = left * fmin(fall, LEAST_FALL);
        job->unit[m] = state->source_norm[m];
    }
    return stuck;
}

/* First do without deflation or multigrid, then take more precision; when BiCGStab fails even in
 * double, CG, which cannot break down. */
static bool escalate(refinement *state)
{
    const bool deflated = state->deflation && state->deflation->modes->count > 0;
    state->deflation = NULL;
    if (deflated)
        return true;
    if (state->method == QL_METHOD_MULTIGRID) {
        state->method = QL_METHOD_BICGSTAB;
        return true;
    }
    if (state->inner != QL_INNER_DOUBLE) {
        state->inner = state->inner == QL_INNER_SINGLE ? QL_INNER_DOUBLE : QL_INNER_SINGLE;
        return true;
    }
    if (state->method == QL_METHOD_CG)
        return false;
    state->method = QL_METHOD_CG;
    if (state->problem->options.inner_precision != QL_INNER_DOUBLE)
        state->inner = QL_INNER_SINGLE;
    return true;
}

/* Takes x + length trial for x where that is no worse, and leaves the other members in `*members`.
 */
static ql_status try_correction(refinement *state, unsigned *members, const double complex *length)
{
    const ql_problem *problem = state->problem;
    ql_residual residual[QL_MAX_BATCH];
    combine(state, *members, &state->trial, NULL, &problem->x, length, &state->trial);
    QL_TRY(recompute_residual(state, *members, &state->trial, residual));
    unsigned better = 0;
    QL_FOR_MEMBERS (m, *members) {
        /* Work on distant sites leaves the norm where it was, give or take rounding. */
        const double allowed = goal_of(state, m) == MEETING_L2 ? state->residual[m].l2
                                                               : 2 * state->residual[m].l2 + 1e-14;
        if (residual[m].l2 <= allowed) {
            better |= 1U << m;
            state->residual[m] = residual[m];
        }
    }
    QL_FOR_MEMBERS (p, problem->system.parities)
        ql_batch_copy(&problem->x.on[p], better, &state->trial.on[p]);
    *members &= ~better;
    return QL_OK;
}

/* For a trial that is worse than x, the best point on the line through them. Rounding can spoil
 * that too, where the trial is huge. */
static ql_status search_line(refinement *state, unsigned *worse)
{
    const unsigned members = *worse;
    const ql_problem *problem = state->problem;
    ql_status status = QL_OK;
    ql_parity_pair product = {0};
    QL_FOR_MEMBERS (p, problem->system.parities)
        product.on[p] = ql_batch_allocate(&problem->x.on[p], QL_DOUBLE, members, &status);
    combine(state, members, &state->trial, ql_for_all(-1).of, &problem->x, NULL, &state->trial);
    if (status == QL_OK)
        status = ql_system_apply(&problem->system, members, &product, &state->trial);
    if (status == QL_OK)
        status = recompute_residual(state, members, &problem->x, state->residual);
    if (status == QL_OK) {
        const ql_member_sums sums = reduce_named(state, "dot", members, &product, &state->r);
        double complex length[QL_MAX_BATCH];
        QL_FOR_MEMBERS (m, members)
            length[m] = ql_sum_product(&sums, m) / ql_sum_norm2(&sums, m);
        status = try_correction(state, worse, length);
    }
    ql_batch_free(&product.on[0]);
    ql_batch_free(&product.on[1]);
    return status;
}

/* `trial` holds a correction. x never gets worse, whatever the method made of it. */
static ql_status take_step(refinement *state)
{
    unsigned worse = state->active;
    QL_TRY(try_correction(state, &worse, NULL));
    if (!worse)
        return QL_OK;
    QL_TRY(search_line(state, &worse));
    return recompute_residual(state, worse, &state->problem->x, state->residual);
}

/* An alternative gets one chance. */
static void follow_alternative(refinement *state)
{
    if (!state->system.alternative || !state->system.alternative->pays)
        return;
    state->method = state->system.alternative->method;
    state->system.alternative = NULL;
    if (state->method == QL_METHOD_MULTIGRID)
        state->inner = QL_INNER_SINGLE;
    QL_FOR_MEMBERS (m, state->active)
        state->left_before[m][MEETING_L2] = state->left_before[m][MEETING_FERMILAB] = INFINITY;
}

static ql_status correct_until_done(refinement *state)
{
    const ql_problem *problem = state->problem;
    unsigned stalled = 0;
    for (;;) {
        QL_TRY(ql_wait(problem->system.op->lattice));
        QL_FOR_MEMBERS (m, state->active)
            if (has_converged(state, m) || state->iterations[m] >= problem->options.max_iterations)
                state->active &= ~(1U << m);
        ql_krylov_job job = {.options = &problem->options, .iterations = state->iterations};
        const unsigned stuck = plan(state, &job);
        if ((stuck | stalled) & state->active) {
            ql_log(problem->system.op->lattice, QL_LOG_WARNING, "%s has stalled in %s precision",
                   ql_method_name(state->method), ql_inner_precision_name(state->inner));
            if (!escalate(state))
                state->active &= ~stuck;
        }
        if (!state->active)
            return QL_OK;
        job.members = state->active;
        job.inner = state->inner;
        job.deflation = state->deflation;
        QL_FOR_MEMBERS (m, state->active) {
            problem->result[m]->method = state->method;
            problem->result[m]->inner_precision = state->inner;
        }
        QL_TRY(ql_system_correct(&state->system, state->method, &job, &state->trial, &state->r));
        stalled = job.stalled;
        QL_TRY(take_step(state));
        follow_alternative(state);
    }
}

static ql_status finish(const refinement *state)
{
    const ql_problem *problem = state->problem;
    double unscale[QL_MAX_BATCH];
    QL_FOR_MEMBERS (m, problem->members) {
        unscale[m] = state->scale[m] > 0 ? 1 / state->scale[m] : 1;
        problem->result[m]->converged = has_converged(state, m);
        problem->result[m]->iterations = state->iterations[m];
        problem->result[m]->residual = state->residual[m];
    }
    combine(state, problem->members, &problem->x, unscale, &problem->x, NULL, NULL);
    return ql_wait(problem->system.op->lattice);
}

ql_status ql_refine(const ql_problem *problem)
{
    refinement state = {.problem = problem,
                        .system = problem->system,
                        .method = problem->options.method,
                        .inner = problem->options.inner_precision,
                        .deflation = problem->deflation};
    ql_status status = QL_OK;
    QL_FOR_MEMBERS (p, problem->system.parities) {
        state.r.on[p] = ql_batch_allocate(&problem->x.on[p], QL_DOUBLE, problem->members, &status);
        state.trial.on[p] =
            ql_batch_allocate(&problem->x.on[p], QL_DOUBLE, problem->members, &status);
    }
    if (status == QL_OK)
        status = start(&state);
    if (status == QL_OK)
        status = correct_until_done(&state);
    if (status == QL_OK)
        status = finish(&state);
    for (int p = 0; p < 2; p++) {
        ql_batch_free(&state.r.on[p]);
        ql_batch_free(&state.trial.on[p]);
    }
    return status;
}

#include "core/solvers/bicgstab.h"

#include <math.h>

/* Iterations without halving the best residual, after which the method has had its chance. Slow
 * solves get as many again as they have already taken. */
enum { PATIENCE = 150 };

typedef struct {
    ql_batch p, v, t, shadow;
    double complex rho[QL_MAX_BATCH], alpha[QL_MAX_BATCH], omega[QL_MAX_BATCH];
    double best2[QL_MAX_BATCH];
    int iteration, best_iteration[QL_MAX_BATCH];
    ql_alternative *alternative;
    double start2, early2, least2; /* of the first member */
} bicgstab_state;

static bool is_finite(double complex value)
{
    return isfinite(creal(value)) && isfinite(cimag(value));
}

/* r -= alpha A p */
static void biconjugate_step(ql_krylov *krylov, bicgstab_state *state)
{
    ql_member_sums sums;
    double complex minus_alpha[QL_MAX_BATCH];
    ql_schur_apply(
        &krylov->schur, krylov->active, &krylov->hop,
        (ql_hop_request){.out = &state->v, .add = &state->p, .dot = &state->shadow, .sums = &sums});
    QL_FOR_MEMBERS (m, krylov->active) {
        state->alpha[m] = state->rho[m] / ql_sum_product(&sums, m);
        minus_alpha[m] = -state->alpha[m];
        if (!is_finite(state->alpha[m]) || state->alpha[m] == 0)
            ql_krylov_stall(krylov, m);
    }
    ql_batch_combine(&krylov->r, krylov->active, NULL, &krylov->r, minus_alpha, &state->v, NULL);
}

/* x += alpha p + omega r; r -= omega A r. Leaves <shadow, r> in the sums. */
static void minimal_residual_step(ql_krylov *krylov, bicgstab_state *state, ql_member_sums *sums)
{
    ql_schur_apply(
        &krylov->schur, krylov->active, &krylov->hop,
        (ql_hop_request){.out = &state->t, .add = &krylov->r, .dot = &krylov->r, .sums = sums});
    QL_FOR_MEMBERS (m, krylov->active) {
        const double norm2 = ql_sum_norm2(sums, m);
        state->omega[m] = norm2 > 0 ? conj(ql_sum_product(sums, m)) / norm2 : 0;
    }
    ql_batch_run(&(ql_vector_operation){.kernel = "bicgstab_update",
                                        .precision = krylov->r.precision,
                                        .vectors = {&krylov->x, &krylov->r, &state->p, &state->t,
                                                    &state->shadow},
                                        .factors = {state->alpha, state->omega}},
                 krylov->active, sums);
    QL_FOR_MEMBERS (m, krylov->active)
        krylov->norm2[m] = ql_sum_norm2(sums, m);
}

static void next_direction(ql_krylov *krylov, bicgstab_state *state, const ql_member_sums *sums)
{
    double complex beta[QL_MAX_BATCH], along_v[QL_MAX_BATCH];
    state->iteration++;
    QL_FOR_MEMBERS (m, krylov->active) {
        const double complex rho = ql_sum_product(sums, m);
        beta[m] = rho / state->rho[m] * (state->alpha[m] / state->omega[m]);
        along_v[m] = -beta[m] * state->omega[m];
        state->rho[m] = rho;
        if (krylov->norm2[m] < state->best2[m] / 4) {
            state->best2[m] = krylov->norm2[m];
            state->best_iteration[m] = state->iteration;
        }
        if (!is_finite(beta[m]) || state->iteration > 2 * state->best_iteration[m] + PATIENCE)
            ql_krylov_stall(krylov, m);
    }
    ql_batch_run(&(ql_vector_operation){.kernel = "bicgstab_direction",
                                        .precision = krylov->r.precision,
                                        .vectors = {&state->p, &krylov->r, &state->v},
                                        .factors = {beta, along_v}},
                 krylov->active, NULL);
}

/* The first iterations remove what any method would, so the rate is taken from after them. */
static void weigh_alternative(ql_krylov *krylov, bicgstab_state *state)
{
    enum { EARLY = 16 };
    const int m = __builtin_ctz(krylov->job->members);
    state->least2 = fmin(state->least2, krylov->norm2[m]);
    if (state->iteration == EARLY)
        state->early2 = state->least2;
    if (state->iteration <= EARLY || state->iteration % EARLY || !ql_has(krylov->active, m))
        return;
    ql_alternative *other = state->alternative;
    const double target = krylov->job->target[m] * krylov->scale[m];
    const double digits = log10(sqrt(state->start2) / target),
                 left = log10(sqrt(state->least2) / target);
    /* A residual that has stood still counts as having halved. */
    const double to_go =
        left * (state->iteration - EARLY) / log10(fmax(2, sqrt(state->early2 / state->least2)));
    const double saved =
        to_go - other->per_digit * left +
        other->other_sources * (state->iteration + to_go - other->per_digit * digits);
    other->pays = saved > other->set_up &&
                  (other->other_sources > 0 || other->set_up == 0 || state->iteration >= 4 * EARLY);
    if (other->pays)
        krylov->active = 0;
}

static void iterate(ql_krylov *krylov, bicgstab_state *state)
{
    ql_member_sums sums;
    ql_batch_copy(&state->p, krylov->active, &krylov->r);
    ql_batch_copy(&state->shadow, krylov->active, &krylov->r);
    QL_FOR_MEMBERS (m, krylov->active)
        state->rho[m] = state->best2[m] = krylov->norm2[m];
    state->start2 = state->least2 = krylov->norm2[__builtin_ctz(krylov->job->members)];
    while (krylov->active) {
        biconjugate_step(krylov, state);
        minimal_residual_step(krylov, state, &sums);
        const unsigned due = ql_krylov_due(krylov);
        if (due) {
            ql_krylov_refresh(krylov, due);
            ql_batch_dot(&state->shadow, due, &krylov->r, &sums);
        }
        ql_krylov_advance(krylov);
        next_direction(krylov, state, &sums);
        if (state->alternative)
            weigh_alternative(krylov, state);
    }
}

ql_status ql_bicgstab(ql_krylov_job *job, ql_alternative *alternative)
{
    ql_krylov krylov;
    ql_status status = ql_krylov_begin(&krylov, job, false);
    bicgstab_state state = {.alternative = alternative};
    ql_batch *owned[] = {&state.p, &state.v, &state.t, &state.shadow};
    for (int i = 0; i < 4; i++)
        *owned[i] = ql_krylov_vector(&krylov, &status);
    if (status == QL_OK)
        iterate(&krylov, &state);
    for (int i = 0; i < 4; i++)
        ql_batch_free(owned[i]);
    return ql_krylov_end(&krylov, status);
}

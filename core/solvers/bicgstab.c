#include "core/solvers/bicgstab.h"

#include <math.h>

/* The alternative is weighed once in so many iterations. */
enum { EARLY = 16 };

typedef struct {
    ql_krylov *krylov;
    ql_batch p, v, t, shadow;
    ql_alternative *alternative;
    double start2, early2; /* of the first member */
} bicgstab_state;

static const double complex *factors(const ql_krylov *krylov, int which)
{
    return ql_as_factors(krylov->scalars.factor[which]);
}

/* r -= alpha A p */
static void biconjugate_step(ql_krylov *krylov, const bicgstab_state *state)
{
    ql_schur_apply(&krylov->schur, krylov->active, &krylov->hop,
                   (ql_hop_request){.out = &state->v,
                                    .add = &state->p,
                                    .dot = &state->shadow,
                                    .sums = &krylov->scalars.sums});
    ql_krylov_step(krylov, QL_BICGSTAB_ALPHA);
    ql_batch_combine(&krylov->r, krylov->active, NULL, &krylov->r, factors(krylov, QL_ALONG_V),
                     &state->v, NULL);
}

/* x += alpha p + omega r; r -= omega A r. Leaves |r|^2 and <shadow, r> in the sums. */
static void minimal_residual_step(ql_krylov *krylov, const bicgstab_state *state)
{
    ql_member_sums *sums = &krylov->scalars.sums;
    ql_schur_apply(
        &krylov->schur, krylov->active, &krylov->hop,
        (ql_hop_request){.out = &state->t, .add = &krylov->r, .dot = &krylov->r, .sums = sums});
    ql_krylov_step(krylov, QL_BICGSTAB_OMEGA);
    ql_batch_run(
        &(ql_vector_operation){
            .kernel = "bicgstab_update",
            .precision = krylov->r.precision,
            .vectors = {&krylov->x, &krylov->r, &state->p, &state->t, &state->shadow},
            .factors = {factors(krylov, QL_ALPHA), factors(krylov, QL_OMEGA)}},
        krylov->active, sums);
}

/* p = r + beta (p - omega v) */
static void update_direction(const ql_krylov *krylov, const bicgstab_state *state)
{
    ql_batch_run(
        &(ql_vector_operation){.kernel = "bicgstab_direction",
                               .precision = krylov->r.precision,
                               .vectors = {&state->p, &krylov->r, &state->v},
                               .factors = {factors(krylov, QL_BETA), factors(krylov, QL_ALONG_V)}},
        krylov->active, NULL);
}

static void plain_iteration(void *context)
{
    const bicgstab_state *state = context;
    biconjugate_step(state->krylov, state);
    minimal_residual_step(state->krylov, state);
    ql_krylov_check_and_turn(state->krylov, QL_BICGSTAB_CHECK, QL_BICGSTAB_TURN);
    update_direction(state->krylov, state);
}

static void close_iteration(ql_krylov *krylov, const bicgstab_state *state)
{
    ql_scalars *s = &krylov->scalars;
    QL_FOR_MEMBERS (m, krylov->active)
        s->norm2[m] = ql_sum_norm2(&s->sums, m);
    const unsigned due = ql_krylov_due(krylov);
    if (due) {
        ql_krylov_refresh(krylov, due);
        ql_batch_dot(&state->shadow, due, &krylov->r, &s->sums);
    }
    ql_krylov_advance(krylov);
    QL_FOR_MEMBERS (m, krylov->active)
        if (!ql_bicgstab_direction(&s->bicgstab[m], s, m))
            ql_krylov_stall(krylov, m);
    update_direction(krylov, state);
}

/* The first iterations remove what any method would, so the rate is taken from after them. */
static void weigh_alternative(ql_krylov *krylov, bicgstab_state *state)
{
    const int m = __builtin_ctz(krylov->job->members);
    const ql_bicgstab_scalars *own = &krylov->scalars.bicgstab[m];
    if (own->iteration == EARLY)
        state->early2 = own->least2;
    if (own->iteration <= EARLY || !ql_has(krylov->active, m))
        return;
    ql_alternative *other = state->alternative;
    const double target = krylov->job->target[m] * krylov->scale[m];
    const double digits = log10(sqrt(state->start2) / target),
                 left = log10(sqrt(own->least2) / target);
    /* A residual that has stood still counts as having halved. */
    const double to_go =
        left * (own->iteration - EARLY) / log10(fmax(2, sqrt(state->early2 / own->least2)));
    const double saved =
        to_go - other->per_digit * left +
        other->other_sources * (own->iteration + to_go - other->per_digit * digits);
    other->pays = saved > other->set_up &&
                  (other->other_sources > 0 || other->set_up == 0 || own->iteration >= 4 * EARLY);
    if (other->pays)
        krylov->active = 0;
}

static void iterate(ql_krylov *krylov, bicgstab_state *state)
{
    ql_scalars *s = &krylov->scalars;
    const int first = __builtin_ctz(krylov->job->members);
    ql_batch_copy(&state->p, krylov->active, &krylov->r);
    ql_batch_copy(&state->shadow, krylov->active, &krylov->r);
    QL_FOR_MEMBERS (m, krylov->active)
        s->bicgstab[m] =
            (ql_bicgstab_scalars){{s->norm2[m], 0}, .best2 = s->norm2[m], .least2 = s->norm2[m]};
    krylov->pause = state->alternative ? EARLY : 0;
    state->start2 = s->norm2[first];
    while (krylov->active) {
        if (!ql_krylov_run_ahead(krylov, plain_iteration, state, 0)) {
            biconjugate_step(krylov, state);
            minimal_residual_step(krylov, state);
        }
        close_iteration(krylov, state);
        if (ql_krylov_pauses(krylov))
            weigh_alternative(krylov, state);
    }
}

ql_status ql_bicgstab(ql_krylov_job *job, ql_alternative *alternative)
{
    ql_krylov krylov;
    ql_status status = ql_krylov_begin(&krylov, job, false);
    bicgstab_state state = {.krylov = &krylov, .alternative = alternative};
    ql_batch *owned[] = {&state.p, &state.v, &state.t, &state.shadow};
    for (int i = 0; i < 4; i++)
        *owned[i] = ql_krylov_vector(&krylov, &status);
    if (status == QL_OK)
        iterate(&krylov, &state);
    for (int i = 0; i < 4; i++)
        ql_batch_free(owned[i]);
    return ql_krylov_end(&krylov, status);
}

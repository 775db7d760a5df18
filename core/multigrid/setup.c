#include "core/multigrid/setup.h"

#include "core/multigrid/cycle.h"

#include <math.h>

/* These give the least time for a dozen sources on light quarks; docs/performance.md has figures.
 */
enum { RELAXATION_STEPS = 14, IMPROVEMENTS = 2, IMPROVING_STEPS = 8 };
enum { MOST_BATCHES = QL_MOST_VECTORS / QL_MULTIGRID_BATCH };

/* A coarse lattice of this many sites is worth a level of its own. */
enum { THIRD_LEVEL_SITES = 4096 };

/* Test vectors on even sites, in batches, and two more such batches for work. */
typedef struct {
    ql_level *level;
    ql_batch tests[MOST_BATCHES], result, scratch;
} search;

static ql_batch *batch_at(search *state, int first)
{
    return &state->tests[first / QL_MULTIGRID_BATCH];
}

/* out = in / |in| */
static void normalise(const ql_batch *out, unsigned members, const ql_batch *in)
{
    ql_member_sums sums;
    double scale[QL_MAX_BATCH];
    ql_batch_dot(in, members, in, &sums);
    QL_FOR_MEMBERS (m, members)
        scale[m] = 1 / sqrt(ql_sum_norm2(&sums, m));
    ql_batch_combine(out, members, scale, in, NULL, NULL, NULL);
}

/* The focus that leaves least of noise. Rougher links have a rounder spectrum. */
static void choose_focus(search *state)
{
    ql_level *level = state->level;
    double least = INFINITY;
    for (int tenths = -3; tenths <= 3; tenths += 3) {
        ql_member_sums sums;
        ql_make_noise(level, 0, 1, &state->result);
        ql_relax(&(ql_smoother){ql_level_hopping(level), QL_EVEN, IMPROVING_STEPS, tenths / 10.0},
                 1, &state->result, NULL, &state->scratch);
        ql_batch_dot(&state->result, 1, &state->result, &sums);
        if (ql_sum_norm2(&sums, 0) < least) {
            least = ql_sum_norm2(&sums, 0);
            level->focus = tenths / 10.0;
        }
    }
}

/* What relaxation leaves of noise is what it cannot remove. Heavy quarks leave little, so the
 * vectors are brought back into a float's range half way. */
static void relax_noise(search *state, int first, unsigned members)
{
    const ql_level *level = state->level;
    const ql_batch *tests = batch_at(state, first);
    ql_make_noise(level, first, members, tests);
    for (int half = 0; half < 2; half++) {
        ql_relax(
            &(ql_smoother){ql_level_hopping(level), QL_EVEN, RELAXATION_STEPS / 2, level->focus},
            members, tests, NULL, &state->scratch);
        normalise(tests, members, tests);
    }
}

static ql_parity_pair only_member(const ql_parity_pair *pair, int member)
{
    ql_parity_pair one = *pair;
    for (int p = 0; p < 2; p++)
        one.on[p].vectors.of[0] = pair->on[p].vectors.of[member];
    return one;
}

/* Takes from the members their parts along the first `used` vectors of each aggregate's basis. */
static void project_out(const ql_level *level, unsigned members, const ql_parity_pair *vectors,
                        int first, int used)
{
    ql_level_arguments basis = ql_level_view(level, members, QL_BOTH_PARITIES, vectors);
    basis.first_used = first;
    basis.used = used;
    basis.factor = -1;
    basis.accumulates = true;
    if (used == 0)
        return;
    ql_restrict_to_groups(level, &basis);
    ql_prolong_from_groups(level, &basis);
}

/* Completes the test vectors on odd sites, and orthonormalises them on each aggregate. */
static void extend_basis(search *state, int first, unsigned members)
{
    const ql_level *level = state->level;
    const ql_hopping hopping = ql_level_hopping(level);
    const ql_parity_pair whole = {{state->result, state->scratch}};
    ql_batch_copy(&whole.on[QL_EVEN], members, batch_at(state, first));
    ql_hop(&hopping, members,
           &(ql_hop_request){QL_ODD, &whole.on[QL_ODD], &whole.on[QL_EVEN], -1,
                             .site = QL_INVERSE_ON_HOP});
    project_out(level, members, &whole, 0, first);
    QL_FOR_MEMBERS (m, members) {
        const ql_parity_pair one = only_member(&whole, m);
        project_out(level, 1, &one, first, m);
        ql_level_arguments basis = ql_level_view(level, 1, QL_BOTH_PARITIES, &one);
        basis.used = first + m;
        ql_run_on_groups(&level->aggregates, (ql_launch){.name = "multigrid_extend_basis",
                                                         .arguments = &basis,
                                                         .members = 1,
                                                         .parts = 2});
    }
}

static ql_status rebuild(search *state)
{
    const int vectors = state->level->vectors;
    for (int first = 0; first < vectors; first += QL_MULTIGRID_BATCH)
        extend_basis(state, first, ql_batch_from(first, vectors));
    return ql_level_project(state->level);
}

/* A step of inverse iteration, with the cycle so far standing in for the inverse. */
static ql_status improve(search *state)
{
    const ql_level *level = state->level;
    ql_cycle *cycle = NULL;
    const ql_status status =
        ql_cycle_create(level, QL_EVEN, IMPROVING_STEPS, ql_batch_from(0, level->vectors), &cycle);
    for (int first = 0; first < level->vectors && status == QL_OK; first += QL_MULTIGRID_BATCH) {
        const unsigned members = ql_batch_from(first, level->vectors);
        ql_cycle_apply(cycle, members, &state->result, batch_at(state, first), &state->scratch);
        normalise(batch_at(state, first), members, &state->result);
    }
    ql_cycle_destroy(cycle);
    return status == QL_OK ? rebuild(state) : status;
}

static ql_status find_basis(ql_level *level)
{
    search state = {.level = level};
    ql_status status = QL_OK;
    state.result = ql_work_vector(level->op, ql_batch_from(0, level->vectors), &status);
    state.scratch = ql_work_vector(level->op, ql_batch_from(0, level->vectors), &status);
    if (status == QL_OK)
        choose_focus(&state);
    for (int first = 0; first < level->vectors; first += QL_MULTIGRID_BATCH) {
        *batch_at(&state, first) =
            ql_work_vector(level->op, ql_batch_from(first, level->vectors), &status);
        if (status == QL_OK)
            relax_noise(&state, first, ql_batch_from(first, level->vectors));
    }
    if (status == QL_OK)
        status = rebuild(&state);
    for (int pass = 0; pass < IMPROVEMENTS && status == QL_OK && level->usable; pass++)
        status = improve(&state);
    for (int i = 0; i < MOST_BATCHES; i++)
        ql_batch_free(&state.tests[i]);
    ql_level_end_projections(level);
    ql_batch_free(&state.result);
    ql_batch_free(&state.scratch);
    return status;
}

/* A basis has to stay well short of all that an aggregate's half can hold. */
static ql_status add_level(ql_operator *op, bool dagger, int side, ql_level **out)
{
    const ql_blocking blocking = ql_choose_blocking(op->lattice, side);
    const int half = op->fermion.spins * op->colours / 2;
    const int pairs = blocking.smallest * half / 8;
    const int vectors = (int)fmax(2, fmin(QL_MOST_VECTORS, 2 * pairs));
    QL_TRY(ql_level_create(op, blocking, vectors, out));
    (*out)->dagger = dagger;
    return find_basis(*out);
}

ql_status ql_multigrid_set_up(ql_operator *op, bool dagger, int levels, ql_level **out)
{
    QL_TRY(add_level(op, dagger, QL_AGGREGATE_SIDE, out));
    ql_operator *coarse = (*out)->coarse;
    const bool suits = ql_lattice_volume(coarse->lattice) >= THIRD_LEVEL_SITES &&
                       ql_choose_blocking(coarse->lattice, 2).smallest >= 8;
    if ((*out)->usable && (levels ? levels == 3 : suits))
        return add_level(coarse, false, 2, &(*out)->next);
    return QL_OK;
}

ql_status ql_multigrid_update(ql_level *level, bool dagger)
{
    level->dagger = dagger;
    for (; level; level = level->usable ? level->next : NULL) {
        QL_TRY(ql_level_project(level));
        ql_level_end_projections(level);
    }
    return QL_OK;
}

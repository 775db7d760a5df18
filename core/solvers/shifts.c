/* Shifted solves: one multi-shift pass, then each shift is checked and finished on its own. */
#include "core/solvers/solver.h"

#include "core/solvers/learning.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    const ql_solver *solver;
    const ql_shifts *shifts;
    ql_solver_options options;
    ql_field *x;
    const ql_field *b;
    int source;                    /* the vector of b in hand */
    int driver;                    /* the shift that converges last, and so drives the others */
    const ql_deflation *deflation; /* for shifts below that one, which stay out of the pass */
    bool relaxes; /* the pass starts in single precision, and may end with 16-bit links */
} shifted_solve;

static int group_count(const shifted_solve *solve)
{
    return (solve->shifts->count + QL_MAX_BATCH - 1) / QL_MAX_BATCH;
}

static unsigned members_of(const shifted_solve *solve, int group)
{
    const int left = solve->shifts->count - group * QL_MAX_BATCH;
    return ql_first_members(left < QL_MAX_BATCH ? left : QL_MAX_BATCH);
}

static int index_of(const shifted_solve *solve, int shift)
{
    return shift * solve->b->shape.count + solve->source;
}

static ql_batch solutions_of(const shifted_solve *solve, int group)
{
    ql_batch batch = ql_field_batch(solve->x, solve->shifts->parity, 0);
    QL_FOR_MEMBERS (m, members_of(solve, group))
        batch.vectors.of[m] =
            solve->x->vectors[index_of(solve, group * QL_MAX_BATCH + m)][solve->shifts->parity];
    return batch;
}

static bool has_target(ql_residual target)
{
    return target.l2 > 0 || target.fermilab > 0;
}

static ql_residual target_of(const shifted_solve *solve, int shift)
{
    const ql_residual *targets = solve->shifts->targets;
    return has_target(targets[shift]) ? targets[shift] : targets[0];
}

/* The shared pass follows only norms. It aims low only by the room that rounding errors need, so
 * that a loose solve ends on the iteration where MILC's own does: its samples depend on that. */
static double norm_to_reach(ql_residual target)
{
    const double room = 2e-8;
    return target.l2 > 0 ? fmax(0.7 * target.l2, target.l2 - room) : 0.7 * target.fermilab;
}

/* Under a loose target the larger shifts also go on, as MILC's do. That costs no hop. */
static double norm_to_follow_to(const shifted_solve *solve, int shift)
{
    const double leading = norm_to_reach(target_of(solve, solve->driver));
    return fmin(norm_to_reach(solve->shifts->targets[shift]), fmax(0.01 * leading, 1e-8));
}

static void describe_groups(const shifted_solve *solve, double norm, ql_shifted_systems *groups)
{
    const ql_shifts *shifts = solve->shifts;
    for (int g = 0; g < group_count(solve); g++) {
        groups[g] =
            (ql_shifted_systems){.members = members_of(solve, g), .y = solutions_of(solve, g)};
        QL_FOR_MEMBERS (m, groups[g].members) {
            const int shift = g * QL_MAX_BATCH + m;
            groups[g].offset[m] = shifts->shifts[shift] - shifts->shifts[solve->driver];
            groups[g].target[m] = norm * norm_to_follow_to(solve, shift);
            if (groups[g].offset[m] < 0)
                groups[g].members &= ~(1U << m);
        }
    }
    groups[solve->driver / QL_MAX_BATCH].members &= ~(1U << solve->driver % QL_MAX_BATCH);
}

/* `source` is b times `scale`. */
static ql_status run_shared_pass(const shifted_solve *solve, const ql_batch *source, double scale,
                                 double norm, int *iterations)
{
    ql_shifted_systems *groups = ql_allocate(group_count(solve), sizeof *groups);
    if (!groups)
        return QL_ERROR_MEMORY;
    describe_groups(solve, norm, groups);
    const int parity = solve->shifts->parity;
    const ql_batch y = ql_field_batch(solve->x, parity, index_of(solve, solve->driver));
    ql_krylov_job job = {.schur = ql_schur_of(solve->solver->op, false, parity, QL_DOUBLE),
                         .inner = solve->options.inner_precision,
                         .options = &solve->options,
                         .members = 1,
                         .y = &y,
                         .b = source,
                         .target = {norm * norm_to_reach(target_of(solve, solve->driver))},
                         .unit = {norm},
                         .iterations = iterations};
    job.schur.shift[0] = solve->shifts->shifts[solve->driver];
    const ql_status status = ql_multi_shift_cg(&job, group_count(solve), groups,
                                               solve->relaxes ? solve->solver->op : NULL);
    groups[solve->driver / QL_MAX_BATCH].members |= 1U << solve->driver % QL_MAX_BATCH;
    for (int g = 0; g < group_count(solve) && status == QL_OK; g++)
        ql_batch_combine(&groups[g].y, groups[g].members, ql_for_all(1 / scale).of, &groups[g].y,
                         NULL, NULL, NULL);
    free(groups);
    return status;
}

static ql_status solve_together(const shifted_solve *solve, int *iterations)
{
    const int parity = solve->shifts->parity;
    ql_parity_pair b = {0};
    b.on[parity] = ql_field_batch(solve->b, parity, solve->source);
    double scale = 0, norm2 = 0;
    ql_unit_scale(&b, ql_parities(parity), 1, &scale);
    if (scale == 0)
        return QL_OK;
    ql_status status = QL_OK;
    ql_batch source = ql_batch_allocate(&b.on[parity], QL_DOUBLE, 1, &status);
    if (status == QL_OK) {
        ql_batch_combine(&source, 1, &scale, &b.on[parity], NULL, NULL, &norm2);
        status = run_shared_pass(solve, &source, scale, sqrt(norm2), iterations);
    }
    ql_batch_free(&source);
    return status;
}

/* A large batch gains a CPU little on a large lattice, where its work vectors would take more
 * memory than the links. */
static unsigned members_finished_together(const ql_lattice *lattice)
{
    const bool large = ql_lattice_volume(lattice) > 5e4 * ql_ranks_count(lattice->ranks);
    return ql_first_members(large && lattice->device->kind == QL_DEVICE_CPU ? 4 : QL_MAX_BATCH);
}

static ql_status finish_members(const shifted_solve *solve, int group, unsigned members,
                                int iterations, ql_solve_result *results)
{
    const int parity = solve->shifts->parity;
    ql_problem problem = {.system = ql_system_of(solve->solver->op, false, parity),
                          .options = ql_solver_choose(solve->solver),
                          .members = members};
    problem.deflation = solve->deflation;
    problem.options.use_guess = true;
    problem.x.on[parity] = solutions_of(solve, group);
    problem.b.on[parity] = ql_field_batch(solve->b, parity, 0);
    QL_FOR_MEMBERS (m, problem.members) {
        const int shift = group * QL_MAX_BATCH + m;
        problem.b.on[parity].vectors.of[m] = solve->b->vectors[solve->source][parity];
        problem.system.schur.shift[m] = solve->shifts->shifts[shift];
        problem.target[m] = target_of(solve, shift);
        problem.result[m] = &results[index_of(solve, shift)];
        const bool passed = solve->shifts->shifts[shift] >= solve->shifts->shifts[solve->driver];
        if (!passed)
            ql_batch_zero(&problem.x.on[parity], 1U << m);
        *problem.result[m] = (ql_solve_result){.iterations = passed ? iterations : 0,
                                               .method = QL_METHOD_CG,
                                               .inner_precision = solve->options.inner_precision};
    }
    return ql_refine(&problem);
}

/* The shift that should drive the pass, with deflated solves for those below it. Costs are in
 * iterations for each digit. */
static int choose_driver(const shifted_solve *solve)
{
    const double follower = 0.12; /* of an iteration, for each shift in the pass */
    const ql_low_modes *modes = solve->deflation ? solve->deflation->modes : NULL;
    const double *shifts = solve->shifts->shifts;
    int driver = 0;
    for (int i = 1; i < solve->shifts->count; i++)
        if (shifts[i] < shifts[driver])
            driver = i;
    double least = INFINITY;
    for (int i = 0; i < solve->shifts->count && modes && modes->count > 0; i++) {
        const double pass = ql_plain_cost(modes, shifts[i]);
        double cost = pass;
        for (int k = 0; k < solve->shifts->count; k++)
            cost += shifts[k] < shifts[i] ? ql_deflated_cost(modes, shifts[k]) : follower * pass;
        if (cost < least) {
            least = cost;
            driver = i;
        }
    }
    return driver;
}

ql_status ql_solve_shifted_fields(const ql_solver *solver, const ql_shifts *shifts, ql_field *x,
                                  const ql_field *b, ql_solve_result *results)
{
    shifted_solve solve = {
        solver, shifts, ql_solver_choose(solver),
        x,      b,      .deflation = ql_learned_deflation(solver, shifts->parity)};
    solve.relaxes = solver->options.inner_precision == QL_INNER_AUTO && shifts->count > 1;
    if (solve.relaxes)
        solve.options.inner_precision = QL_INNER_SINGLE;
    QL_TRY(ql_operator_prepare(solver->op, ql_inner_link_precision(solve.options.inner_precision)));
    solve.driver = choose_driver(&solve);
    for (; solve.source < b->shape.count; solve.source++) {
        int iterations = 0;
        ql_history_begin_batch(solver->history, solve.source, 1);
        QL_TRY(solve_together(&solve, &iterations));
        const unsigned some = members_finished_together(b->lattice);
        for (int group = 0; group < group_count(&solve); group++)
            for (unsigned next = some; next & members_of(&solve, group);
                 next <<= __builtin_popcount(some))
                QL_TRY(finish_members(&solve, group, next & members_of(&solve, group), iterations,
                                      results));
    }
    return QL_OK;
}

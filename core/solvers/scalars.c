/* Where a Krylov method's scalars are worked out: on the host, or on a GPU that runs ahead of it.
 */
#include "core/hash.h"
#include "core/solvers/krylov.h"

#include <limits.h>

static ql_lattice *lattice_of(const ql_krylov *krylov)
{
    return krylov->job->b->lattice;
}

static void retire_stalled(ql_krylov *krylov)
{
    QL_FOR_MEMBERS (m, krylov->active)
        if (krylov->scalars.stalled[m])
            ql_krylov_stall(krylov, m);
}

/* The kernel looks at the gates itself, since it is what sets them. */
static void launch_steps(ql_krylov *krylov, ql_shift_scalars *shifts, unsigned members,
                         unsigned steps)
{
    ql_device *device = lattice_of(krylov)->device;
    const ql_recurrence_arguments arguments = {ql_device_held(device, &krylov->scalars),
                                               ql_device_held(device, shifts), steps};
    device->running.gate = NULL;
    ql_device_launch(device,
                     &(ql_launch){.kernels = QL_OWN_KERNELS,
                                  .name = "recurrence",
                                  .arguments = &arguments,
                                  .members = members},
                     ql_whole(QL_LANES));
    device->running.gate = shifts ? shifts->moving : krylov->scalars.running;
}

void ql_krylov_step(ql_krylov *krylov, unsigned steps)
{
    if (lattice_of(krylov)->device->running.loop) {
        launch_steps(krylov, NULL, krylov->active, steps);
        return;
    }
    QL_FOR_MEMBERS (m, krylov->active)
        ql_take_common_steps(&krylov->scalars, m, steps);
    retire_stalled(krylov);
}

/* One member's check halts the others, so with several they are launches apart. */
void ql_krylov_check_and_turn(ql_krylov *krylov, ql_scalar_step check, ql_scalar_step turn)
{
    const bool several = krylov->active & (krylov->active - 1);
    if (several)
        ql_krylov_step(krylov, check);
    ql_krylov_step(krylov, several ? turn : check | turn);
}

void ql_krylov_follow(ql_krylov *krylov, ql_shift_scalars *shifts, unsigned members)
{
    launch_steps(krylov, shifts, members, QL_SHIFT_FOLLOW);
}

static void begin_run(ql_krylov *krylov)
{
    ql_scalars *s = &krylov->scalars;
    s->halted = 0;
    for (int m = 0; m < QL_MAX_BATCH; m++) {
        s->running[m] = ql_has(krylov->active, m);
        s->turns[m] = 0;
    }
    s->turns_left = krylov->pause ? krylov->pause - krylov->steps % krylov->pause : INT_MAX;
    QL_FOR_MEMBERS (m, krylov->active) {
        const int left = krylov->job->options->max_iterations - krylov->job->iterations[m];
        s->turns_left = left < s->turns_left ? left : s->turns_left;
    }
}

/* Members turn together, and none retires in a plain iteration. */
static void count_turns(ql_krylov *krylov)
{
    ql_scalars *s = &krylov->scalars;
    const int turns = s->turns[__builtin_ctz(krylov->active)];
    double latest[QL_MAX_BATCH];
    QL_FOR_MEMBERS (m, krylov->active)
        latest[m] = s->norm2[m];
    for (int turn = 0; turn < turns; turn++) {
        QL_FOR_MEMBERS (m, krylov->active)
            s->norm2[m] = s->trail[m][turn];
        ql_krylov_advance(krylov);
    }
    QL_FOR_MEMBERS (m, krylov->active)
        s->norm2[m] = latest[m];
}

/* Ranks add their sums on the host, and a profile waits at each of them. */
bool ql_krylov_run_ahead(ql_krylov *krylov, void (*iterate)(void *), void *context, uint64_t shape)
{
    const ql_lattice *lattice = lattice_of(krylov);
    ql_device *device = lattice->device;
    ql_iteration_loop *loop = &krylov->loop;
    if (!device->runs_loops || lattice->ranks || lattice->stopwatch || loop->bytes > QL_LOOP_BYTES)
        return false;
    loop->iterate = iterate;
    loop->context = context;
    const unsigned own[] = {krylov->active, krylov->job->inner};
    loop->shape = ql_hash(shape, own, sizeof own);
    do {
        begin_run(krylov);
        device->gpu->run_loop(device, loop);
        count_turns(krylov);
    } while (!krylov->scalars.halted && !device->failure[0]);
    QL_FOR_MEMBERS (m, device->failure[0] ? krylov->active : 0)
        ql_krylov_stall(krylov, m);
    retire_stalled(krylov);
    return true;
}

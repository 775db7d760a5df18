#include "core/solvers/krylov.h"

#include <math.h>

/* |r| at the start. Its square stays a normal float through a fall of 1e-13 on a large lattice. */
static const double START_NORM = 65536;

/* Rounding in double stops a solve soon after this fall; the caller goes on from there. */
static const double DEEPEST_FALL = 1e-13;

/* Updates that have to come closer together than this mean that the precision is too low. */
enum { FEWEST_ITERATIONS_BETWEEN_UPDATES = 8 };

static const struct {
    ql_precision vectors, links;
    double fall, rounding;
} modes[] = {
    [QL_INNER_HALF] = {QL_HALF, QL_HALF, 1e-2, 0x1p-15},
    [QL_INNER_HALF_LINKS] = {QL_SINGLE, QL_HALF, 1e-2, 0x1p-16},
    [QL_INNER_SINGLE] = {QL_SINGLE, QL_SINGLE, 1e-4, 0x1p-24},
    [QL_INNER_DOUBLE] = {QL_DOUBLE, QL_DOUBLE, 1e-7, 0x1p-53},
};

ql_precision ql_inner_link_precision(ql_inner_precision inner)
{
    return modes[inner].links;
}

ql_batch ql_krylov_vector(const ql_krylov *krylov, ql_status *status)
{
    const ql_krylov_job *job = krylov->job;
    return ql_batch_allocate(job->b, modes[job->inner].vectors, job->members, status);
}

static ql_status allocate(ql_krylov *krylov)
{
    const ql_krylov_job *job = krylov->job;
    const unsigned members = job->members;
    ql_status status = QL_OK;
    krylov->x = ql_batch_allocate(job->b, job->inner == QL_INNER_DOUBLE ? QL_DOUBLE : QL_SINGLE,
                                  members, &status);
    krylov->r = ql_krylov_vector(krylov, &status);
    krylov->hop = ql_krylov_vector(krylov, &status);
    krylov->exact_r = ql_batch_allocate(job->b, QL_DOUBLE, members, &status);
    krylov->exact_hop = ql_batch_allocate(job->b, QL_DOUBLE, members, &status);
    if (krylov->normal)
        krylov->half_way = ql_krylov_vector(krylov, &status);
    return status;
}

static void take_mode(ql_krylov *krylov)
{
    const ql_inner_precision inner = krylov->job->inner;
    krylov->schur.hopping.links = modes[inner].links;
    krylov->scalars.fall = modes[inner].fall;
    krylov->scalars.rounding = modes[inner].rounding;
}

static void begin_watching(ql_krylov *krylov)
{
    QL_FOR_MEMBERS (m, krylov->job->members)
        krylov->scalars.watch[m] = (ql_drift_watch){.peak2 = krylov->norm2[m]};
}

void ql_krylov_change_links(ql_krylov *krylov, ql_inner_precision inner)
{
    krylov->job->inner = inner;
    take_mode(krylov);
    begin_watching(krylov);
}

ql_status ql_krylov_begin(ql_krylov *krylov, ql_krylov_job *job, bool normal)
{
    *krylov = (ql_krylov){.job = job, .normal = normal, .schur = job->schur};
    ql_scalars *scalars = &krylov->scalars;
    krylov->norm2 = scalars->norm2;
    krylov->loop = (ql_iteration_loop){scalars, sizeof *scalars, .gate = scalars->running};
    take_mode(krylov);
    QL_TRY(allocate(krylov));
    ql_member_sums sums;
    ql_batch_dot(job->b, job->members, job->b, &sums);
    QL_FOR_MEMBERS (m, job->members) {
        const double norm = sqrt(ql_sum_norm2(&sums, m));
        if (norm > job->target[m] && job->iterations[m] < job->options->max_iterations)
            krylov->active |= 1U << m;
        job->target[m] = fmax(job->target[m], DEEPEST_FALL * norm);
        krylov->scale[m] = norm > 0 ? START_NORM / norm : 1;
        scalars->target[m] = job->target[m] * krylov->scale[m];
    }
    ql_batch_zero(job->y, job->members);
    ql_batch_zero(&krylov->x, job->members);
    ql_batch_combine(&krylov->r, job->members, krylov->scale, job->b, NULL, NULL, krylov->norm2);
    begin_watching(krylov);
    return QL_OK;
}

void ql_krylov_flush(const ql_batch *y, unsigned members, const ql_batch *x, const double *scale)
{
    double unscale[QL_MAX_BATCH];
    QL_FOR_MEMBERS (m, members)
        unscale[m] = 1 / scale[m];
    ql_batch_combine(y, members, unscale, x, NULL, y, NULL);
    ql_batch_zero(x, members);
}

ql_status ql_krylov_end(ql_krylov *krylov, ql_status status)
{
    const ql_krylov_job *job = krylov->job;
    ql_device *device = job->b->lattice->device;
    if (krylov->loop.recording)
        device->gpu->forget_loop(device, &krylov->loop);
    if (status == QL_OK) {
        ql_krylov_flush(job->y, job->members, &krylov->x, krylov->scale);
        if (krylov->normal)
            ql_schur_apply_adjoint(&job->schur, job->members, &krylov->exact_hop,
                                   (ql_hop_request){.out = job->y, .add = job->y});
    }
    ql_batch *owned[] = {&krylov->x,        &krylov->r,       &krylov->hop,
                         &krylov->half_way, &krylov->exact_r, &krylov->exact_hop};
    for (size_t i = 0; i < sizeof owned / sizeof owned[0]; i++)
        ql_batch_free(owned[i]);
    return status;
}

/* exact_r = A y */
static void apply_exactly(const ql_krylov *krylov, unsigned members)
{
    const ql_schur *schur = &krylov->job->schur;
    const ql_batch *in = krylov->job->y;
    if (krylov->normal) {
        ql_schur_apply_adjoint(schur, members, &krylov->exact_hop,
                               (ql_hop_request){.out = &krylov->exact_r, .add = in});
        in = &krylov->exact_r;
    }
    ql_schur_apply(schur, members, &krylov->exact_hop,
                   (ql_hop_request){.out = &krylov->exact_r, .add = in});
}

unsigned ql_krylov_due(ql_krylov *krylov)
{
    ql_scalars *scalars = &krylov->scalars;
    unsigned due = 0;
    QL_FOR_MEMBERS (m, krylov->active)
        due |= (unsigned)ql_watch_iteration(&scalars->watch[m], scalars, m) << m;
    return due;
}

void ql_krylov_stall(ql_krylov *krylov, int member)
{
    krylov->job->stalled |= 1U << member;
    krylov->active &= ~(1U << member);
}

static void learn_from_update(ql_krylov *krylov, int m, double drift, double true_norm2)
{
    const double parted = 3;
    ql_drift_watch *watch = &krylov->scalars.watch[m];
    const bool crowded = watch->iterations < FEWEST_ITERATIONS_BETWEEN_UPDATES &&
                         ql_drift_expected(watch, krylov->norm2[m]);
    if (!(drift < (crowded ? QL_TOLERATED_DRIFT : parted) * sqrt(krylov->norm2[m])))
        ql_krylov_stall(krylov, m);
    *watch = (ql_drift_watch){.rate_measured = true,
                              .peak2 = true_norm2,
                              .drift_rate = watch->travelled > 0 ? drift / watch->travelled : 0};
    krylov->norm2[m] = true_norm2;
}

void ql_krylov_refresh(ql_krylov *krylov, unsigned members)
{
    const ql_krylov_job *job = krylov->job;
    double complex minus_scale[QL_MAX_BATCH];
    double norm2[QL_MAX_BATCH], drift2[QL_MAX_BATCH];
    QL_FOR_MEMBERS (m, members)
        minus_scale[m] = -krylov->scale[m];
    ql_krylov_flush(job->y, members, &krylov->x, krylov->scale);
    apply_exactly(krylov, members);
    const ql_batch *fresh = &krylov->hop;
    ql_batch_combine(fresh, members, krylov->scale, job->b, minus_scale, &krylov->exact_r, norm2);
    ql_batch_combine(&krylov->r, members, ql_for_all(-1).of, &krylov->r, NULL, fresh, drift2);
    ql_batch_copy(&krylov->r, members, fresh);
    QL_FOR_MEMBERS (m, members)
        learn_from_update(krylov, m, sqrt(drift2[m]), norm2[m]);
}

void ql_krylov_advance(ql_krylov *krylov)
{
    const ql_krylov_job *job = krylov->job;
    int most = 0;
    double worst = 0;
    krylov->steps++;
    QL_FOR_MEMBERS (m, krylov->active) {
        const int iterations = ++job->iterations[m];
        most = iterations > most ? iterations : most;
        worst = fmax(worst, sqrt(krylov->norm2[m]) / (krylov->scale[m] * job->unit[m]));
        if (!isfinite(krylov->norm2[m]))
            ql_krylov_stall(krylov, m);
        else if (ql_reached_target(&krylov->scalars, m) ||
                 iterations >= job->options->max_iterations)
            krylov->active &= ~(1U << m);
    }
    if (job->options->progress && most > 0)
        job->options->progress(job->options->progress_context, most, worst);
}

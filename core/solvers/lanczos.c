/* The work goes in rounds. Each starts from noise, runs until the pairs that are still needed have
 * converged, and locks them; later rounds stay orthogonal to what is locked. One start sees only
 * one copy of a repeated eigenvalue, so the rounds go on until one of them finds nothing new. */
#include "core/solvers/lanczos.h"

#include "core/solvers/small_eigen.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

typedef struct {
    ql_lanczos_job *job;
    ql_polynomial filter; /* B */
    int room;             /* the most steps that the basis holds, beside the next vector */
    int steps;            /* the order of `matrix` */
    double beta;          /* what couples the last step to the next vector */
    int stride;
    double *matrix; /* B on the steps' vectors */
    double *ritz;   /* the eigenvalues of that, and then its eigenvectors */
} lanczos;

/* A higher degree saves steps, and so orthogonalisation, but takes more applications of A. It is
 * odd, so that an eigenvalue above `top` could not pass for a low one. */
static ql_polynomial filter_at(double cut, double top)
{
    const double growth = 4, widest = 0.4, highest = 1001; /* B(0) is about cosh(growth) */
    if (cut > widest * top)
        return (ql_polynomial){1.1 * top, 2.2 * top, 1};
    const double degree = fmin(growth / 2 * sqrt(top / cut), highest);
    return (ql_polynomial){fmax(cut, top * pow(growth / 2 / highest, 2)), top, (int)degree | 1};
}

static ql_polynomial filter_for(const ql_spectrum *spectrum, int wanted)
{
    return filter_at(ql_spectrum_at(spectrum, 1.5 * wanted + 16), spectrum->top);
}

static double filtered(ql_polynomial filter, double value)
{
    const double x = (filter.top + filter.cut - 2 * value) / (filter.top - filter.cut);
    return x > 1 ? cosh(filter.degree * acosh(x)) : 1;
}

static double rounding(const ql_lanczos_job *job)
{
    return job->basis->shape.precision == QL_DOUBLE ? DBL_EPSILON : FLT_EPSILON;
}

static double least_residual(const ql_lanczos_job *job)
{
    return 50 * rounding(job) * job->spectrum->top;
}

static double *entry(const lanczos *state, int row, int column)
{
    return &state->matrix[(size_t)column * state->stride + row];
}

static void clear_column(const lanczos *state, int column)
{
    for (int row = 0; row <= column; row++)
        *entry(state, row, column) = 0;
}

static bool spans_everything(const lanczos *state)
{
    return state->job->found + state->steps >= state->job->square->dimension;
}

/* Taking out the two large parts first lets one pass over the whole basis do for the rest. */
static void take_step(lanczos *state)
{
    const ql_lanczos_job *job = state->job;
    const int j = state->steps++, index = job->found + j, recent = j > 0 ? 2 : 1;
    const ql_batch q = ql_basis_view(job->basis, index), w = ql_basis_view(job->basis, index + 1);
    ql_square_filter(job->square, state->filter, 1, &w, &q);
    ql_basis_project_out(job->basis, (ql_span){index + 1 - recent, recent}, &w, 1);
    *entry(state, j, j) = -creal(job->basis->coefficients[recent - 1]);
    state->beta = 0;
    if (spans_everything(state))
        return;
    state->beta = ql_basis_orthonormalise(job->basis, (ql_span){0, index + 1}, rounding(job));
    if (state->beta == 0)
        ql_square_extend(job->square, job->basis, index + 1);
    clear_column(state, j + 1);
    *entry(state, j, j + 1) = state->beta;
}

/* Ritz pairs are ranked from the top of B, which is the bottom of A. */
static double ritz_value(const lanczos *state, int rank)
{
    return state->ritz[state->steps - 1 - rank];
}

static const double *ritz_vector(const lanczos *state, int rank)
{
    return state->ritz + (size_t)state->steps * (state->steps - rank);
}

static double coupling(const lanczos *state, int rank)
{
    return state->beta * ritz_vector(state, rank)[state->steps - 1];
}

/* At worst the error lies where B is within 1 and A is largest. */
static int count_converged(const lanczos *state, int most)
{
    const ql_lanczos_job *job = state->job;
    const double tolerance = fmax(job->tolerance, 0.02 * least_residual(job)), clear = 1.01;
    int rank = 0;
    while (rank < most && rank < state->steps && ritz_value(state, rank) > clear &&
           fabs(coupling(state, rank)) * job->spectrum->top <
               tolerance * (ritz_value(state, rank) - 1))
        rank++;
    return rank;
}

/* The steps' first vectors become the top Ritz vectors, the highest last. */
static void rotate_to_ritz(const lanczos *state, int count)
{
    ql_basis_rotate(state->job->basis, (ql_span){state->job->found, state->steps}, count,
                    ritz_vector(state, count - 1), 1);
}

static void restart(lanczos *state, int needed)
{
    const int kept = needed + (state->steps - needed) / 2, first = state->job->found;
    rotate_to_ritz(state, kept);
    ql_basis_swap(state->job->basis, first + kept, first + state->steps);
    clear_column(state, kept);
    for (int j = 0; j < kept; j++) {
        clear_column(state, j);
        *entry(state, j, j) = ritz_value(state, kept - 1 - j);
        *entry(state, j, kept) = coupling(state, kept - 1 - j);
    }
    state->steps = kept;
}

static void measure(ql_lanczos_job *job, int index)
{
    const ql_batch v = ql_basis_view(job->basis, index), *r = &job->square->pair[0];
    double norm2 = 0;
    ql_member_sums sums;
    ql_square_apply(job->square, 1, r, &v, 0, NULL, &sums);
    const double value = job->values[index] = creal(ql_sum_product(&sums, 0));
    ql_batch_combine(r, 1, NULL, r, &(double complex){-value}, &v, &norm2);
    job->residuals[index] = sqrt(norm2);
}

static void swap_with_previous(double *number)
{
    const double own = number[0];
    number[0] = number[-1];
    number[-1] = own;
}

/* Keeps the pairs in order, and no more than are wanted. */
static void lock(lanczos *state, int count)
{
    ql_lanczos_job *job = state->job;
    rotate_to_ritz(state, count);
    for (const int end = job->found + count; job->found < end; job->found++) {
        measure(job, job->found);
        for (int i = job->found; i > 0 && job->values[i] < job->values[i - 1]; i--) {
            ql_basis_swap(job->basis, i, i - 1);
            swap_with_previous(&job->values[i]);
            swap_with_previous(&job->residuals[i]);
        }
    }
    job->found = job->found < job->wanted ? job->found : job->wanted;
}

/* With all pairs found, a round looks for one that belongs among them. There is none once its top
 * Ritz pair has settled clearly above them, or has converged no lower than the last. */
static bool nothing_was_missed(const lanczos *state)
{
    const ql_lanczos_job *job = state->job;
    const double last = job->values[job->wanted - 1], top = ritz_value(state, 0);
    const double slack = fmax(job->tolerance, least_residual(job)) / 2, clearly = 1e4;
    return (top > 0.9 &&
            top + clearly * fabs(coupling(state, 0)) < filtered(state->filter, last)) ||
           (count_converged(state, 1) && top <= filtered(state->filter, last - slack));
}

static ql_status advance(lanczos *state, int needed)
{
    const int between_checks = 4 + needed / 12;
    for (int taken = 0; taken < between_checks || state->steps < needed; taken++)
        if (state->steps < state->room && !spans_everything(state))
            take_step(state);
    return ql_small_eigen(state->job->basis->shape.lattice, state->steps, state->matrix,
                          state->stride, 1, state->ritz);
}

static ql_status run_round(lanczos *state, bool *complete)
{
    ql_lanczos_job *job = state->job;
    const bool checking = job->found == job->wanted;
    const int needed = checking ? 1 : job->wanted - job->found;
    state->room = job->basis->count - job->found - 1;
    state->steps = 0;
    ql_square_extend(job->square, job->basis, job->found);
    for (int restarts = 0;;) {
        QL_TRY(advance(state, needed));
        const int converged = count_converged(state, checking ? job->wanted : needed);
        if (checking && (*complete = nothing_was_missed(state)))
            return QL_OK;
        job->out_of_budget = converged < needed && job->square->applications >= job->applications;
        if (converged >= needed || job->out_of_budget) {
            lock(state, job->out_of_budget ? needed : converged);
            return QL_OK;
        }
        if (state->steps < state->room && !spans_everything(state))
            continue;
        /* The survey may have put the cut too low for the last of them to stand out. */
        const double taken = state->room + 0.5 * restarts++ * (state->room - needed);
        if (state->filter.degree > 1 && ritz_value(state, needed - 1) < 1.2 &&
            (taken > 1.5 * needed + 16 || spans_everything(state))) {
            lock(state, converged);
            state->filter = filter_at(1.6 * state->filter.cut, state->filter.top);
            return QL_OK;
        }
        restart(state, needed);
    }
}

ql_status ql_lanczos(ql_lanczos_job *job)
{
    const size_t size = job->basis->count;
    lanczos state = {job, filter_for(job->spectrum, job->wanted), .stride = (int)size};
    QL_TRY(ql_ranks_doubt(job->basis->shape.lattice->ranks));
    state.matrix = ql_allocate(size * (2 * size + 1), sizeof *state.matrix);
    if (!state.matrix)
        return QL_ERROR_MEMORY;
    state.ritz = state.matrix + size * size;
    if (job->applications == 0)
        job->applications = 200 * (job->wanted + 50L) * state.filter.degree;
    ql_status status = QL_OK;
    bool complete = job->wanted >= job->square->dimension;
    while (status == QL_OK && !job->out_of_budget && (job->found < job->wanted || !complete))
        status = run_round(&state, &complete);
    free(state.matrix);
    return status;
}

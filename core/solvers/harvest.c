#include "core/solvers/harvest.h"

#include "core/hop.h"

#include <math.h>

enum { OPEN_WINDOWS = 3 };

/* Shorter windows would let too much of the high modes through. */
int ql_harvest_spacing(double share)
{
    return (int)fmin(fmax(M_PI_2 / sqrt(share), 16), 4096);
}

ql_harvest ql_harvest_begin(ql_basis *basis, int most, int spacing)
{
    return (ql_harvest){basis, basis->count, most / 2 * 2, spacing, 0, false};
}

static int window_count(const ql_harvest *harvest)
{
    return harvest->basis->count - harvest->first;
}

/* A B-spline of twice the length is four short ones, weighted 1, 3, 3, 1. */
static void merge_windows(ql_harvest *harvest)
{
    const int count = window_count(harvest);
    for (int n = 0; n < count / 2; n++) {
        const ql_batch out = ql_basis_view(harvest->basis, harvest->first + n);
        ql_batch sum = ql_basis_view(harvest->basis, harvest->first + 2 * n);
        for (int i = 1; i < 4 && 2 * n + i < count; i++, sum = out) {
            const ql_batch next = ql_basis_view(harvest->basis, harvest->first + 2 * n + i);
            const double complex weight = (i < 3 ? 3 : 1) / 4.0;
            ql_batch_combine(&out, 1, &(double){i == 1 ? 0.25 : 1}, &sum, &weight, &next, NULL);
        }
    }
    ql_basis_resize(harvest->basis, harvest->first + count / 2);
    harvest->spacing *= 2;
}

static void open_window(ql_harvest *harvest)
{
    if (window_count(harvest) == harvest->most)
        merge_windows(harvest);
    ql_basis *basis = harvest->basis;
    const int count = basis->count;
    double failed = ql_basis_resize(basis, count + 1) != QL_OK;
    ql_ranks_reduce(basis->shape.lattice->ranks, &failed, 1, true);
    if (failed == 0) {
        const ql_batch window = ql_basis_view(basis, count);
        ql_batch_zero(&window, 1);
    } else {
        ql_basis_resize(basis, count);
        ql_harvest_end(harvest);
    }
}

static double triangular(int n)
{
    return n < 0 ? 0 : (n + 1.0) * (n + 2) / 2;
}

/* Three boxes of `spacing` steps, convolved. */
static double spline(int step, int spacing)
{
    return (triangular(step) - 3 * triangular(step - spacing) +
            3 * triangular(step - 2 * spacing)) /
           spacing / spacing;
}

void ql_harvest_step(ql_harvest *harvest, double alpha, const ql_batch *p)
{
    if (!harvest->ended && harvest->steps % harvest->spacing == 0)
        open_window(harvest);
    if (harvest->ended)
        return;
    const int count = window_count(harvest), open = count < OPEN_WINDOWS ? count : OPEN_WINDOWS;
    const ql_batch windows = ql_basis_view(harvest->basis, harvest->basis->count - open);
    ql_batch step = *p;
    double complex weight[QL_MAX_BATCH];
    for (int m = 0; m < open; m++) {
        step.vectors.of[m] = p->vectors.of[0];
        weight[m] = alpha * spline(harvest->steps - (count - open + m) * harvest->spacing,
                                   harvest->spacing);
    }
    ql_batch_combine(&windows, ql_first_members(open), NULL, &windows, weight, &step, NULL);
    harvest->steps++;
}

void ql_harvest_end(ql_harvest *harvest)
{
    if (!harvest->ended)
        ql_basis_resize(harvest->basis,
                        harvest->first + (int)fmax(window_count(harvest) - OPEN_WINDOWS, 0));
    harvest->ended = true;
}

void ql_harvest_coarsen(ql_harvest *harvest, int spacing)
{
    while (1.3 * harvest->spacing < spacing && window_count(harvest) > 1) {
        merge_windows(harvest);
        ql_basis_resize(harvest->basis, harvest->basis->count - 1); /* it lacks its last part */
    }
}

int ql_harvest_yield(double steps, int most, int spacing)
{
    double windows = steps / spacing;
    while (windows > most)
        windows /= 2;
    return (int)fmax(ceil(windows) - OPEN_WINDOWS, 0);
}

#include "core/solvers/low_modes.h"

#include "core/solvers/small_eigen.h"

#include <math.h>
#include <stdlib.h>

/* Deflation jolts CG, which lets high modes into what is harvested beside it. A filter damps all
 * above this share of the spectrum. */
static const double FILTER_CUT = 0.05;
enum { FILTER_DEGREE = 4 };
enum { SURVEY_STEPS = 16 };

/* One vector of a basis against one other, as a share of an application of A: from the counts of
 * operations for a batch, and of bytes for a lone vector. */
static const double BATCHED_PAIR = 0.012, LONE_PAIR = 0.02;

ql_status ql_low_modes_create(ql_low_modes *modes, const ql_operator *op, int capacity)
{
    *modes = (ql_low_modes){0};
    QL_TRY(ql_basis_create(&modes->basis, ql_square_shape(op, QL_SINGLE), capacity));
    modes->values = ql_allocate(capacity, sizeof *modes->values);
    return modes->values ? QL_OK : QL_ERROR_MEMORY;
}

void ql_low_modes_free(ql_low_modes *modes)
{
    ql_basis_free(&modes->basis);
    free(modes->values);
    *modes = (ql_low_modes){0};
}

/* Makes a batch of new vectors orthonormal to all before, and fills their columns of V^+ A V. */
static void add_columns(const ql_low_modes *modes, ql_square *square, bool filters, int first,
                        double complex *matrix)
{
    const ql_basis *basis = &modes->basis;
    const int count = (int)fmin(basis->count - first, QL_MAX_BATCH), end = first + count;
    const unsigned members = ql_first_members(count);
    const ql_batch w = ql_basis_view(basis, first);
    if (filters)
        ql_square_filter(square,
                         (ql_polynomial){FILTER_CUT * modes->top, modes->top, FILTER_DEGREE},
                         members, &w, &w);
    for (int pass = 0; pass < 2; pass++) {
        ql_basis_project_out(basis, (ql_span){0, first}, &w, members);
        for (int i = 0; i < count; i++)
            if (ql_basis_orthonormalise(basis, (ql_span){first, i}, pass ? 1e-2 : 1e-16) == 0)
                ql_square_extend(square, basis, first + i);
    }
    ql_square_apply(square, members, &square->pair[0], &w, 0, NULL, NULL);
    ql_basis_products(basis, (ql_span){0, end}, &square->pair[0], members);
    for (int j = 0; j < count; j++)
        for (int i = 0; i < end; i++)
            matrix[(size_t)(first + j) * basis->count + i] = basis->coefficients[j * end + i];
}

static ql_status absorb_with(ql_low_modes *modes, ql_absorption how, ql_square *square,
                             double complex *matrix)
{
    const int n = modes->basis.count;
    if (modes->top == 0) {
        ql_spectrum spectrum;
        QL_TRY(ql_survey_spectrum(square, SURVEY_STEPS, &spectrum));
        modes->top = spectrum.top;
    }
    for (int i = 0; i < modes->count; i++)
        matrix[(size_t)i * n + i] = modes->values[i];
    for (int first = modes->count; first < n; first += QL_MAX_BATCH)
        add_columns(modes, square, how.filters, first, matrix);
    double *ritz = (double *)(matrix + (size_t)n * n);
    QL_TRY(ql_small_eigen(how.op->lattice, n, (double *)matrix, n, 2, ritz));
    int kept = 0;
    for (; kept < n && kept < how.most; kept++)
        modes->values[kept] = fmax(ritz[kept], 1e-9 * modes->top);
    ql_basis_rotate(&modes->basis, (ql_span){0, n}, kept, ritz + n, 2);
    modes->count = kept;
    QL_TRY(ql_wait(how.op->lattice));
    return ql_basis_resize(&modes->basis, kept);
}

ql_status ql_low_modes_absorb(ql_low_modes *modes, ql_absorption how)
{
    const size_t n = modes->basis.count;
    ql_square square;
    ql_status status =
        ql_square_create(&square, how.op, how.parity, QL_MAX_BATCH, QL_SINGLE, how.links);
    double complex *matrix = status == QL_OK ? ql_allocate(n * (2 * n + 1), sizeof *matrix) : NULL;
    if (status == QL_OK)
        status = matrix ? absorb_with(modes, how, &square, matrix) : QL_ERROR_MEMORY;
    free(matrix);
    ql_square_free(&square);
    return status;
}

double ql_absorption_cost(const ql_operator *op, int old_vectors, int new_vectors, bool filters)
{
    const double n = old_vectors + new_vectors, before = old_vectors + new_vectors / 2.0;
    const double sites = ql_lattice_volume(op->lattice) / 2 / ql_ranks_count(op->lattice->ranks);
    return new_vectors * ((filters ? FILTER_DEGREE : 0) + 2 + 5 * before * BATCHED_PAIR) +
           n * n * BATCHED_PAIR + 0.2 * n * n * n / sites;
}

double ql_projection_cost(int modes)
{
    return 1.5 + 2 * modes * LONE_PAIR;
}

double ql_iterations_a_digit(double top, double lowest)
{
    return M_LN10 / 2 * sqrt(top / lowest);
}

/* The few very lowest modes hold CG back less than their size suggests. */
double ql_plain_cost(const ql_low_modes *modes, double shift)
{
    return ql_iterations_a_digit(modes->top, shift + modes->values[modes->count > 16 ? 4 : 0]);
}

/* Harvested modes are rough, and deflate less than their highest value would promise. */
double ql_deflated_cost(const ql_low_modes *modes, double shift)
{
    return ql_iterations_a_digit(modes->top, shift + modes->values[2 * modes->count / 3]) +
           ql_projection_cost(modes->count);
}

bool ql_low_modes_help(const ql_low_modes *modes, double shift)
{
    return modes->count > 0 && ql_deflated_cost(modes, shift) < ql_plain_cost(modes, shift);
}

void ql_low_modes_solve(const ql_low_modes *modes, unsigned members, const double *shift,
                        const ql_batch *v)
{
    const ql_span all = {0, modes->count};
    ql_basis_products(&modes->basis, all, v, members);
    double complex *coefficient = modes->basis.coefficients;
    QL_FOR_MEMBERS (m, members)
        for (int i = 0; i < modes->count; i++)
            *coefficient++ /= shift[m] + modes->values[i];
    ql_basis_expand(&modes->basis, all, v, members, false);
}

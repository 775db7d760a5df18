/* Approximate low modes of A = -H H on one parity. They serve every mass. */
#ifndef QL_CORE_LOW_MODES_H
#define QL_CORE_LOW_MODES_H

#include "core/solvers/spectrum.h"

/* The first `count` vectors of the basis are Ritz vectors of A, lowest first, in single precision.
 * Any after them are waiting to be absorbed. */
typedef struct {
    ql_basis basis;
    int count;
    double *values;
    double top; /* of A's spectrum, once anything has been absorbed */
} ql_low_modes;

/* Free them whatever the status. */
ql_status ql_low_modes_create(ql_low_modes *modes, const ql_operator *op, int capacity);
void ql_low_modes_free(ql_low_modes *modes);

typedef struct {
    ql_operator *op;
    int parity;
    ql_precision links;
    bool filters; /* damp the high modes in the new vectors first */
    int most;     /* to keep */
} ql_absorption;

/* Rayleigh-Ritz on all the vectors of the basis. */
ql_status ql_low_modes_absorb(ql_low_modes *modes, ql_absorption how);

/* The costs of that, and of one ql_low_modes_solve, in applications of A. */
double ql_absorption_cost(const ql_operator *op, int old_vectors, int new_vectors, bool filters);
double ql_projection_cost(int modes);

/* For CG on a spectrum from `lowest` to `top`. */
double ql_iterations_a_digit(double top, double lowest);

/* Estimates of what CG on shift + A takes to gain a digit. There must be some modes. */
double ql_plain_cost(const ql_low_modes *modes, double shift);
double ql_deflated_cost(const ql_low_modes *modes, double shift);

/* Whether deflation would save iterations on shift + A. */
bool ql_low_modes_help(const ql_low_modes *modes, double shift);

/* v = V (shift + values)^-1 V^+ v, for single-precision vectors. */
void ql_low_modes_solve(const ql_low_modes *modes, unsigned members, const double *shift,
                        const ql_batch *v);

#endif

/* Low modes as a by-product of CG. In its steps a mode of eigenvalue a oscillates with a frequency
 * near 2 sqrt(a / top) an iteration, so their sum under a smooth window holds the low modes alone.
 * Windows are quadratic B-splines, each a third of its length after the one before. */
#ifndef QL_CORE_HARVEST_H
#define QL_CORE_HARVEST_H

#include "core/solvers/basis.h"

/* The windows are the vectors of the basis from `first` on. It grows by up to `most` of them, and
 * then neighbours merge into half as many, of twice the length. */
typedef struct {
    ql_basis *basis;
    int first, most;
    int spacing, steps;
    bool ended;
} ql_harvest;

/* The spacing at which windows hold the eigenvalues up to this share of the top one. */
int ql_harvest_spacing(double share);

ql_harvest ql_harvest_begin(ql_basis *basis, int most, int spacing);

/* Adds the step alpha p of member 0. Collective. Running out of memory only ends the harvest. */
void ql_harvest_step(ql_harvest *harvest, double alpha, const ql_batch *p);

/* Drops the windows that are still open. */
void ql_harvest_end(ql_harvest *harvest);

/* After the end: merges windows until their spacing is near this. */
void ql_harvest_coarsen(ql_harvest *harvest, int spacing);

/* How many windows so many steps leave. */
int ql_harvest_yield(double steps, int most, int spacing);

#endif

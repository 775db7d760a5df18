/* Thick-restart Lanczos for the lowest eigenpairs of A = -H H, on a Chebyshev polynomial of A. */
#ifndef QL_CORE_LANCZOS_H
#define QL_CORE_LANCZOS_H

#include "core/solvers/basis.h"
#include "core/solvers/spectrum.h"

/* The first `found` vectors of the basis are eigenvectors, lowest first, and the rest are work
 * space. A job may start with some, and goes on from them. */
typedef struct {
    ql_square *square;
    const ql_spectrum *spectrum;
    ql_basis *basis;
    double *values, *residuals; /* room for one of each for each vector of the basis */
    int found, wanted;
    double tolerance;   /* for |A v - value v| */
    bool exhaustive;    /* also find the copies of repeated eigenvalues, which one start misses */
    long applications;  /* stop once the square has counted so many */
    bool out_of_budget; /* an exhaustive job then still has `wanted` vectors, and another fewer */
} ql_lanczos_job;

ql_status ql_lanczos(ql_lanczos_job *job);

/* The residual that rounding leaves. */
double ql_lanczos_floor(const ql_lanczos_job *job);

/* Takes the value and residual of a unit vector of the basis from A itself. */
void ql_lanczos_measure(ql_lanczos_job *job, int index);

/* The degree of the polynomial for that many eigenpairs. */
int ql_lanczos_degree(const ql_spectrum *spectrum, int wanted);

#endif

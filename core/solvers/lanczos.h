/* Thick-restart Lanczos for the lowest eigenpairs of A = -H H, on a Chebyshev polynomial of A. */
#ifndef QL_CORE_LANCZOS_H
#define QL_CORE_LANCZOS_H

#include "core/solvers/basis.h"
#include "core/solvers/spectrum.h"

/* The first `found` vectors of the basis are eigenvectors, lowest first, and the rest are work
 * space. A job ends with as many as are wanted, also if it runs out of its budget. */
typedef struct {
    ql_square *square;
    const ql_spectrum *spectrum;
    ql_basis *basis;
    double *values, *residuals; /* room for one of each for each vector of the basis */
    int found, wanted;
    double tolerance;  /* for |A v - value v| */
    long applications; /* the budget, as the square counts them; 0 for a generous one */
    bool out_of_budget;
} ql_lanczos_job;

ql_status ql_lanczos(ql_lanczos_job *job);

#endif

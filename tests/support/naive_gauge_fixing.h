/* Slow gauge fixing, which rotates the links themselves. `directions` has a bit for each. */
#ifndef QL_TEST_NAIVE_GAUGE_FIXING_H
#define QL_TEST_NAIVE_GAUGE_FIXING_H

#include "tests/support/naive.h"

double naive_functional(box lattice, const matrix *links, unsigned directions);
double naive_theta(box lattice, const matrix *links, unsigned directions);

/* Odd sites, then even ones. Returns the mean of the functional after each half. */
double naive_fixing_sweep(box lattice, matrix *links, unsigned directions, double boost);

#endif

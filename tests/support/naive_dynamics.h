/* Actions straight from their formulas, and forces as their finite differences. */
#ifndef QL_TEST_NAIVE_DYNAMICS_H
#define QL_TEST_NAIVE_DYNAMICS_H

#include "tests/support/naive.h"

extern const double hisq_first_level[6], hisq_second_level[6];

/* Traceless and anti-Hermitian, one for each link. */
matrix *random_momenta(box lattice);

/* exp(dt P) U, by the Taylor series through `order`. */
matrix *moved_links(box lattice, const matrix *links, const matrix *momenta, double dt, int order);

/* The sum over links of tr(a b). */
double trace_of_products(box lattice, const matrix *a, const matrix *b);

number loop_sum(box lattice, const matrix *links, int length, const int *steps);

/* -sum of weight Re tr over plaquettes, rectangles and (a, b, c, -a, -b, -c), each loop once. */
double symanzik_action(box lattice, const matrix *links, const double weights[3]);

/* The sum of s(x) Re X(x)^+ A_mu(x) X(x + distance mu), with s the sign of x's parity. */
double hopping_sum(box lattice, const matrix *links, int distance, const number *x);

/* V (V^+ V + filter)^(-1/2), by Denman and Beavers' iteration for the root. */
matrix filtered_projection(matrix v, double filter);

/* d action / da under U -> exp(a Z) U, from four points `step` apart. */
typedef double naive_action(const void *context, const matrix *links);
double action_slope(box lattice, const matrix *links, const matrix *z, double step,
                    naive_action *action, const void *context);

#endif

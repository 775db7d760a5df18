/* -H H on one parity as a dense matrix, for a staggered operator. */
#ifndef QL_TEST_NAIVE_EIGEN_H
#define QL_TEST_NAIVE_EIGEN_H

#include "tests/support/naive.h"

/* All of them, lowest first. Both parities have the same. */
double *naive_eigenvalues(const naive_operator *op);

/* |-H H v - value v| */
double naive_eigen_residual(const naive_operator *op, double value, const number *v);

#endif

/* Slow twins of the contractions, from dense gamma matrices. */
#ifndef QL_TEST_NAIVE_CONTRACT_H
#define QL_TEST_NAIVE_CONTRACT_H

#include "tests/support/naive.h"

#include <quarkline/contract.h> /* for its types alone */

/* Two fields of [vector][site][spin][colour]. */
typedef struct {
    box lattice;
    int spins, colours, count;
    const number *left, *right;
} naive_pair;

size_t pair_length(const naive_pair *pair); /* of one vector */

/* Numbers that single precision holds exactly. */
naive_pair random_pair(box lattice, int spins, int colours, int count);

int naive_channels(ql_contraction kind);

/* [vector][site][channel] */
number *naive_site_contraction(const naive_pair *pair, ql_contraction kind);

/* [momentum][slice][channel] */
number *naive_slice_contraction(const naive_pair *pair, const ql_slice_contraction *how);

/* Any direction, origin and waves, with momenta in halves. */
ql_slice_contraction random_projection(box lattice, ql_contraction kind, int momentum_count);

#endif

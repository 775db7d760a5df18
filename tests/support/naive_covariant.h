/* Slow twins of shifts, smearing and spin-taste operators. */
#ifndef QL_TEST_NAIVE_COVARIANT_H
#define QL_TEST_NAIVE_COVARIANT_H

#include "tests/support/naive.h"

typedef struct {
    box lattice;
    int spins, colours;
    const number *links; /* [site][mu][row][column] */
} naive_bundle;

size_t bundle_length(const naive_bundle *bundle);

/* On random matrices that are not unitary, so that no path cancels. */
naive_bundle random_bundle(box lattice, int spins, int colours);

number *naive_shift(const naive_bundle *bundle, int mu, double forward, double backward,
                    const number *in);

/* `slice` is negative for all of them. */
const number *naive_smear(const naive_bundle *bundle, int hop_length, double width, int steps,
                          int slice, const number *in);

number *naive_spin_taste(const naive_bundle *bundle, unsigned spin, unsigned taste,
                         const int origin[4], const number *in);

#endif

/* Every Wilson-type operator, with dense matrices of any size, straight from the formulas. */
#ifndef QL_TEST_NAIVE_WILSON_H
#define QL_TEST_NAIVE_WILSON_H

#include "tests/support/naive.h"

typedef struct {
    box lattice;
    int colours;
    const number *links; /* [site][mu][row][column] */
    double mass, twisted_mass, csw[2];
    double boundary[4], theta[4], anisotropy[4];
    number potential;
    bool exponential;
    const number *site_term; /* [site][4 colours][4 colours], from naive_site_term */
} naive_wilson;

/* Products of rotations: in SU(N), or if `real` in SO(N). */
number *random_group_links(box lattice, int colours, bool real);

number *naive_site_term(const naive_wilson *op);
size_t wilson_length(const naive_wilson *op);

/* The legs whose bits are set, of H or of its adjoint. */
number *naive_wilson_hop(const naive_wilson *op, bool dagger, unsigned legs, const number *in);
number *naive_site_apply(const naive_wilson *op, bool dagger, bool inverse, const number *in);
number *naive_wilson_apply(const naive_wilson *op, bool dagger, const number *in);

/* A - H A^-1 H */
number *naive_wilson_schur(const naive_wilson *op, bool dagger, const number *in);

/* factor A, packed as MILC packs it. */
double *packed_blocks(const naive_wilson *op, double factor);

/* Over the sites of one parity. */
double naive_log_determinant(const naive_wilson *op, int parity);

/* A copy that is zero on the other parity. */
number *wilson_on_parity(const naive_wilson *op, int parity, const number *in);

#endif

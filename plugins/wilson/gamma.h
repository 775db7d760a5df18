/* The gamma matrices, in the DeGrand-Rossi basis. See docs/conventions.md. */
#ifndef QL_WILSON_GAMMA_H
#define QL_WILSON_GAMMA_H

#include <quarkline/kernel/algebra.h>

enum { SPINS = 4 };

/* Row `spin` (0 or 1) of gamma_mu has one entry: i^power, in the column of its partner. */
QL_INLINE int gamma_partner(int mu, int spin)
{
    return mu < 2 ? 3 - spin : 2 + spin;
}

QL_INLINE int gamma_power(int mu, int spin)
{
    const int powers[4][2] = {{1, 1}, {2, 0}, {1, 3}, {0, 0}};
    return powers[mu][spin];
}

/* The same for -+gamma_mu, as it stands in the projector of one leg. */
QL_INLINE int projector_power(int mu, int spin, bool backward, bool dagger)
{
    return (gamma_power(mu, spin) + (backward == dagger ? 2 : 0)) % 4;
}

/* An upper spin of (1 -+ gamma_mu) psi. The projector has rank two, so that spin's partner is the
 * same thing times i^-power. */
QL_INLINE ql_colour_vector project(ql_colour_vector upper, int power, ql_colour_vector partner)
{
    QL_UNROLLED (c, QL_COLOURS)
        upper.c[c] = ql_add_rotated(upper.c[c], power, partner.c[c]);
    return upper;
}

#endif

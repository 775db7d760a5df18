/* The gamma matrices, in the DeGrand-Rossi basis. See docs/conventions.md. */
#ifndef QL_WILSON_GAMMA_H
#define QL_WILSON_GAMMA_H

#include <quarkline/kernel/algebra.h>

enum { SPINS = 4 };

/* Row `spin` of gamma_mu has one entry: i^power, in the column of its partner. */
QL_INLINE int gamma_partner(int mu, int spin)
{
    return spin ^ (mu < 2 ? 3 : 2);
}

/* A digit for each row, from the last to the first. */
QL_INLINE int gamma_power(int mu, int spin)
{
    return (mu == 0 ? 0x3311 : mu == 1 ? 0x2002 : mu == 2 ? 0x1331 : 0) >> 4 * spin & 3;
}

/* The same for -+gamma_mu, as it stands in the projector of one leg. That projector has rank two: a
 * lower spin of (1 -+ gamma_mu) psi is its upper partner times i^-power. */
QL_INLINE int projector_power(int mu, int spin, bool backward, bool dagger)
{
    return (gamma_power(mu, spin) + (backward == dagger ? 2 : 0)) % 4;
}

#endif

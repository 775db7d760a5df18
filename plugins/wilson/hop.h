/* What the Wilson hops for three colours and for any number share. A site is worked on three
 * colours at a time. The including file defines COLOUR_LOOP, as an unrolled loop or a rolled one.
 */
#ifndef QL_WILSON_HOP_H
#define QL_WILSON_HOP_H

#include "plugins/wilson/gamma.h"

#include <quarkline/kernel/hop.h>

/* The forward leg's projector on one upper spin is psi[spin] - sign i^power psi[partner], and the
 * backward leg's has a plus. The sign is a number, so that the same instructions can serve both
 * spins, two directions and the adjoint. */
typedef struct {
    int spin, partner, power;
    ql_real sign;
} projector;

/* `imaginary` says whether gamma_mu is, for a caller whose mu is not a constant. */
QL_INLINE projector projector_of(int mu, bool imaginary, int spin, bool dagger)
{
    const projector p = {spin, gamma_partner(mu, spin), imaginary,
                         ql_splat((gamma_power(mu, spin) < 2) != dagger ? 1 : -1)};
    return p;
}

QL_INLINE ql_complex project(projector p, bool backward, ql_complex upper, ql_complex lower)
{
    return ql_add_rotated(upper, p.power + (backward ? 0 : 2), ql_scale(p.sign, lower));
}

/* Adds what a direction's two legs have brought to the upper spin and its partner, or starts them
 * from it. Together the legs need half the stores. ql_opaque keeps the sum out of the registers. */
QL_INLINE void reconstruct(ql_complex sum[SPINS * 3], bool first, projector p,
                           const ql_colour_vector half[2])
{
    ql_complex *upper = (ql_complex *)ql_opaque(sum) + 3 * p.spin,
               *lower = upper + 3 * (p.partner - p.spin);
    QL_UNROLLED (c, 3) {
        const ql_complex both = ql_add(half[1].c[c], half[0].c[c]);
        const ql_complex apart =
            ql_rotate(4 - p.power, ql_scale(p.sign, ql_sub(half[1].c[c], half[0].c[c])));
        upper[c] = first ? both : ql_add(upper[c], both);
        lower[c] = first ? apart : ql_add(lower[c], apart);
    }
}

QL_INLINE double hop_factor(const ql_hop_arguments *a, ql_work work, ql_link_format format)
{
    return -0.5 * a->factor[work.member] * ql_link_unit(&a->links[0], format);
}

#endif

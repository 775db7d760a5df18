/* Halo messages carry only the two spins that cross the link. With zeros for the other two, the
 * receiver's own projection gives them back unchanged. */
#include "plugins/wilson/gamma.h"

#include <quarkline/kernel/halo.h>

QL_INLINE ql_colour_vector gather_spin(const ql_gather *gather, int spin)
{
    const ql_triple triple = ql_gather_triple(gather, spin, 12);
    const ql_colour_vector v = {{triple.c[0], triple.c[1], triple.c[2]}};
    return v;
}

QL_INLINE void pack(const ql_halo_arguments *a, ql_work work, bool dagger)
{
    ql_gather gather;
    char *to = ql_begin_packing(a, work, &gather);
    const int leg = (int)a->sent_legs[work.site / QL_WARP], mu = leg % QL_BACKWARD;
    QL_UNROLLED (spin, 2) {
        const ql_colour_vector half = project(gather_spin(&gather, spin),
                                              projector_power(mu, spin, leg >= QL_BACKWARD, dagger),
                                              gather_spin(&gather, gamma_partner(mu, spin)));
        const ql_triple triple = {{half.c[0], half.c[1], half.c[2]}};
        ql_store_triple(QL_STORED, to, spin, triple, false);
    }
}

QL_INLINE void wilson_pack(const ql_halo_arguments *a, ql_work work, ql_sums *sums)
{
    (void)sums;
    pack(a, work, false);
}
QL_KERNEL(wilson_pack, ql_halo_arguments, 0);

QL_INLINE void wilson_pack_dagger(const ql_halo_arguments *a, ql_work work, ql_sums *sums)
{
    (void)sums;
    pack(a, work, true);
}
QL_KERNEL(wilson_pack_dagger, ql_halo_arguments, 0);

/* Halo messages carry only the two spins that cross the link. With zeros for the other two, the
 * receiver's own projection gives them back unchanged. */
#include "plugins/wilson/gamma.h"

#include <quarkline/kernel/halo.h>

QL_INLINE void pack_triple(char *to, const ql_gather *gather, int colours, int leg, bool dagger,
                           int t)
{
    const int mu = leg % QL_BACKWARD;
    int own[3], partners[3];
    QL_UNROLLED (i, 3) {
        own[i] = ql_least(3 * t + i, 2 * colours - 1);
        const int spin = own[i] >= colours;
        partners[i] = own[i] + (gamma_partner(mu, spin) - spin) * colours;
    }
    ql_triple half = ql_gather_numbers(gather, own);
    const ql_triple lower = ql_gather_numbers(gather, partners);
    QL_UNROLLED (i, 3) {
        const int power = projector_power(mu, own[i] >= colours, leg >= QL_BACKWARD, dagger);
        half.c[i] =
            3 * t + i < 2 * colours ? ql_add_rotated(half.c[i], power, lower.c[i]) : ql_zero();
    }
    ql_store_triple(QL_STORED, to, t, half, false);
}

QL_INLINE void pack(const ql_halo_arguments *a, ql_work work, bool dagger)
{
    ql_gather gather;
    char *to = ql_begin_packing(a, work, &gather);
    const int colours = 3 * a->triples / SPINS; /* the padding is less than a colour's worth */
    for (int t = 0; t < a->sent_triples; t++)
        pack_triple(to, &gather, colours, (int)a->sent_legs[work.site / QL_WARP], dagger, t);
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

#include "plugins/wilson/gamma.h"

#include <quarkline/kernel/hop.h>

/* The two legs of a direction join the sums together, which spares a CPU a quarter of its stores.
 * What has to wait does so in memory, behind ql_opaque, to leave the registers free. */
QL_INLINE void add_direction(ql_colour_vector sum[SPINS], const ql_hop_arguments *a, ql_work work,
                             ql_link_format format, bool dagger, int mu)
{
    ql_colour_vector room, forward[2];
    QL_UNROLLED (backward, 2) {
        const ql_leg leg = ql_find_leg(a, 0, format, SPINS, work, mu, backward, &room);
        QL_UNROLLED (spin, 2) {
            const int power = projector_power(mu, spin, backward, dagger);
            const int partner = gamma_partner(mu, spin);
            ql_colour_vector half;
            ql_transport(
                &half, QL_STORE, &leg,
                project(ql_load_colours(leg.in, spin), power, ql_load_colours(leg.in, partner)));
            ql_colour_vector *waiting = (ql_colour_vector *)ql_opaque(&forward[spin]);
            if (!backward) {
                *waiting = half;
                continue;
            }
            sum = (ql_colour_vector *)ql_opaque(sum);
            QL_UNROLLED (c, QL_COLOURS) {
                const ql_complex upper = ql_add(half.c[c], waiting->c[c]);
                const ql_complex lower = ql_rotate(4 - power, ql_sub(half.c[c], waiting->c[c]));
                sum[spin].c[c] = mu == 0 ? upper : ql_add(sum[spin].c[c], upper);
                sum[partner].c[c] = mu == 0 ? lower : ql_add(sum[partner].c[c], lower);
            }
        }
    }
}

QL_INLINE void hop(const ql_hop_arguments *a, ql_work work, ql_sums *sums, ql_link_format format,
                   bool dagger)
{
    ql_colour_vector sum[SPINS];
    QL_UNROLLED (mu, 4)
        add_direction(sum, a, work, format, dagger, mu);
    ql_finish_hop(a, work, sums, -0.5 * ql_link_unit(&a->links[0], format), sum, SPINS);
}

QL_HOP_KERNEL(wilson, hop, QL_STORED, false, false);
QL_HOP_KERNEL(wilson_dagger, hop, QL_STORED, false, true);
#if QL_STORAGE_BITS < 64
QL_HOP_KERNEL(wilson_compressed, hop, QL_STORED, true, false);
QL_HOP_KERNEL(wilson_compressed_dagger, hop, QL_STORED, true, true);
#endif
#if QL_STORAGE_BITS == 32
QL_HOP_KERNEL(wilson_half_links, hop, QL_HALF, false, false);
QL_HOP_KERNEL(wilson_half_links_dagger, hop, QL_HALF, false, true);
QL_HOP_KERNEL(wilson_half_links_compressed, hop, QL_HALF, true, false);
QL_HOP_KERNEL(wilson_half_links_compressed_dagger, hop, QL_HALF, true, true);
#endif

/* The Wilson hop, in the DeGrand-Rossi basis. See docs/conventions.md. */
#include <quarkline/kernel/hop.h>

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

/* sum += (1 -+ gamma_mu) U psi. The projector has rank two, so only two spins cross the link. */
QL_INLINE void add_leg(ql_colour_vector sum[SPINS], const ql_hop_arguments *a, ql_work work,
                       ql_link_format format, bool dagger, int leg)
{
    const void *in = a->in.of[work.member];
    const int mu = leg % QL_BACKWARD;
    ql_leg path;
    ql_load_leg(&path, a, 0, format, work, leg);
    QL_UNROLLED (spin, 2) {
        const int partner = gamma_partner(mu, spin);
        const int power = (gamma_power(mu, spin) + (path.backward == dagger ? 2 : 0)) % 4;
        const ql_colour_vector upper = ql_load_colours(in, SPINS, path.neighbour.site, spin);
        const ql_colour_vector lower = ql_load_colours(in, SPINS, path.neighbour.site, partner);
        ql_colour_vector half;
        QL_UNROLLED (c, QL_COLOURS)
            half.c[c] = ql_add_rotated(upper.c[c], power, lower.c[c]);
        half = ql_transport(&path, half);
        QL_UNROLLED (c, QL_COLOURS) {
            sum[spin].c[c] = ql_add(sum[spin].c[c], half.c[c]);
            sum[partner].c[c] = ql_add_rotated(sum[partner].c[c], 4 - power, half.c[c]);
        }
    }
}

QL_INLINE void hop(const ql_hop_arguments *a, ql_work work, ql_sums *sums, ql_link_format format,
                   bool dagger)
{
    ql_colour_vector sum[SPINS];
    QL_UNROLLED (spin, SPINS)
        QL_UNROLLED (c, QL_COLOURS)
            sum[spin].c[c] = ql_zero();
    QL_UNROLLED (leg, QL_LEGS)
        add_leg(sum, a, work, format, dagger, leg);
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

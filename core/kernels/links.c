/* Preparing links: phases, and the smaller copies that hops read. Members are parities. */
#include "core/kernels/arguments.h"

#include <quarkline/kernel/links.h>

QL_INLINE void set_unit_links(const ql_phase_arguments *a, ql_work work, ql_sums *sums)
{
    (void)sums;
    const int entries = a->colours * a->colours;
    for (int mu = 0; mu < 4; mu++) {
        char *to = ql_locate(QL_DOUBLE, a->links[mu].on[work.member], entries, work.site);
        for (int k = 0; k < entries; k++)
            ql_store_complex(QL_DOUBLE, to, k, ql_zero(), false);
        for (int k = 0; k < entries; k += a->colours + 1)
            ql_store_complex(QL_DOUBLE, to, k, ql_make(ql_splat(1), ql_splat(0)), false);
    }
}
QL_KERNEL(set_unit_links, ql_phase_arguments, 0);

QL_INLINE ql_number phase_of_link(const ql_phase_arguments *a, const uint32_t x[4], int mu)
{
    uint32_t exponent = a->offset[mu];
    QL_UNROLLED (nu, 4)
        exponent += x[nu] * (a->mask[mu] >> nu & 1);
    const double sign = exponent % 2 ? -1 : 1;
    const bool wraps = x[mu] + 1 == (uint32_t)a->lattice.extents[mu];
    const ql_number phase = {wraps ? sign * a->boundary[mu].re : sign,
                             wraps ? sign * a->boundary[mu].im : 0};
    return phase;
}

QL_INLINE void apply_phases(const ql_phase_arguments *a, ql_work work, ql_sums *sums)
{
    (void)sums;
    const ql_place here = ql_place_at(work.site, work.member);
    uint32_t x[QL_WIDTH][4];
    for (int lane = 0; lane < QL_WIDTH; lane++)
        ql_site_coordinates(&a->lattice, here.parity, here.site + lane, x[lane]);
    QL_UNROLLED (mu, 4) {
        ql_complex phase = ql_zero();
        QL_UNROLLED (lane, QL_WIDTH) {
            const ql_number value = phase_of_link(a, x[lane], mu);
            QL_LANE(phase.re, lane) = value.re;
            QL_LANE(phase.im, lane) = value.im;
        }
        const int entries = a->colours * a->colours;
        char *link = ql_locate(QL_DOUBLE, a->links[mu].on[here.parity], entries, here.site);
        for (int k = 0; k < entries; k++)
            ql_store_complex(QL_DOUBLE, link, k, ql_mul(phase, ql_load_complex(QL_DOUBLE, link, k)),
                             false);
    }
}
QL_KERNEL(apply_phases, ql_phase_arguments, 0);

/* The link that a leg from the sites being worked on crosses. */
typedef struct {
    const char *link;
    unsigned mask;
    bool backward;
} crossing;

QL_INLINE crossing cross(const ql_pack_arguments *a, ql_work work, int mu, bool backward)
{
    const ql_place here = ql_place_at(work.site, work.member);
    const ql_place start = backward ? ql_step(&a->steps, here, QL_BACKWARD + mu) : here;
    const crossing leg = {ql_locate(QL_DOUBLE, a->view.along[mu].on[start.parity],
                                    a->colours * a->colours, start.site),
                          start.mask, backward};
    return leg;
}

QL_INLINE ql_complex leg_entry(const ql_pack_arguments *a, crossing leg, int row, int column)
{
    return ql_matrix_entry(leg.link, a->colours, leg.mask, leg.backward, row, column);
}

/* Maxima: of any part of any entry; of the error from dropping a third row, or column for a
 * backward leg; and of the imaginary parts. */
QL_INLINE void survey_links(const ql_pack_arguments *a, ql_work work, ql_sums *sums)
{
    for (int mu = 0; mu < 4; mu++) {
        const char *link = cross(a, work, mu, false).link;
        for (int k = 0; k < a->colours * a->colours; k++) {
            const ql_complex entry = ql_load_complex(QL_DOUBLE, link, k);
            sums->value[0] = ql_max_part(sums->value[0], entry);
            sums->value[2] = ql_max(sums->value[2], ql_abs(entry.im));
        }
        if (a->form != QL_TWO_ROWS)
            continue;
        ql_matrix u;
        ql_load_matrix(&u, &a->view.along[mu], ql_place_at(work.site, work.member));
        QL_UNROLLED (k, 9)
            if (k / 3 == 2 || k % 3 == 2)
                sums->value[1] = ql_max_part(
                    sums->value[1], ql_sub(ql_conj_cofactor(&u, k / 3, k % 3), u.e[k / 3][k % 3]));
    }
}
QL_MAX_KERNEL(survey_links, ql_pack_arguments, 3);

QL_INLINE void pack_links(const ql_pack_arguments *a, ql_work work, ql_sums *sums)
{
    (void)sums;
    const ql_link_format format = ql_format(a->precision, a->form, a->colours);
    const ql_real to_word = ql_splat(QL_WORD_RANGE / a->view.largest);
    const bool real = a->form == QL_REAL_LINKS;
    for (int leg = 0; leg < (real ? QL_BACKWARD : QL_LEGS); leg++) {
        const int mu = leg % QL_BACKWARD;
        const crossing own = cross(a, work, mu, leg >= QL_BACKWARD),
                       back = real ? cross(a, work, mu, true) : own;
        char *to = ql_locate_leg(&a->view, format, work.member, work.site, mu, own.backward);
        for (int row = 0; row * a->colours < ql_link_numbers(format); row++)
            for (int column = 0; column < a->colours; column++) {
                ql_complex value = leg_entry(a, own, row, column);
                if (real)
                    value.im = leg_entry(a, back, row, column).re;
                ql_store_entry(a->precision, to, row * a->colours + column, value, to_word);
            }
    }
}
QL_KERNEL(pack_links, ql_pack_arguments, 0);

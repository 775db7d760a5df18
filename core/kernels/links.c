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

/* The matrix that carries a vector from the neighbour on `leg`. */
QL_INLINE void load_leg(ql_matrix *out, const ql_pack_arguments *a, ql_place here, int leg)
{
    const ql_matrices *links = &a->view.along[leg % QL_BACKWARD];
    if (leg < QL_BACKWARD) {
        ql_load_matrix(out, links, here);
        return;
    }
    ql_matrix link;
    ql_load_matrix(&link, links, ql_step(&a->steps, here, leg));
    QL_UNROLLED (i, QL_COLOURS)
        QL_UNROLLED (j, QL_COLOURS)
            out->e[i][j] = ql_conj(link.e[j][i]);
}

/* Maxima: of any part of any entry, and of the error that compression would make. */
QL_INLINE void survey_links(const ql_pack_arguments *a, ql_work work, ql_sums *sums)
{
    const ql_place here = ql_place_at(work.site, work.member);
    for (int leg = 0; leg < (a->compressed ? QL_LEGS : QL_BACKWARD); leg++) {
        ql_matrix u;
        load_leg(&u, a, here, leg);
        QL_UNROLLED (i, QL_COLOURS)
            QL_UNROLLED (j, QL_COLOURS)
                sums->value[0] = ql_max_part(sums->value[0], u.e[i][j]);
        if (!a->compressed)
            continue;
        const ql_colour_vector row =
            ql_third_row(&u, &a->view, ql_format(QL_DOUBLE, true), here, leg);
        QL_UNROLLED (j, 3)
            sums->value[1] = ql_max_part(sums->value[1], ql_sub(row.c[j], u.e[2][j]));
    }
}
QL_MAX_KERNEL(survey_links, ql_pack_arguments, 2);

QL_INLINE void pack_links(const ql_pack_arguments *a, ql_work work, ql_sums *sums)
{
    (void)sums;
    const ql_place here = ql_place_at(work.site, work.member);
    const ql_link_format format = ql_format(a->precision, a->compressed);
    const ql_real to_word = ql_splat(QL_WORD_RANGE / a->view.largest);
    for (int leg = 0; leg < QL_LEGS; leg++) {
        ql_matrix u;
        load_leg(&u, a, here, leg);
        char *to = ql_locate_leg(&a->view, format, here.parity, here.site, leg % QL_BACKWARD,
                                 leg >= QL_BACKWARD);
        for (int k = 0; k < ql_link_numbers(format); k++) {
            const ql_complex value = u.e[k / QL_COLOURS][k % QL_COLOURS];
            if (a->precision == QL_HALF)
                ql_store_word(to, k, ql_pack(value, to_word), false);
            else
                ql_store_complex(QL_SINGLE, to, k, value, false);
        }
    }
}
QL_KERNEL(pack_links, ql_pack_arguments, 0);

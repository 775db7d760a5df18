/* Carrying vectors along links, for any number of spins and colours. */
#include "plugins/covariant/arguments.h"

#include <quarkline/kernel/links.h>

/* What is constant in the common cases, so that they get unrolled code of their own. */
typedef struct {
    ql_precision precision;
    int colours;
} vector_format;

/* Up to three colours of one spin, from `row` on. */
typedef struct {
    int spin_start, row;
} vector_part;

QL_INLINE vector_format format_of(ql_precision precision, int colours)
{
    const vector_format format = {precision, colours};
    return format;
}

QL_INLINE char *locate_site(const covariant_arguments *a, vector_format format, const void *vector,
                            ql_site site)
{
    return ql_locate_vector(format.precision, vector, QL_TRIPLES(a->spins * format.colours), site);
}

QL_INLINE char *locate_link(const ql_matrices *links, int colours, ql_place at)
{
    return ql_locate(QL_DOUBLE, links->on[at.parity], colours * colours, at.site);
}

/* A bit for each lane that is to change. */
QL_INLINE unsigned active_lanes(const covariant_arguments *a, ql_site site)
{
    if (a->everywhere)
        return (1U << QL_WIDTH) - 1;
    unsigned lanes = 0;
    QL_UNROLLED (lane, QL_WIDTH) {
        const uint32_t index = a->lattice.lexicographic[a->parity][site + lane];
        lanes |= (unsigned)(index - a->slice_start < a->slice_sites) << lane;
    }
    return lanes;
}

QL_INLINE ql_complex permuted(ql_complex z, unsigned mask)
{
    return QL_RARELY(mask) ? ql_permute_complex(z, mask) : z;
}

QL_INLINE void permute_triple(ql_triple *v, unsigned mask)
{
    if (QL_RARELY(mask)) {
        QL_UNROLLED (i, 3)
            v->c[i] = ql_permute_complex(v->c[i], mask);
    }
}

QL_INLINE ql_place far_end(const covariant_arguments *a, ql_site site, int mu, bool backward)
{
    const int leg = backward ? QL_BACKWARD + mu : mu;
    const ql_place next = ql_step(&a->steps, ql_place_at(site, a->parity), leg);
    return a->doubled >> mu & 1 ? ql_step(&a->steps, next, leg) : next;
}

QL_INLINE void prefetch_link(const covariant_arguments *a, int colours, ql_work work, int mu,
                             bool backward)
{
    ql_place soon =
        backward ? far_end(a, work.ahead, mu, true) : ql_place_at(work.ahead, a->parity);
    soon.site -= soon.site % QL_LANES;
    ql_prefetch(work, locate_link(&a->links[mu], colours, soon), 9 * sizeof(ql_number));
}

/* Part of the vector at the leg's far end, carried here. A backward link lies in the far end's
 * lanes, so there the product is permuted instead of the vector. */
QL_INLINE ql_triple carried(const covariant_arguments *a, vector_format format, ql_work work,
                            vector_part part, int mu, bool backward)
{
    const int colours = format.colours;
    const bool doubled = a->doubled >> mu & 1;
    /* A backward product of two links was some site's forward one a moment ago. */
    if (colours == 3 && work.leads && part.spin_start == 0 && !(doubled && backward))
        prefetch_link(a, colours, work, mu, backward);
    const ql_place far = far_end(a, work.site, mu, backward);
    const ql_neighbours *across = &a->across;
    const ql_vectors *from = far.site < across->first_ghost ? &across->vectors : &across->ghosts;
    const char *vector = doubled ? locate_site(a, format, a->own.of[work.member], far.site)
                                 : ql_locate_vector(format.precision, from->of[work.member],
                                                    across->triples, far.site);
    if (a->reads_relay && !doubled)
        part.spin_start += a->relay_start[backward ? QL_BACKWARD + mu : mu];
    const char *link =
        locate_link(&a->links[mu], colours, backward ? far : ql_place_at(work.site, a->parity));
    ql_triple product = {{ql_zero(), ql_zero(), ql_zero()}};
    for (int first = 0; first < colours; first += 3) {
        ql_triple v;
        QL_UNROLLED (k, 3)
            v.c[k] = ql_load_complex(format.precision, vector,
                                     part.spin_start + ql_least(first + k, colours - 1));
        permute_triple(&v, backward ? 0 : far.mask);
        QL_UNROLLED (step, 6)
            QL_UNROLLED (i, 3) {
                const int row = ql_least(part.row + i, colours - 1), j = first + step / 2;
                const int entry = backward ? j * colours + row : row * colours + j;
                if (j < colours)
                    ql_product_step(&product.c[i], first == 0 ? QL_STORE : QL_ADD, step,
                                    ql_load_complex(QL_DOUBLE, link, entry), backward,
                                    v.c[step / 2]);
            }
    }
    permute_triple(&product, backward ? far.mask : 0);
    return product;
}

/* Lanes outside `lanes` get their own value. */
QL_INLINE void store_sum(const covariant_arguments *a, vector_format format, ql_work work,
                         vector_part part, unsigned lanes, ql_triple sum)
{
    const char *own = locate_site(a, format, a->own.of[work.member], work.site);
    char *out = locate_site(a, format, a->out.of[work.member], work.site);
    QL_UNROLLED (i, 3) {
        const int number = part.spin_start + part.row + i;
        if (part.row + i >= format.colours)
            continue;
        ql_complex z = sum.c[i];
        if (a->own_weight != 0)
            z = ql_add_scaled(z, ql_splat(a->own_weight),
                              ql_load_complex(format.precision, own, number));
        if (!a->everywhere) {
            const ql_complex kept = ql_load_complex(format.precision, own, number);
            z = ql_make(ql_select(ql_lanes_in(lanes), z.re, kept.re),
                        ql_select(ql_lanes_in(lanes), z.im, kept.im));
        }
        ql_store_complex(format.precision, out, number, z, false);
    }
}

QL_INLINE void store_relayed(const covariant_arguments *a, vector_format format, ql_work work,
                             vector_part part, int leg, ql_triple v)
{
    char *out =
        ql_locate_vector(format.precision, a->out.of[work.member], a->relay_triples, work.site);
    QL_UNROLLED (i, 3)
        if (part.row + i < format.colours)
            ql_store_complex(format.precision, out,
                             a->relay_start[leg] + part.spin_start + part.row + i, v.c[i], false);
}

QL_INLINE void carry_part(const covariant_arguments *a, vector_format format, ql_work work,
                          vector_part part, unsigned lanes)
{
    ql_triple sum = {{ql_zero(), ql_zero(), ql_zero()}};
    for (int mu = 0; mu < 4; mu++)
        QL_UNROLLED (backward, 2) {
            const int leg = backward * QL_BACKWARD + mu;
            if (a->weights[leg] == 0)
                continue;
            const ql_triple v = carried(a, format, work, part, mu, backward);
            if (a->writes_relay)
                store_relayed(a, format, work, part, leg, v);
            QL_UNROLLED (i, 3)
                sum.c[i] = ql_add_scaled(sum.c[i], ql_splat(a->weights[leg]), v.c[i]);
        }
    if (!a->writes_relay)
        store_sum(a, format, work, part, lanes, sum);
}

QL_INLINE void carry_site(const covariant_arguments *a, vector_format format, ql_work work,
                          unsigned lanes)
{
    for (int spin = 0; spin < a->spins; spin++)
        for (int row = 0; row < format.colours; row += 3) {
            const vector_part part = {spin * format.colours, row};
            carry_part(a, format, work, part, lanes);
        }
}

/* out = own_weight own + the weighted legs, or a relay of the legs whose weight is not 0. out may
 * be own if no direction is doubled. */
QL_INLINE void covariant_carry(const covariant_arguments *a, ql_work work, ql_sums *sums)
{
    (void)sums;
    const unsigned lanes = active_lanes(a, work.site);
    if (!lanes)
        return;
    if (a->colours != 3)
        carry_site(a, format_of(a->precision, a->colours), work, lanes);
    else if (a->precision == QL_DOUBLE)
        carry_site(a, format_of(QL_DOUBLE, 3), work, lanes);
    else
        carry_site(a, format_of(QL_SINGLE, 3), work, lanes);
}
QL_KERNEL(covariant_carry, covariant_arguments, 0);

/* out = sign own_weight own */
QL_INLINE void covariant_sign(const covariant_arguments *a, ql_work work, ql_sums *sums)
{
    (void)sums;
    ql_real factor = ql_splat(a->own_weight);
    for (int lane = 0; a->sign_mask && lane < QL_WIDTH; lane++) {
        /* Extents are even, so a quotient has the parity of its coordinate. */
        const double index = a->lattice.lexicographic[a->parity][work.site + lane] + 0.5;
        uint32_t exponent = a->origin_exponent;
        QL_UNROLLED (mu, 4)
            exponent += (uint32_t)(index * a->per_stride[mu]);
        QL_LANE(factor, lane) = a->own_weight * (1 - 2 * (int)(exponent % 2));
    }
    const vector_format format = format_of(a->precision, a->colours);
    const char *own = locate_site(a, format, a->own.of[work.member], work.site);
    char *out = locate_site(a, format, a->out.of[work.member], work.site);
    for (int number = 0; number < a->spins * a->colours; number++)
        ql_store_complex(a->precision, out, number,
                         ql_scale(factor, ql_load_complex(a->precision, own, number)), false);
}
QL_KERNEL(covariant_sign, covariant_arguments, 0);

QL_INLINE void multiply_links(const covariant_arguments *a, ql_place here, int mu, int colours)
{
    const ql_place next = ql_step(&a->steps, here, mu);
    const char *first = locate_link(&a->links[mu], colours, here);
    const char *second = locate_link(&a->links[mu], colours, next);
    char *product = locate_link(&a->products[mu], colours, here);
    for (int i = 0; i < colours; i++)
        for (int j = 0; j < colours; j++) {
            ql_complex sum = ql_zero();
            for (int k = 0; k < colours; k++)
                sum = ql_add_mul(
                    sum, ql_load_complex(QL_DOUBLE, first, i * colours + k),
                    permuted(ql_load_complex(QL_DOUBLE, second, k * colours + j), next.mask));
            ql_store_complex(QL_DOUBLE, product, i * colours + j, sum, false);
        }
}

/* Fills in `products` for the doubled directions. */
QL_INLINE void covariant_double_links(const covariant_arguments *a, ql_work work, ql_sums *sums)
{
    (void)sums;
    const ql_place here = ql_place_at(work.site, a->parity);
    const unsigned directions = active_lanes(a, work.site) ? a->doubled : 0;
    for (int mu = 0; mu < 3; mu++) {
        if (!(directions >> mu & 1))
            continue;
        if (a->colours == 3)
            multiply_links(a, here, mu, 3);
        else
            multiply_links(a, here, mu, a->colours);
    }
}
QL_KERNEL(covariant_double_links, covariant_arguments, 0);

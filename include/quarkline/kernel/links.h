/* Moving about the lattice, and links in memory. */
#ifndef QUARKLINE_KERNEL_LINKS_H
#define QUARKLINE_KERNEL_LINKS_H

#include <quarkline/kernel/vectors.h>

/* QL_WIDTH sites, reached from the sites being worked on: lane l belongs with lane l ^ mask. */
typedef struct {
    ql_site site;
    unsigned mask;
    int parity;
} ql_place;

QL_INLINE ql_place ql_place_at(ql_site site, int parity)
{
    const ql_place place = {site, 0, parity};
    return place;
}

/* Steps have odd length, so they change parity. */
QL_INLINE ql_place ql_step(const ql_steps *steps, ql_place from, int leg)
{
    const unsigned lane = QL_WIDTH == QL_LANES ? 0 : from.site % QL_LANES;
    const size_t cell = from.site / QL_LANES;
    const ql_site to = steps->from[from.parity][cell * QL_LEGS + leg] ^ lane;
    const ql_place place = {to - to % QL_WIDTH, from.mask ^ (to % QL_WIDTH), 1 - from.parity};
    return place;
}

QL_INLINE void ql_site_coordinates(const ql_coordinates *lattice, int parity, ql_site site,
                                   uint32_t x[4])
{
    uint32_t rest = lattice->lexicographic[parity][site];
    QL_UNROLLED (mu, 4) {
        x[mu] = rest % (uint32_t)lattice->extents[mu];
        rest /= (uint32_t)lattice->extents[mu];
    }
}

/* ---- Whole matrices, as gauge fields hold them ---- */

QL_INLINE void ql_load_matrix(ql_matrix *out, const ql_matrices *field, ql_place at)
{
    QL_UNROLLED (i, QL_COLOURS)
        QL_UNROLLED (j, QL_COLOURS)
            out->e[i][j] = ql_load_complex(QL_DOUBLE, field->on[at.parity], QL_COLOURS * QL_COLOURS,
                                           at.site, i * QL_COLOURS + j);
    if (QL_RARELY(at.mask)) {
        QL_UNROLLED (i, QL_COLOURS)
            QL_UNROLLED (j, QL_COLOURS)
                out->e[i][j] = ql_permute_complex(out->e[i][j], at.mask);
    }
}

/* `at` is the place being worked on. */
QL_INLINE void ql_store_matrix(const ql_matrices *field, ql_place at, const ql_matrix *a)
{
    QL_UNROLLED (i, QL_COLOURS)
        QL_UNROLLED (j, QL_COLOURS)
            ql_store_complex(QL_DOUBLE, field->on[at.parity], QL_COLOURS * QL_COLOURS, at.site,
                             i * QL_COLOURS + j, a->e[i][j], false);
}

/* Multiplies a product that ends with the link at n by the next `count` links along mu. */
QL_INLINE void ql_extend_line(ql_matrix *product, const ql_steps *steps, const ql_matrices *links,
                              ql_place n, int mu, int count)
{
    for (int i = 0; i < count; i++) {
        ql_matrix link, shorter = *product;
        n = ql_step(steps, n, mu);
        ql_load_matrix(&link, links, n);
        ql_matrix_product(product, &shorter, false, &link, false);
    }
}

/* The path from n to n + mu that steps along nu, crosses by `middle` and steps back. */
QL_INLINE void ql_staple(ql_matrix *out, const ql_steps *steps, const ql_matrices links[4],
                         const ql_matrices *middle, ql_place n, int mu, int nu, bool backward)
{
    const ql_place aside = ql_step(steps, n, backward ? QL_BACKWARD + nu : nu);
    const ql_place start = backward ? aside : n;
    ql_matrix first, second, last, two;
    ql_load_matrix(&first, &links[nu], start);
    ql_load_matrix(&second, middle, aside);
    ql_matrix_product(&two, &first, backward, &second, false);
    ql_load_matrix(&last, &links[nu], ql_step(steps, start, mu));
    ql_matrix_product(out, &two, false, &last, !backward);
}

/* acc += factor (the two staples of direction nu), with a middle for each. */
QL_INLINE void ql_add_staples(ql_matrix *acc, double factor, const ql_steps *steps,
                              const ql_matrices links[4], const ql_matrices *forward_middle,
                              const ql_matrices *backward_middle, ql_place n, int mu, int nu)
{
    ql_matrix staple;
    ql_staple(&staple, steps, links, forward_middle, n, mu, nu, false);
    ql_matrix_add_scaled(acc, factor, &staple);
    ql_staple(&staple, steps, links, backward_middle, n, mu, nu, true);
    ql_matrix_add_scaled(acc, factor, &staple);
}

/* ---- Links as hops read them ---- */

typedef struct {
    ql_precision precision;
    bool compressed;
} ql_link_format;

QL_INLINE ql_link_format ql_format(ql_precision precision, bool compressed)
{
    const ql_link_format format = {precision, compressed};
    return format;
}

QL_INLINE int ql_link_numbers(ql_link_format format)
{
    return (format.compressed ? 2 : QL_COLOURS) * QL_COLOURS;
}

QL_INLINE int ql_link_bytes(ql_link_format format)
{
    return ql_link_numbers(format) * (16 >> format.precision);
}

/* What ql_load_link's result must be multiplied by. Hops do that once, after summing. */
QL_INLINE double ql_link_unit(const ql_link_view *links, ql_link_format format)
{
    return format.precision == QL_HALF ? links->largest * (1 / QL_WORD_RANGE) : 1;
}

QL_INLINE void ql_rebuild_third_row(ql_matrix *u, const ql_link_view *links, ql_link_format format,
                                    int parity, ql_site site, int mu)
{
    QL_UNROLLED (j, 3) {
        u->e[2][j] = ql_conj_cofactor(u, 2, j);
        if (format.precision == QL_HALF)
            u->e[2][j] = ql_scale(ql_splat(ql_link_unit(links, format)), u->e[2][j]);
    }
    const unsigned wraps = links->wraps[parity][(size_t)(site / QL_LANES) * 4 + mu];
    if (QL_RARELY(wraps)) {
        ql_complex determinant = ql_make(ql_splat(1), ql_splat(0));
        for (int lane = 0; lane < QL_WIDTH; lane++) {
            if (wraps >> (site % QL_LANES + lane) & 1) {
                QL_LANE(determinant.re, lane) = (ql_scalar)links->wrap_determinant[mu].re;
                QL_LANE(determinant.im, lane) = (ql_scalar)links->wrap_determinant[mu].im;
            }
        }
        QL_UNROLLED (j, 3)
            u->e[2][j] = ql_mul(determinant, u->e[2][j]);
    }
}

/* The lanes are those of `site`: no permutation is applied. */
QL_INLINE void ql_load_link(ql_matrix *u, const ql_link_view *links, ql_link_format format,
                            int parity, ql_site site, int mu)
{
    const void *field = links->along[mu].on[parity];
    const int count = ql_link_numbers(format);
    QL_UNROLLED (k, count)
        u->e[k / QL_COLOURS][k % QL_COLOURS] =
            format.precision == QL_HALF ? ql_unpack(ql_load_word(field, count, site, k))
                                        : ql_load_complex(format.precision, field, count, site, k);
    if (format.compressed)
        ql_rebuild_third_row(u, links, format, parity, site, mu);
}

#endif

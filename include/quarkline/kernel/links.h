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

/* In the whole lattice. */
QL_INLINE void ql_site_coordinates(const ql_coordinates *lattice, int parity, ql_site site,
                                   uint32_t x[4])
{
    uint32_t rest = lattice->lexicographic[parity][site];
    QL_UNROLLED (mu, 4) {
        x[mu] = (uint32_t)lattice->block_origin[mu] + rest % (uint32_t)lattice->block_extents[mu];
        rest /= (uint32_t)lattice->block_extents[mu];
    }
}

QL_INLINE uint64_t ql_global_index(const ql_coordinates *lattice, int parity, ql_site site)
{
    uint32_t x[4];
    uint64_t index = 0;
    ql_site_coordinates(lattice, parity, site, x);
    QL_UNROLLED (mu, 4)
        index = index * (uint32_t)lattice->extents[3 - mu] + x[3 - mu];
    return index;
}

/* ---- Whole matrices, as gauge fields hold them ---- */

QL_INLINE char *ql_locate_matrix(const ql_matrices *field, ql_place at)
{
    return ql_locate(QL_DOUBLE, field->on[at.parity], QL_COLOURS * QL_COLOURS, at.site);
}

QL_INLINE void ql_load_matrix(ql_matrix *out, const ql_matrices *field, ql_place at)
{
    const char *data = ql_locate_matrix(field, at);
    QL_UNROLLED (i, QL_COLOURS)
        QL_UNROLLED (j, QL_COLOURS)
            out->e[i][j] = ql_load_complex(QL_DOUBLE, data, i * QL_COLOURS + j);
    if (QL_RARELY(at.mask)) {
        QL_UNROLLED (i, QL_COLOURS)
            QL_UNROLLED (j, QL_COLOURS)
                out->e[i][j] = ql_permute_complex(out->e[i][j], at.mask);
    }
}

/* `at` is the place being worked on. */
QL_INLINE void ql_store_matrix(const ql_matrices *field, ql_place at, const ql_matrix *a)
{
    char *data = ql_locate_matrix(field, at);
    QL_UNROLLED (i, QL_COLOURS)
        QL_UNROLLED (j, QL_COLOURS)
            ql_store_complex(QL_DOUBLE, data, i * QL_COLOURS + j, a->e[i][j], false);
}

/* A whole matrix does not fit in a CPU's registers, so products read their factors from memory, a
 * column at a time. A factor that needs permuting is first copied to a room like this. */
typedef struct {
    ql_real space[QL_WIDTH > 1 ? 2 * QL_COLOURS *QL_COLOURS : 1];
} ql_matrix_room;

QL_INLINE const char *ql_view_matrix(const ql_matrices *field, ql_place at, ql_matrix_room *room)
{
    const char *data = ql_locate_matrix(field, at);
    const bool permuted = QL_WIDTH > 1 && QL_RARELY(at.mask);
    for (int k = 0; permuted && k < QL_COLOURS * QL_COLOURS; k++)
        ql_store_complex(QL_DOUBLE, (char *)room, k,
                         ql_permute_complex(ql_load_complex(QL_DOUBLE, data, k), at.mask), false);
    return permuted ? (const char *)room : data;
}

/* Entry (i, j) of a viewed matrix or of its transpose. */
QL_INLINE ql_complex ql_viewed_entry(const char *view, bool transposed, int i, int j)
{
    return ql_load_complex(QL_DOUBLE, view, transposed ? j * QL_COLOURS + i : i * QL_COLOURS + j);
}

QL_INLINE ql_colour_vector ql_view_times(const char *view, bool adjoint, ql_colour_vector v)
{
    ql_colour_vector product;
    view = ql_opaque(view);
    QL_UNROLLED (step, 2 * QL_COLOURS)
        QL_UNROLLED (i, QL_COLOURS)
            ql_product_step(&product.c[i], QL_STORE, step,
                            ql_viewed_entry(view, adjoint, i, step / 2), adjoint, v.c[step / 2]);
    return product;
}

/* acc += factor (the path from n to n + mu that steps along nu, crosses by `middle` and steps
 * back). */
QL_INLINE void ql_add_staple(ql_matrix *acc, double factor, const ql_steps *steps,
                             const ql_matrices links[4], const ql_matrices *middle, ql_place n,
                             int mu, int nu, bool backward)
{
    const ql_place aside = ql_step(steps, n, backward ? QL_BACKWARD + nu : nu);
    const ql_place start = backward ? aside : n;
    ql_matrix_room rooms[3];
    const char *first = ql_view_matrix(&links[nu], start, &rooms[0]);
    const char *second = ql_view_matrix(middle, aside, &rooms[1]);
    const char *last = ql_view_matrix(&links[nu], ql_step(steps, start, mu), &rooms[2]);
    QL_UNROLL_ON_GPU
    for (int j = 0; j < QL_COLOURS; j++) {
        ql_colour_vector column;
        QL_UNROLLED (i, QL_COLOURS) {
            const ql_complex entry = ql_viewed_entry(last, !backward, i, j);
            column.c[i] = backward ? entry : ql_conj(entry);
        }
        column = ql_view_times(first, backward, ql_view_times(second, false, column));
        QL_UNROLLED (i, QL_COLOURS)
            acc->e[i][j] = ql_add_scaled(acc->e[i][j], ql_splat(factor), column.c[i]);
    }
}

/* The two staples of direction nu, with a middle for each. */
QL_INLINE void ql_add_staples(ql_matrix *acc, double factor, const ql_steps *steps,
                              const ql_matrices links[4], const ql_matrices *forward_middle,
                              const ql_matrices *backward_middle, ql_place n, int mu, int nu)
{
    ql_add_staple(acc, factor, steps, links, forward_middle, n, mu, nu, false);
    ql_add_staple(acc, factor, steps, links, backward_middle, n, mu, nu, true);
}

/* ---- Links as hops read them ---- */

typedef struct {
    ql_precision precision;
    int form, colours;
} ql_link_format;

QL_INLINE ql_link_format ql_format(ql_precision precision, int form, int colours)
{
    const ql_link_format format = {precision, form, colours};
    return format;
}

QL_INLINE bool ql_has_own_legs(ql_link_format format)
{
    return format.precision != QL_DOUBLE || format.form != QL_WHOLE_LINKS;
}

QL_INLINE int ql_link_numbers(ql_link_format format)
{
    return (format.form == QL_TWO_ROWS ? 2 : format.colours) * format.colours;
}

QL_INLINE int ql_link_bytes(ql_link_format format)
{
    return ql_link_numbers(format) * (16 >> format.precision);
}

/* What a link's entries must be multiplied by. Hops do that once, after summing. */
QL_INLINE double ql_link_unit(const ql_link_view *links, ql_link_format format)
{
    return format.precision == QL_HALF ? links->largest * (1 / QL_WORD_RANGE) : 1;
}

/* For a format that has its own legs. */
QL_INLINE char *ql_locate_leg(const ql_link_view *links, ql_link_format format, int parity,
                              ql_site site, int mu, bool backward)
{
    const int numbers = ql_link_numbers(format);
    const ql_matrices *legs = &links->legs[backward && format.form != QL_REAL_LINKS];
    return ql_skip(format.precision,
                   ql_locate(format.precision, legs->on[parity], 4 * numbers, site), mu * numbers);
}

/* A number of a matrix, without the scale that 16-bit ones have. */
QL_INLINE ql_complex ql_load_entry(ql_precision precision, const char *at, int index)
{
    if (precision != QL_HALF)
        return ql_load_complex(precision, at, index);
#if QL_VECTOR_BITS > 128
    return ql_make(ql_from_word(ql_load_word(at, index)), ql_from_word(ql_load_shifted(at, index)));
#else
    return ql_unpack(ql_load_word(at, index));
#endif
}

QL_INLINE void ql_store_entry(ql_precision precision, char *at, int index, ql_complex value,
                              ql_real to_word)
{
    if (precision == QL_HALF)
        ql_store_word(at, index, ql_pack(value, to_word), false);
    else
        ql_store_complex(precision, at, index, value, false);
}

/* An entry of a matrix of any size, or of its adjoint, in the lanes being worked on. */
QL_INLINE ql_complex ql_matrix_entry(const char *matrix, int colours, unsigned mask, bool adjoint,
                                     int row, int column)
{
    ql_complex entry = ql_load_complex(QL_DOUBLE, matrix,
                                       adjoint ? column * colours + row : row * colours + column);
    if (QL_RARELY(mask))
        entry = ql_permute_complex(entry, mask);
    return adjoint ? ql_conj(entry) : entry;
}

#endif

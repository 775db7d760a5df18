/* From the restricted columns of M to a coarse operator, and between groups and the coarse lattice.
 */
#include "core/multigrid/kernels/product.h"

QL_INLINE char *locate_column(const ql_galerkin_arguments *a, ql_work work, int which, int column)
{
    return locate_numbers(a->matrices, (QL_COARSE_MATRICES + 1) * a->n * a->n, work.site,
                          (which * a->n + column) * a->n);
}

/* to[i] -= factor from[i] */
QL_INLINE void subtract_rows(char *to, ql_complex factor, const char *from, int first, int end)
{
    for (int i = first; i < end; i++)
        ql_store_complex(QL_SINGLE, to, i,
                         ql_sub_mul(ql_load_complex(QL_SINGLE, to, i), factor,
                                    ql_load_complex(QL_SINGLE, from, i)),
                         false);
}

/* Solves with the first `columns` of L, which has a unit diagonal. */
QL_INLINE void substitute_forward(const ql_galerkin_arguments *a, ql_work work, char *x,
                                  int columns)
{
    for (int k = 0; k < columns; k++)
        subtract_rows(x, ql_load_complex(QL_SINGLE, x, k),
                      locate_column(a, work, QL_COARSE_MATRICES, k), k + 1, a->n);
}

/* The last matrix holds all of M, from which the legs that leave are taken to give the site's own
 * X. That becomes L U, with the inverse of U's diagonal. X is close to positive, and needs no
 * pivots. */
QL_INLINE void galerkin_factorise(const ql_galerkin_arguments *a, ql_work work, ql_sums *sums)
{
    (void)sums;
    for (int j = 0; j < a->n; j++) {
        char *x = locate_column(a, work, QL_COARSE_MATRICES, j);
        for (int leg = 0; leg < QL_LEGS; leg++)
            subtract_rows(x, ql_make(ql_splat(1), ql_splat(0)), locate_column(a, work, leg, j), 0,
                          a->n);
        substitute_forward(a, work, x, j);
        const ql_complex pivot = ql_load_complex(QL_SINGLE, x, j);
        const ql_complex inverse =
            ql_scale(ql_splat(1) / ql_add_norm2(ql_splat(0), pivot), ql_conj(pivot));
        for (int i = j; i < a->n; i++)
            ql_store_complex(QL_SINGLE, x, i,
                             i == j ? inverse : ql_mul(inverse, ql_load_complex(QL_SINGLE, x, i)),
                             false);
    }
}
QL_KERNEL(galerkin_factorise, ql_galerkin_arguments, 0);

/* Each leg Y becomes X^-1 Y, and the site's own matrix X^-1. Its parts are the columns of them all.
 */
QL_INLINE void galerkin_divide(const ql_galerkin_arguments *a, ql_work work, ql_sums *sums)
{
    (void)sums;
    QL_FOR_PARTS (part, QL_COARSE_MATRICES * a->n, work) {
        char *x = locate_column(a, work, 0, part);
        for (int i = 0; i < a->n && part / a->n == QL_OWN_MATRIX; i++)
            ql_store_complex(QL_SINGLE, x, i, ql_make(ql_splat(i == part % a->n), ql_splat(0)),
                             false);
        substitute_forward(a, work, x, a->n);
        for (int k = a->n - 1; k >= 0; k--) {
            const char *u = locate_column(a, work, QL_COARSE_MATRICES, k);
            const ql_complex value =
                ql_mul(ql_load_complex(QL_SINGLE, u, k), ql_load_complex(QL_SINGLE, x, k));
            ql_store_complex(QL_SINGLE, x, k, value, false);
            subtract_rows(x, value, u, 0, k);
        }
    }
}
QL_KERNEL(galerkin_divide, ql_galerkin_arguments, 0);

/* Maxima: of any part of a leg, and of the site's own matrix; and 1 if any is not finite. */
QL_INLINE void galerkin_survey(const ql_galerkin_arguments *a, ql_work work, ql_sums *sums)
{
    ql_real zero = ql_splat(0);
    QL_UNROLLED (own, 2) {
        const char *entries = locate_column(a, work, own ? QL_OWN_MATRIX : 0, 0);
        for (int k = 0; k < (own ? 1 : QL_LEGS) * a->n * a->n; k++) {
            const ql_complex entry = ql_load_complex(QL_SINGLE, entries, k);
            sums->value[own] = ql_max_part(sums->value[own], entry);
            zero += ql_splat(0) * (entry.re + entry.im);
        }
    }
    sums->value[2] = ql_select(zero == ql_splat(0), ql_splat(0), ql_splat(1));
}
QL_MAX_KERNEL(galerkin_survey, ql_galerkin_arguments, 3);

typedef struct {
    const char *at[QL_WIDTH];
    unsigned lane[QL_WIDTH];
} scattered_sites;

QL_INLINE scattered_sites find_sources(const ql_regroup_arguments *a, ql_work work, int numbers)
{
    scattered_sites from;
    QL_UNROLLED (lane, QL_WIDTH) {
        const uint32_t source = a->sources[work.site + lane], site = source / 2;
        from.lane[lane] = site % QL_WIDTH;
        from.at[lane] = ql_locate(QL_SINGLE, a->in[source % 2].of[work.member], numbers,
                                  site - site % QL_WIDTH);
    }
    return from;
}

QL_INLINE ql_complex collect(const scattered_sites *from, int index)
{
    ql_complex value = ql_zero();
    QL_UNROLLED (lane, QL_WIDTH) {
        QL_LANE(value.re, lane) = ql_load_lane(from->at[lane], from->lane[lane], 2 * index);
        QL_LANE(value.im, lane) = ql_load_lane(from->at[lane], from->lane[lane], 2 * index + 1);
    }
    return value;
}

QL_INLINE void regroup_vectors(const ql_regroup_arguments *a, ql_work work, ql_sums *sums)
{
    (void)sums;
    const int room = 3 * QL_TRIPLES(a->numbers);
    const scattered_sites from = find_sources(a, work, room);
    char *to = ql_locate(QL_SINGLE, a->out.of[work.member], room, work.site);
    for (int k = 0; k < a->numbers; k++)
        ql_store_complex(QL_SINGLE, to, k, collect(&from, k), false);
    clear_padding(to, a->numbers);
}
QL_KERNEL(regroup_vectors, ql_regroup_arguments, 0);

/* From groups, with `numbers` rows, to the form that coarse hops read. Its parts are the matrices.
 */
QL_INLINE void regroup_matrices(const ql_regroup_arguments *a, ql_work work, ql_sums *sums)
{
    (void)sums;
    const int n = a->numbers;
    const scattered_sites from = find_sources(a, work, (QL_COARSE_MATRICES + 1) * n * n);
    char *to = ql_locate(QL_HALF, a->out.of[0], QL_COARSE_MATRICES * n * n, work.site);
    QL_FOR_PARTS (which, QL_COARSE_MATRICES, work)
        for (int column = 0; column < n; column++)
            for (int row = 0; row < n; row++)
                ql_store_entry(QL_HALF, to, (which * n + row) * n + column,
                               collect(&from, (which * n + column) * n + row),
                               ql_splat(a->to_word[which == QL_OWN_MATRIX]));
}
QL_KERNEL(regroup_matrices, ql_regroup_arguments, 0);

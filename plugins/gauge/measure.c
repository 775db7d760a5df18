/* Measurements for any number of colours. No matrix is held whole, so its size is an argument. */
#include "plugins/gauge/arguments.h"

#include <quarkline/kernel/matrices.h>

typedef struct {
    char *data;
    unsigned mask;
    int colours;
} any_matrix;

QL_INLINE any_matrix matrix_at(const gauge_arguments *a, const ql_matrices *field, ql_place at)
{
    const any_matrix m = {
        ql_locate(QL_DOUBLE, field->on[at.parity], a->colours * a->colours, at.site), at.mask,
        a->colours};
    return m;
}

QL_INLINE ql_complex entry_of(any_matrix m, int i, int j)
{
    const ql_complex entry = ql_load_complex(QL_DOUBLE, m.data, i * m.colours + j);
    return QL_RARELY(m.mask) ? ql_permute_complex(entry, m.mask) : entry;
}

/* first(n) second(n + mu) */
typedef struct {
    any_matrix first, second;
} two_links;

QL_INLINE two_links two_links_from(const gauge_arguments *a, ql_place n, int mu,
                                   const ql_matrices *second)
{
    const two_links path = {matrix_at(a, &a->links[mu], n),
                            matrix_at(a, second, ql_step(&a->steps, n, mu))};
    return path;
}

QL_INLINE ql_complex product_entry(two_links path, int i, int j)
{
    ql_complex sum = ql_zero();
    for (int k = 0; k < path.first.colours; k++)
        sum = ql_add(sum, ql_mul(entry_of(path.first, i, k), entry_of(path.second, k, j)));
    return sum;
}

/* Re tr of one plaquette, whose three colours allow unrolled products. */
QL_INLINE ql_real small_plaquette(const gauge_arguments *a, ql_place n, int mu, int nu)
{
    ql_matrix halves[2];
    QL_LOOPED (i, 2) {
        const int first = i ? nu : mu, second = i ? mu : nu;
        const ql_factor leading = ql_factor_at(&a->links[first], n, false);
        ql_put_product(&halves[i], false, 1, &leading, 1, 1,
                       ql_factor_at(&a->links[second], ql_step(&a->steps, n, first), false));
    }
    return ql_matrix_dot(&halves[0], &halves[1]);
}

/* Sums: Re tr of the spatial plaquettes, and of the temporal ones. */
QL_INLINE void plaquette(const gauge_arguments *a, ql_work work, ql_sums *sums)
{
    const ql_place n = ql_place_at(work.site, work.member);
    for (int mu = 1; mu < 4; mu++) {
        ql_real trace = ql_splat(0);
        for (int nu = 0; nu < mu; nu++) {
            if (a->colours == QL_COLOURS) {
                trace += small_plaquette(a, n, mu, nu);
                continue;
            }
            const two_links lower = two_links_from(a, n, mu, &a->links[nu]);
            const two_links upper = two_links_from(a, n, nu, &a->links[mu]);
            for (int i = 0; i < a->colours; i++)
                for (int j = 0; j < a->colours; j++)
                    trace +=
                        ql_mul(product_entry(lower, i, j), ql_conj(product_entry(upper, i, j))).re;
        }
        if (mu < 3)
            sums->value[0] += trace;
        else
            sums->value[1] = trace;
    }
}
QL_KERNEL(plaquette, gauge_arguments, 2);

/* Sums: the trace (re, im) of the longer lines. */
QL_INLINE void lengthen_lines(const gauge_arguments *a, ql_work work, ql_sums *sums)
{
    const ql_place n = ql_place_at(work.site, work.member);
    const two_links line = two_links_from(a, n, a->mu, &a->line);
    char *longer = matrix_at(a, &a->longer_line, n).data;
    for (int i = 0; i < a->colours; i++)
        for (int j = 0; j < a->colours; j++) {
            const ql_complex entry = product_entry(line, i, j);
            ql_store_complex(QL_DOUBLE, longer, i * a->colours + j, entry, false);
            if (i == j) {
                sums->value[0] += entry.re;
                sums->value[1] += entry.im;
            }
        }
}
QL_KERNEL(lengthen_lines, gauge_arguments, 2);

QL_INLINE void link_norm2(const gauge_arguments *a, ql_work work, ql_sums *sums)
{
    for (int mu = 0; mu < 4; mu++) {
        const char *link = matrix_at(a, &a->links[mu], ql_place_at(work.site, work.member)).data;
        ql_real norm2 = ql_splat(0);
        for (int k = 0; k < a->colours * a->colours; k++)
            norm2 = ql_add_norm2(norm2, ql_load_complex(QL_DOUBLE, link, k));
        sums->value[0] += norm2;
    }
}
QL_KERNEL(link_norm2, gauge_arguments, 1);

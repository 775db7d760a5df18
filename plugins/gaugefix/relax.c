/* Over-relaxation towards the largest trace. Sweeps change only the transformation: they write one
 * matrix a site in place of eight, and the links are rounded once. */
#include "plugins/gauge/su2.h"
#include "plugins/gaugefix/arguments.h"

#include <quarkline/kernel/links.h>

QL_INLINE void gaugefix_start(const gaugefix_arguments *a, ql_work work, ql_sums *sums)
{
    (void)sums;
    ql_matrix unit;
    ql_matrix_set_diagonal(&unit, 1);
    ql_store_matrix(&a->rotation, ql_place_at(work.site, work.member), &unit);
}
QL_KERNEL(gaugefix_start, gaugefix_arguments, 0);

QL_INLINE void prefetch_matrix(ql_work work, const ql_matrices *field, ql_place at)
{
    at.site -= at.site % QL_LANES;
    ql_prefetch(work, ql_locate_matrix(field, at), 9 * sizeof(ql_number));
}

/* sum += (the link from n along the leg) (g at its far end)^+. A backward link lies in the far
 * end's lanes, so there the product is permuted instead of g. */
QL_INLINE void add_leg(ql_matrix *sum, const gaugefix_arguments *a, ql_work work, int mu,
                       bool backward)
{
    const int leg = backward ? QL_BACKWARD + mu : mu;
    const ql_place n = ql_place_at(work.site, work.member), far = ql_step(&a->steps, n, leg);
    const ql_place soon = ql_place_at(work.ahead, work.member);
    prefetch_matrix(work, &a->links[mu], backward ? ql_step(&a->steps, soon, leg) : soon);
    prefetch_matrix(work, &a->rotation, ql_step(&a->steps, soon, leg));
    const char *link = ql_locate_matrix(&a->links[mu], backward ? far : n);
    const char *rotation = ql_locate_matrix(&a->rotation, far);
    QL_UNROLL_ON_GPU
    for (int j = 0; j < 3; j++) {
        ql_colour_vector column;
        QL_UNROLLED (i, 3)
            column.c[i] = ql_conj(ql_viewed_entry(rotation, true, i, j));
        const ql_colour_vector product = ql_permute_vector(
            ql_view_times(link, backward, ql_permute_vector(column, backward ? 0 : far.mask)),
            backward ? far.mask : 0);
        QL_UNROLLED (i, 3) {
            sum->e[i][j].re += product.c[i].re;
            sum->e[i][j].im += product.c[i].im;
        }
    }
}

/* out = g(n) m */
QL_INLINE void rotate_start(ql_matrix *out, const gaugefix_arguments *a, ql_place n,
                            const ql_matrix *m)
{
    const char *rotation = ql_locate_matrix(&a->rotation, n);
    QL_UNROLLED (j, 3) {
        ql_colour_vector column;
        QL_UNROLLED (i, 3)
            column.c[i] = ql_make(m->e[i][j].re, m->e[i][j].im);
        const ql_colour_vector product = ql_view_times(rotation, false, column);
        QL_UNROLLED (i, 3)
            out->e[i][j] = ql_make(product.c[i].re, product.c[i].im);
    }
}

/* MILC's boost: a small angle is multiplied by it, and a large one changes little. */
QL_INLINE su2 boosted(su2 g, double boost)
{
    const ql_real stretch = ql_splat(1) + ql_splat(boost - 1) * g.a.re * g.a.re;
    g.a.im = stretch * g.a.im;
    g.b = ql_scale(stretch, g.b);
    const ql_real inverse =
        ql_splat(1) / ql_sqrt(ql_add_norm2(ql_add_norm2(ql_splat(0), g.a), g.b));
    g.a = ql_scale(inverse, g.a);
    g.b = ql_scale(inverse, g.b);
    return g;
}

/* tr(D^+ D) for D the traceless part of w - w^+. */
QL_INLINE ql_real divergence_norm2(const ql_matrix *w)
{
    const ql_real mean = (w->e[0][0].im + w->e[1][1].im + w->e[2][2].im) * ql_splat(1.0 / 3);
    ql_real sum = ql_splat(0);
    QL_UNROLLED (i, 3) {
        const int j = (i + 1) % 3;
        const ql_real diagonal = w->e[i][i].im - mean;
        sum = ql_add_norm2(sum + ql_splat(2) * diagonal * diagonal,
                           ql_sub(w->e[i][j], ql_conj(w->e[j][i])));
    }
    return ql_splat(2) * sum;
}

/* Sums, after the update: Re tr of the links that meet at the site, and the divergence squared. */
QL_INLINE void gaugefix_relax(const gaugefix_arguments *a, ql_work work, ql_sums *sums)
{
    const ql_place n = ql_place_at(work.site, work.member);
    ql_matrix legs, w;
    ql_matrix_set_diagonal(&legs, 0);
    prefetch_matrix(work, &a->rotation, ql_place_at(work.ahead, work.member));
    for (int mu = 0; mu < 4; mu++)
        if (a->directions >> mu & 1) {
            add_leg(&legs, a, work, mu, false);
            add_leg(&legs, a, work, mu, true);
        }
    rotate_start(&w, a, n, &legs);
    if (a->boost != 0) {
        ql_matrix rotation;
        ql_load_matrix(&rotation, &a->rotation, n);
        QL_UNROLLED (i, 3) {
            const int j = (i + 1) % 3;
            ql_real trace;
            const su2 g = boosted(best_rotation(&w, i, j, &trace), a->boost);
            rotate_rows(&w, g, i, j);
            rotate_rows(&rotation, g, i, j);
        }
        ql_store_matrix(&a->rotation, n, &rotation);
    }
    sums->value[0] = w.e[0][0].re + w.e[1][1].re + w.e[2][2].re;
    sums->value[1] = divergence_norm2(&w);
}
QL_KERNEL(gaugefix_relax, gaugefix_arguments, 2);

QL_INLINE void gaugefix_transform(const gaugefix_arguments *a, ql_work work, ql_sums *sums)
{
    (void)sums;
    const ql_place n = ql_place_at(work.site, work.member);
    for (int mu = 0; mu < 4; mu++) {
        ql_matrix leg, link;
        ql_matrix_set_diagonal(&leg, 0);
        add_leg(&leg, a, work, mu, false);
        rotate_start(&link, a, n, &leg);
        ql_store_matrix(&a->links[mu], n, &link);
    }
}
QL_KERNEL(gaugefix_transform, gaugefix_arguments, 0);

#include "plugins/gauge/arguments.h"

#include <quarkline/kernel/links.h>

/* Sums: Re tr of the spatial plaquettes, and of the temporal ones. */
QL_INLINE void plaquette(const gauge_arguments *a, ql_work work, ql_sums *sums)
{
    const ql_place n = ql_place_at(work.site, work.member);
    for (int mu = 1; mu < 4; mu++) {
        ql_matrix link, staples;
        ql_matrix_set_diagonal(&staples, 0);
        for (int nu = 0; nu < mu; nu++)
            ql_add_staple(&staples, 1, &a->steps, a->links, &a->links[mu], n, mu, nu, false);
        ql_load_matrix(&link, &a->links[mu], n);
        const ql_real trace = ql_matrix_dot(&staples, &link);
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
    const ql_place n = ql_place_at(work.site, work.member), next = ql_step(&a->steps, n, a->mu);
    ql_matrix line;
    ql_load_matrix(&line, &a->line, next);
    ql_extend_line(&line, &a->steps, &a->links[a->mu], next, a->mu, 1);
    ql_store_matrix(&a->longer_line, n, &line);
    QL_UNROLLED (i, QL_COLOURS) {
        sums->value[0] += line.e[i][i].re;
        sums->value[1] += line.e[i][i].im;
    }
}
QL_KERNEL(lengthen_lines, gauge_arguments, 2);

QL_INLINE void link_norm2(const gauge_arguments *a, ql_work work, ql_sums *sums)
{
    for (int mu = 0; mu < 4; mu++) {
        ql_matrix link;
        ql_load_matrix(&link, &a->links[mu], ql_place_at(work.site, work.member));
        sums->value[0] += ql_matrix_dot(&link, &link);
    }
}
QL_KERNEL(link_norm2, gauge_arguments, 1);

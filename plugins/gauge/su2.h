/* SU(2) subgroups of SU(3). */
#ifndef QL_GAUGE_SU2_H
#define QL_GAUGE_SU2_H

#include <quarkline/kernel/algebra.h>

/* The matrix [[a, b], [-conj(b), conj(a)]]. */
typedef struct {
    ql_complex a, b;
} su2;

QL_INLINE su2 su2_product(su2 x, su2 y)
{
    const su2 product = {ql_sub_mul(ql_mul(x.a, y.a), x.b, ql_conj(y.b)),
                         ql_add_mul(ql_mul(x.a, y.b), x.b, ql_conj(y.a))};
    return product;
}

QL_INLINE void rotate_rows(ql_matrix *m, su2 g, int i, int j)
{
    QL_UNROLLED (k, 3) {
        const ql_complex upper = m->e[i][k], lower = m->e[j][k];
        m->e[i][k] = ql_add_mul(ql_mul(g.a, upper), g.b, lower);
        m->e[j][k] = ql_sub_mul(ql_mul(ql_conj(g.a), lower), ql_conj(g.b), upper);
    }
}

/* The g that maximises Re tr(g w) on rows i and j, and that maximum. */
QL_INLINE su2 best_rotation(const ql_matrix *w, int i, int j, ql_real *trace)
{
    su2 g = {ql_add(ql_conj(w->e[i][i]), w->e[j][j]), ql_sub(ql_conj(w->e[j][i]), w->e[i][j])};
    *trace = ql_sqrt(ql_add_norm2(ql_add_norm2(ql_splat(0), g.a), g.b));
    const ql_condition defined = *trace > ql_splat(0);
    const ql_real inverse = ql_splat(1) / ql_select(defined, *trace, ql_splat(1));
    g.a.re = ql_select(defined, g.a.re, ql_splat(1));
    g.a = ql_scale(inverse, g.a);
    g.b = ql_scale(inverse, g.b);
    return g;
}

#endif

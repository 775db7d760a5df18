/* Sums of products of matrix fields, which is all that smearing and its derivative need. Members
 * are parities. */
#include "plugins/staggered/arguments.h"

#include <quarkline/kernel/matrices.h>

QL_INLINE ql_factor find_factor(const product_arguments *a, const product_factor *factor,
                                ql_place n)
{
    for (int i = 0; i < factor->steps; i++)
        n = ql_step(&a->steps, n, factor->legs[i]);
    const ql_factor found = ql_factor_at(&factor->field, n, factor->adjoint);
    /* The next visit mostly needs the matrices that follow. */
    const int bytes = QL_WIDTH * QL_COLOURS * QL_COLOURS * sizeof(ql_number);
    if (a->prefetches)
        ql_prefetch_bytes(found.data + bytes, bytes);
    return found;
}

QL_INLINE void add_term(ql_matrix *sum, const product_arguments *a, const product_term *term,
                        ql_place n)
{
    const int count = term->count - 1;
    const ql_factor last = find_factor(a, &term->factors[count], n);
    ql_factor leading[2] = {last, last};
    QL_UNROLLED (k, 2)
        if (k < count)
            leading[k] = find_factor(a, &term->factors[k], n);
    ql_put_product(sum, true, term->weight, leading, count, 2, last);
}

QL_INLINE void sum_products(const product_arguments *a, ql_work work, ql_sums *sums)
{
    (void)sums;
    const ql_place n = ql_place_at(work.site, work.member);
    ql_matrix sum;
    ql_matrix_set_diagonal(&sum, 0);
    for (const product_term *term = a->terms; term < a->terms + a->count; term++) {
        if (term->loads)
            ql_load_matrix(&sum, &term->out, n);
        if (term->clears)
            ql_matrix_set_diagonal(&sum, 0);
        if (term->count)
            add_term(&sum, a, term, n);
        if (term->stores)
            ql_store_matrix(&term->out, n, &sum);
    }
}
QL_KERNEL(sum_products, product_arguments, 0);

QL_INLINE void vectors_to_columns(const column_arguments *a, ql_work work, ql_sums *sums)
{
    (void)sums;
    const int parity = work.member;
    for (int k = 0; k < QL_TRIPLES(a->count) * 3; k++) {
        char *matrix = ql_locate_matrix(&a->out[k / 3], ql_place_at(work.site, parity));
        ql_triple v = {{ql_zero(), ql_zero(), ql_zero()}};
        if (k < a->count)
            v = ql_triple_scale(
                ql_splat(a->weights[parity][k]),
                ql_load_triple(QL_DOUBLE,
                               ql_locate_vector(QL_DOUBLE, a->vectors[parity].of[k], 1, work.site),
                               0));
        QL_UNROLLED (i, 3)
            ql_store_complex(QL_DOUBLE, matrix, 3 * i + k % 3, v.c[i], false);
    }
}
QL_KERNEL(vectors_to_columns, column_arguments, 0);

QL_INLINE void staggered_kick(const ql_kick_arguments *a, ql_work work, ql_sums *sums)
{
    (void)sums;
    ql_kick(a, ql_place_at(work.site, work.member));
}
QL_KERNEL(staggered_kick, ql_kick_arguments, 0);

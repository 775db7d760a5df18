/* Fused vector operations. Solutions are never kept in 16 bits: they are QL_COMPUTED. */
#include "core/kernels/arguments.h"

#include <quarkline/kernel/vectors.h>

typedef struct {
    const ql_blas_arguments *given;
    int triples;
} blas;

/* A GPU loads whole packets only where it knows the site's size. */
#if defined(__CUDACC__) && QL_STORAGE_BITS < 64
#define KNOWS_SIZES true
#else
#define KNOWS_SIZES false
#endif

#define BLAS_KERNEL(kind, name, count)                                                             \
    QL_INLINE void name(const ql_blas_arguments *given, ql_work work, ql_sums *sums)               \
    {                                                                                              \
        const blas one = {given, 1}, four = {given, 4}, any = {given, given->triples};             \
        if (KNOWS_SIZES && any.triples == 1)                                                       \
            name##_of(&one, work, sums);                                                           \
        else if (KNOWS_SIZES && any.triples == 4)                                                  \
            name##_of(&four, work, sums);                                                          \
        else                                                                                       \
            name##_of(&any, work, sums);                                                           \
    }                                                                                              \
    kind(name, ql_blas_arguments, count)

QL_INLINE char *locate(const blas *a, ql_precision precision, int operand, ql_work work)
{
    return ql_locate_vector(precision, a->given->vector[operand].of[work.member], a->triples,
                            work.site);
}

QL_INLINE ql_triple load(const blas *a, ql_precision precision, int operand, ql_work work, int t)
{
    return ql_load_triple(precision, locate(a, precision, operand, work), t);
}

QL_INLINE void store(const blas *a, ql_precision precision, int operand, ql_work work, int t,
                     ql_triple v)
{
    ql_store_triple(precision, locate(a, precision, operand, work), t, v, false);
}

QL_INLINE ql_complex factor(const blas *a, int index, ql_work work)
{
    const ql_number *held = QL_WIDTH == 1 ? a->given->held[index] : NULL;
    return ql_constant(held ? held[work.member] : a->given->factor[index][work.member]);
}

/* v0 = Re(f0) v1 + f1 v2, with v2 optional. Sum: |v0|^2. */
QL_INLINE void combine_as(const blas *a, ql_work work, ql_sums *sums, ql_precision out,
                          ql_precision first, ql_precision second)
{
    const ql_complex f0 = factor(a, 0, work), f1 = factor(a, 1, work);
    for (int t = 0; t < a->triples; t++) {
        ql_triple v = ql_triple_scale(f0.re, load(a, first, 1, work, t));
        if (a->given->operands > 2)
            v = ql_triple_add_mul(v, f1, load(a, second, 2, work, t));
        sums->value[0] += ql_triple_norm2(v);
        store(a, out, 0, work, t, v);
    }
}

QL_INLINE void combine_of(const blas *a, ql_work work, ql_sums *sums)
{
    combine_as(a, work, sums, QL_STORED, QL_STORED, QL_STORED);
}
BLAS_KERNEL(QL_KERNEL, combine, 1);

/* Sums: |v0|^2 and <v0, v1>. */
QL_INLINE void dot_of(const blas *a, ql_work work, ql_sums *sums)
{
    for (int t = 0; t < a->triples; t++) {
        const ql_triple v = load(a, QL_STORED, 0, work, t);
        sums->value[0] += ql_triple_norm2(v);
        ql_sum_dot(sums, v, load(a, QL_STORED, 1, work, t));
    }
}
BLAS_KERNEL(QL_KERNEL, dot, 3);

/* With vectors x, p, r and real factors: x += f0 p; p = f1 p + f2 r. */
QL_INLINE void cg_update_of(const blas *a, ql_work work, ql_sums *sums)
{
    (void)sums;
    const ql_real f0 = factor(a, 0, work).re, f1 = factor(a, 1, work).re,
                  f2 = factor(a, 2, work).re;
    for (int t = 0; t < a->triples; t++) {
        const ql_triple p = load(a, QL_STORED, 1, work, t), r = load(a, QL_STORED, 2, work, t);
        store(a, QL_COMPUTED, 0, work, t,
              ql_triple_add_scaled(load(a, QL_COMPUTED, 0, work, t), f0, p));
        store(a, QL_STORED, 1, work, t, ql_triple_add_scaled(ql_triple_scale(f1, p), f2, r));
    }
}
BLAS_KERNEL(QL_KERNEL, cg_update, 0);

/* With vectors x, r, p, t, shadow: x += f0 p + f1 r; r -= f1 t. Sums: |r|^2 and <shadow, r>. */
QL_INLINE void bicgstab_update_of(const blas *a, ql_work work, ql_sums *sums)
{
    const ql_complex f0 = factor(a, 0, work), f1 = factor(a, 1, work);
    for (int t = 0; t < a->triples; t++) {
        ql_triple r = load(a, QL_STORED, 1, work, t);
        const ql_triple x = ql_triple_add_mul(load(a, QL_COMPUTED, 0, work, t), f1, r);
        store(a, QL_COMPUTED, 0, work, t, ql_triple_add_mul(x, f0, load(a, QL_STORED, 2, work, t)));
        r = ql_triple_add_mul(r, ql_sub(ql_zero(), f1), load(a, QL_STORED, 3, work, t));
        sums->value[0] += ql_triple_norm2(r);
        ql_sum_dot(sums, load(a, QL_STORED, 4, work, t), r);
        store(a, QL_STORED, 1, work, t, r);
    }
}
BLAS_KERNEL(QL_KERNEL, bicgstab_update, 3);

/* With vectors v, q, next: v += f0 q. Sums: |v|^2 and <next, v>. */
QL_INLINE void orthogonalise_of(const blas *a, ql_work work, ql_sums *sums)
{
    const ql_complex f0 = factor(a, 0, work);
    for (int t = 0; t < a->triples; t++) {
        const ql_triple v =
            ql_triple_add_mul(load(a, QL_STORED, 0, work, t), f0, load(a, QL_STORED, 1, work, t));
        sums->value[0] += ql_triple_norm2(v);
        ql_sum_dot(sums, load(a, QL_STORED, 2, work, t), v);
        store(a, QL_STORED, 0, work, t, v);
    }
}
BLAS_KERNEL(QL_KERNEL, orthogonalise, 3);

/* With vectors p, r, v: p = r + f0 p + f1 v. */
QL_INLINE void bicgstab_direction_of(const blas *a, ql_work work, ql_sums *sums)
{
    (void)sums;
    const ql_complex f0 = factor(a, 0, work), f1 = factor(a, 1, work);
    for (int t = 0; t < a->triples; t++) {
        const ql_triple p =
            ql_triple_add_mul(load(a, QL_STORED, 1, work, t), f0, load(a, QL_STORED, 0, work, t));
        store(a, QL_STORED, 0, work, t, ql_triple_add_mul(p, f1, load(a, QL_STORED, 2, work, t)));
    }
}
BLAS_KERNEL(QL_KERNEL, bicgstab_direction, 0);

#if QL_STORAGE_BITS == 64

QL_INLINE void combine_precisions_of(const blas *a, ql_work work, ql_sums *sums)
{
    combine_as(a, work, sums, a->given->precision[0], a->given->precision[1],
               a->given->precision[2]);
}
BLAS_KERNEL(QL_KERNEL, combine_precisions, 1);

/* The largest real or imaginary part in v0. */
QL_INLINE void largest_of(const blas *a, ql_work work, ql_sums *sums)
{
    for (int t = 0; t < a->triples; t++)
        sums->value[0] = ql_triple_max(sums->value[0], load(a, QL_DOUBLE, 0, work, t));
}
BLAS_KERNEL(QL_MAX_KERNEL, largest, 1);

QL_INLINE ql_real site_norm2(const blas *a, int operand, ql_work work)
{
    ql_real sum = ql_splat(0);
    for (int t = 0; t < a->triples; t++)
        sum += ql_triple_norm2(load(a, QL_DOUBLE, operand, work, t));
    return sum;
}

/* With vectors r, x. Sums: |r|^2, and |r(n)|^2 / |x(n)|^2 or 1 where x(n) is zero. */
QL_INLINE void residual_norms_of(const blas *a, ql_work work, ql_sums *sums)
{
    const ql_real r = site_norm2(a, 0, work), x = site_norm2(a, 1, work), one = ql_splat(1);
    const ql_condition vanishes = x == ql_splat(0);
    sums->value[0] = r;
    sums->value[1] = ql_select(vanishes, one, r / ql_select(vanishes, one, x));
}
BLAS_KERNEL(QL_KERNEL, residual_norms, 2);

/* With vectors r, x: zeroes r(n) where |r(n)| < f0 |x(n)|. Sum: |r|^2 of what is left. */
QL_INLINE void drop_settled_sites_of(const blas *a, ql_work work, ql_sums *sums)
{
    const ql_real r = site_norm2(a, 0, work), f0 = factor(a, 0, work).re;
    const ql_real keep = ql_select(r < f0 * f0 * site_norm2(a, 1, work), ql_splat(0), ql_splat(1));
    for (int t = 0; t < a->triples; t++)
        store(a, QL_DOUBLE, 0, work, t, ql_triple_scale(keep, load(a, QL_DOUBLE, 0, work, t)));
    sums->value[0] = keep * r;
}
BLAS_KERNEL(QL_KERNEL, drop_settled_sites, 1);

#endif

/* The calls of a ks_spectrum built with WANT_EIG_GPU and WANT_MULTIGRID, on any number of ranks.
 * Include it after whatever defines BELOW, and call qudaInit first. */
#ifndef QL_TEST_EIGEN_REPLAY_H
#define QL_TEST_EIGEN_REPLAY_H

#include "tests/interfaces/milc_caller.h"
#include "tests/support/naive_eigen.h"

#include <math.h>

typedef struct {
    milc_caller caller;
    naive_operator naive;
    void *fat, *naik;
    double rounding;
    void (*sum)(double *values, int count); /* over ranks; NULL on one */
} eigen_replay;

static inline void *replay_whole(const eigen_replay *r, const void *array, int reals)
{
    double *whole = caller_unpack(&r->caller, array, reals);
    if (r->sum)
        r->sum(whole, reals * volume_of(r->caller.shape));
    return whole;
}

static inline eigen_replay replay_start(box shape, ql_block block, int precision,
                                        void (*sum)(double *, int))
{
    const matrix *thin = random_links(shape, 1);
    const matrix *phased = with_phases(shape, thin, "milc", (double[]){0, 0, 0, 1});
    eigen_replay r = {caller_start(shape, block, precision, thin, thin),
                      .rounding = precision == 1 ? 2e-5 : 1e-10, .sum = sum};
    r.fat = caller_pack(&r.caller, phased, 72);
    r.naik = caller_pack(&r.caller, long_links(shape, phased, -1. / 24), 72);
    r.naive =
        (naive_operator){shape, 1, 0, replay_whole(&r, r.fat, 72), replay_whole(&r, r.naik, 72)};
    return r;
}

/* `sites` is QL_ALL_SITES for MILC's EVENANDODD. */
static inline void replay_eigensolve(const eigen_replay *r, ql_sites sites, const double *dense)
{
    enum { COUNT = 5 };
    const QudaPrecision precision =
        r->caller.precision == 1 ? QUDA_SINGLE_PRECISION : QUDA_DOUBLE_PRECISION;
    QudaGaugeParam links = newQudaGaugeParam();
    links.cpu_prec = precision;
    links.type = QUDA_ASQTAD_FAT_LINKS;
    loadGaugeQuda(r->fat, &links);
    links.type = QUDA_ASQTAD_LONG_LINKS;
    loadGaugeQuda(r->naik, &links);
    QudaInvertParam about = newQudaInvertParam();
    about.dslash_type = QUDA_ASQTAD_DSLASH;
    about.matpc_type = sites == QL_ODD ? QUDA_MATPC_ODD_ODD : QUDA_MATPC_EVEN_EVEN;
    about.cpu_prec = precision;
    QudaEigParam request = newQudaEigParam();
    request.invert_param = &about;
    request.n_conv = COUNT;
    request.n_kr = 30;
    request.tol = 1e-10;
    request.use_pc = sites != QL_ALL_SITES;
    request.require_convergence = QUDA_BOOLEAN_TRUE;
    const size_t length = vector_length(&r->naive);
    void *vectors[COUNT];
    number values[COUNT];
    for (int i = 0; i < COUNT; i++)
        vectors[i] = caller_pack(&r->caller, random_numbers(length), 6);
    const number *before = replay_whole(r, vectors[0], 6);
    eigensolveQuda(vectors, values, &request);
    const number *previous = allocate(length, sizeof *previous);
    for (int i = 0; i < COUNT; i++) {
        const number *v = replay_whole(r, vectors[i], 6);
        if (sites != QL_ALL_SITES && i == 0)
            BELOW(relative_error(length, on_parity(&r->naive, 1 - sites, v),
                                 on_parity(&r->naive, 1 - sites, before)),
                  1e-300);
        v = sites == QL_ALL_SITES ? v : on_parity(&r->naive, sites, v);
        BELOW(cabs(values[i] - dense[sites == QL_ALL_SITES ? i / 2 : i]), 1e-12);
        BELOW(naive_eigen_residual(&r->naive, creal(values[i]), v), r->rounding);
        BELOW(cabs(dot_product(length, v, v) - 1) + cabs(dot_product(length, previous, v)),
              r->rounding);
        previous = v;
    }
}

/* The handle is NULL if the links were not new at MILC's first such solve. */
static inline void replay_multigrid(eigen_replay *r)
{
    const QudaInvertArgs_t args = {.max_iter = 5000, .mixed_precision = 2};
    const int precision = r->caller.precision;
    const size_t length = vector_length(&r->naive);
    void *handle = qudaMultigridCreate(precision, precision, 1, args, r->fat, r->naik, "absent");
    BELOW(!handle, 1);
    for (int solve = 0; solve < 2; solve++) {
        const double mass = 0.2 + 0.1 * solve;
        void *b = caller_pack(&r->caller, random_numbers(length), 6),
             *x = caller_pack(&r->caller, random_numbers(length), 6);
        double residual = 1, fermilab = 0;
        int iterations = -solve;
        qudaInvertMG(precision, precision, mass, args, 1e-10, 0, r->fat, r->naik,
                     solve ? handle : NULL, solve, b, x, &residual, &fermilab, &iterations);
        r->naive.diagonal = 2 * mass;
        BELOW(relative_error(length, naive_apply(&r->naive, false, replay_whole(r, x, 6)),
                             replay_whole(r, b, 6)),
              r->rounding);
        BELOW(residual, 1e-10);
        BELOW(0, iterations);
    }
    qudaMultigridDestroy(handle);
}

#endif

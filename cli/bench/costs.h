/* What work has to cost, for each site: the customary count of operations, and the bytes of reading
 * each input and writing each output once. */
#ifndef QL_CLI_BENCH_COSTS_H
#define QL_CLI_BENCH_COSTS_H

#include <quarkline/quarkline.h>

typedef struct {
    double flops, bytes;
} bench_cost;

typedef struct {
    const char *name, *library_name;
    bool wilson_type, clover, long_links;
    bool is_variant; /* it shares its kernels with another, so a default run gives it fewer rows */
    int products;    /* of matrices, that building its links or its site term takes */
    double twisted_mass;
} bench_action;

/* Ends with a NULL name. */
extern const bench_action bench_actions[];
const bench_action *bench_action_named(const char *name);

typedef struct {
    const bench_action *action;
    int dimension; /* of the representation */
    bool real;     /* the links are */
    int batch;
    ql_precision links, vectors;
} bench_stencil;

/* For each output site and vector. The whole operator is a hop and the site's term. */
bench_cost hop_cost(bench_stencil stencil);
bench_cost operator_cost(bench_stencil stencil);
bench_cost schur_cost(bench_stencil stencil);

/* Of reading or writing vectors `passes` times, with a multiply-add on each real number. */
bench_cost vector_cost(bench_stencil stencil, double passes);

/* Matrix products at a site: staples are nested, so that fat links share their inner parts. */
enum {
    STAPLE_PRODUCTS = 4 * (6 * 2 + 1), /* each link times the sum of its six staples */
    FAT7_PRODUCTS = 4 * 24 * 2,
    ASQTAD_PRODUCTS = FAT7_PRODUCTS + 4 * 6 * 2 + 4 * 2, /* with the Lepage and Naik terms */
    PROJECTION_PRODUCTS = 4 * 3,
    HISQ_PRODUCTS = FAT7_PRODUCTS + PROJECTION_PRODUCTS + ASQTAD_PRODUCTS,
    CLOVER_PRODUCTS = 6 * 4 * 3,
};

/* Of `products` of complex matrices, with `matrices` read or written in double. */
bench_cost matrix_cost(int dimension, double products, double matrices);

static inline int storage_bytes(ql_precision precision)
{
    return 8 >> precision;
}

static inline bench_cost add_cost(bench_cost sum, double times, bench_cost term)
{
    return (bench_cost){sum.flops + times * term.flops, sum.bytes + times * term.bytes};
}

#endif

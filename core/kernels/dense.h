/* The arguments of the kernels in dense.c. */
#ifndef QL_CORE_KERNELS_DENSE_H
#define QL_CORE_KERNELS_DENSE_H

#include <quarkline/kernel/arguments.h>

/* A launch reads a panel of a basis. A worker forms the products of a group of its vectors. */
enum { QL_PANEL = 96, QL_GROUP = 4 };

typedef struct {
    const void *basis[QL_PANEL]; /* the last is repeated to fill its group */
    int count, triples;
    ql_vectors vectors;
    /* Numbers for vector i of the panel and member m are at m * stride + i. */
    int stride;
    const void *coefficients; /* complex, in the precision of the vectors */
    ql_number *lane_sums;     /* QL_LANES for each number */
    ql_vectors partial_sums;  /* fields whose cells are items, with QL_GROUP numbers a site */
    uint32_t cells, segments, segment_cells;
    bool accumulates;
} ql_dense_arguments;

typedef struct {
    void *out;
    ql_coordinates lattice;
    int parity, numbers;
    uint32_t draw;
} ql_noise_arguments;

#endif

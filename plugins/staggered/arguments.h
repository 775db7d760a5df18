#ifndef QL_STAGGERED_ARGUMENTS_H
#define QL_STAGGERED_ARGUMENTS_H

#include <quarkline/kernel/arguments.h>
#include <quarkline/staggered.h>

/* A field's matrix, or its adjoint, at the end of up to three steps from the site. */
typedef struct {
    ql_matrices field;
    bool adjoint;
    uint8_t steps, legs[3];
} product_factor;

/* Terms for one output follow each other. The first loads or clears it, and the last stores it. */
typedef struct {
    ql_matrices out;
    double weight;
    bool loads, clears, stores;
    int count; /* of factors: 0 adds nothing */
    product_factor factors[3];
} product_term;

enum { PRODUCT_TERMS = 36 };
typedef struct {
    ql_steps steps;
    bool prefetches; /* the fields are too large to stay in cache */
    int count;
    product_term terms[PRODUCT_TERMS];
} product_arguments;

/* Vector k, times its weight on that parity, becomes column k % 3 of out[k / 3]. */
typedef struct {
    ql_matrices out[QL_MAX_BATCH / 3];
    ql_vectors vectors[2];
    double weights[2][QL_MAX_BATCH];
    int count;
} column_arguments;

typedef struct {
    ql_matrices links[4], gradient[4];
    double filter;
} projection_arguments;

#endif

#ifndef QL_COVARIANT_ARGUMENTS_H
#define QL_COVARIANT_ARGUMENTS_H

#include <quarkline/kernel/neighbours.h>

/* Members are vectors. The arithmetic is double, whatever their precision. */
typedef struct {
    ql_steps steps;
    ql_coordinates lattice;
    ql_matrices links[4];
    ql_precision precision;
    int spins, colours;
    int parity; /* of out and own */
    ql_vectors out, own;
    ql_neighbours across;
    double own_weight, weights[QL_LEGS]; /* a term of weight 0 is not read */
    /* A bit for each direction whose legs span two sites, and so read `own`. */
    unsigned doubled;
    /* A relay holds a vector for each of several legs, each from this number of its site on. */
    int relay_start[QL_LEGS], relay_triples;
    bool reads_relay, writes_relay; /* `across` is one; `out` is one */
    /* Unless `everywhere`, only these lexicographic indices change. */
    bool everywhere;
    uint32_t slice_start, slice_sites;
    /* The sign is (-1)^(sum of the coordinates whose bit is set). */
    unsigned sign_mask;
    ql_matrices products[3]; /* of two links in a row */
    /* For the directions of sign_mask: 1 / their lexicographic strides, and the block's origin. */
    double per_stride[4];
    uint32_t origin_exponent;
} covariant_arguments;

#endif

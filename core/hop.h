/* Applying an operator's hop and site term to batches. */
#ifndef QL_CORE_HOP_H
#define QL_CORE_HOP_H

#include "core/operator.h"

typedef struct {
    const ql_operator *op;
    bool dagger;
    ql_precision links; /* that of the vectors, or QL_HALF under single-precision ones */
} ql_hopping;

typedef enum { QL_NO_SITE_TERM, QL_TERM_ON_ADD, QL_INVERSE_ON_ADD, QL_INVERSE_ON_HOP } ql_site_use;

/* out = factor H in + add_factor add, with A or its inverse on one of the two. out may be add or
 * dot, but not in. */
typedef struct {
    int parity; /* of out */
    const ql_batch *out;
    const ql_batch *in; /* NULL for no hop */
    double factor;
    const ql_batch *add;      /* optional */
    const double *add_factor; /* for each member; NULL for 1 */
    ql_site_use site;
    const ql_batch *dot;   /* optional */
    ql_member_sums *sums;  /* optional: gets |out|^2 and <dot, out> */
    const double *step;    /* optional: out += step (all of that), for each member */
    double decay;          /* with a step: the share of out that is taken away */
    const uint8_t *wanted; /* with legs: as in ql_hop_arguments */
    const uint8_t *legs;   /* optional: a bit for each that counts, for each member */
    bool one_input;        /* every member reads the first vector of `in` */
    ql_trip_half trip;     /* homeward, `in` is what the latest, outward, hop made */
} ql_hop_request;

void ql_hop(const ql_hopping *hopping, unsigned members, const ql_hop_request *request);

/* The same number for every member. */
typedef struct {
    double of[QL_MAX_BATCH];
} ql_uniform;
ql_uniform ql_for_all(double value);

#endif

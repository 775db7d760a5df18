/* M = d + H on batches, from what an action's plugin declares. */
#ifndef QL_CORE_OPERATOR_H
#define QL_CORE_OPERATOR_H

#include "core/batch.h"
#include "core/packed_links.h"

struct ql_operator {
    ql_lattice *lattice;
    ql_fermion fermion;
    double diagonal;
    ql_halo *halo; /* NULL on one rank */
    ql_packed_links links[QL_MAX_TERMS];
};

/* Checks the settings against the action's rules. `name` is for messages. Destroy the
 * operator if this fails. */
ql_status ql_operator_from_action(ql_lattice *lattice, const char *name, const ql_action *action,
                                  const ql_setting *settings, ql_operator **out);

/* Must come before the first hop with links of that precision. */
ql_status ql_operator_prepare(ql_operator *op, ql_precision links);

/* And this before the first with that many members. */
ql_status ql_operator_reserve(ql_operator *op, int members);

typedef struct {
    const ql_operator *op;
    bool dagger;
    ql_precision links; /* that of the vectors, or QL_HALF under single-precision ones */
} ql_hopping;

/* out = factor H in + add_factor add. out may be add or dot, but not in. */
typedef struct {
    int parity; /* of out */
    const ql_batch *out, *in;
    double factor;
    const ql_batch *add; /* optional */
    const double *add_factor;
    const ql_batch *dot;  /* optional */
    ql_member_sums *sums; /* optional: gets |out|^2 and <dot, out> */
    const double *step;   /* optional: out += step (all of that), for each member */
} ql_hop_request;

void ql_hop(const ql_hopping *hopping, unsigned members, const ql_hop_request *request);

/* S = shift - H H on one parity. With shift = d^2 that is d times M's Schur complement. */
typedef struct {
    ql_hopping hopping;
    int parity;
    double shift[QL_MAX_BATCH];
} ql_schur;

ql_schur ql_schur_of(const ql_operator *op, bool dagger, int parity, ql_precision links);

/* out = S in, where out may be in. `dot` and `sums` are optional, as for a hop. */
void ql_schur_apply(const ql_schur *schur, unsigned members, const ql_batch *out,
                    const ql_batch *in, const ql_batch *scratch, const ql_batch *dot,
                    ql_member_sums *sums);

void ql_schur_apply_adjoint(const ql_schur *schur, unsigned members, const ql_batch *out,
                            const ql_batch *in, const ql_batch *scratch, ql_member_sums *sums);

/* The same number for every member. */
typedef struct {
    double of[QL_MAX_BATCH];
} ql_uniform;
ql_uniform ql_for_all(double value);

#endif

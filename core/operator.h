/* M = A + H on batches, from what an action's plugin declares. */
#ifndef QL_CORE_OPERATOR_H
#define QL_CORE_OPERATOR_H

#include "core/batch.h"
#include "core/packed_links.h"
#include "core/round_trips.h"

/* What solvers have learned about an operator. It outlives them, and serves every mass. */
typedef struct {
    void *state;
    void (*destroy)(void *state);
} ql_learned;
enum { QL_LEARNED_LOW_MODES, QL_LEARNED_MULTIGRID, QL_LEARNED_KINDS };

struct ql_operator {
    ql_lattice *lattice;
    ql_fermion fermion;
    int colours;
    double diagonal;
    ql_halo *halo; /* NULL on one rank */
    ql_packed_links links[QL_MAX_TERMS];
    ql_hop_weights weights[2]; /* of H and of its adjoint */
    ql_site_factor site[2][3]; /* A and its inverse, by the precision of the links */
    ql_vectors rooms;
    ql_round_trips *trips; /* or NULL */
    ql_learned learned[QL_LEARNED_KINDS];
    double learning_seconds; /* for reports; no choice depends on it */
    int sources_solved;
};

/* Checks the settings against the action's rules. `name` is for messages. Destroy the
 * operator if this fails. */
ql_status ql_operator_from_action(ql_lattice *lattice, const char *name, const ql_action *action,
                                  const ql_setting *settings, ql_operator **out);

/* Must come before the first hop with links of that precision. */
ql_status ql_operator_prepare(ql_operator *op, ql_precision links);

/* Likewise for hops that use A^-1, for the Schur operator, and for hops along only some legs. */
ql_status ql_operator_prepare_inverse(ql_operator *op, ql_precision links);
ql_status ql_operator_prepare_schur(ql_operator *op, ql_precision links);
ql_status ql_operator_prepare_legs(ql_operator *op, ql_precision links);

/* And this before the first with that many members. */
ql_status ql_operator_reserve(ql_operator *op, int members);

ql_status ql_operator_sum_log_determinants(ql_operator *op, unsigned parities, double *out);

#endif

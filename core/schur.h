/* The operator that is left on one parity once the other is eliminated. */
#ifndef QL_CORE_SCHUR_H
#define QL_CORE_SCHUR_H

#include "core/hop.h"

/* On one parity: S = A - H A^-1 H where there is a site term, and otherwise shift - H H, which with
 * shift = d^2 is d times that. A `normalised` one is 1 - A^-1 H A^-1 H, which has no adjoint here.
 */
typedef struct {
    ql_hopping hopping;
    int parity;
    double shift[QL_MAX_BATCH];
    bool normalised;
} ql_schur;

ql_schur ql_schur_of(const ql_operator *op, bool dagger, int parity, ql_precision links);

/* S add, where `request` has the out, add, dot, sums and step of a hop. out may be add. */
void ql_schur_apply(const ql_schur *schur, unsigned members, const ql_batch *scratch,
                    ql_hop_request request);
void ql_schur_apply_adjoint(const ql_schur *schur, unsigned members, const ql_batch *scratch,
                            ql_hop_request request);

/* The same in two steps, with no other hop between. `sums`, unless NULL, gets |scratch|^2. */
void ql_schur_begin(const ql_schur *schur, unsigned members, const ql_batch *scratch,
                    const ql_batch *in, ql_member_sums *sums);
void ql_schur_finish(const ql_schur *schur, unsigned members, const ql_batch *scratch,
                     ql_hop_request request);

#endif

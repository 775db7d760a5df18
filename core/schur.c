#include "core/schur.h"

ql_schur ql_schur_of(const ql_operator *op, bool dagger, int parity, ql_precision links)
{
    ql_schur schur = {.hopping = {op, dagger, links}, .parity = parity};
    for (int m = 0; m < QL_MAX_BATCH; m++)
        schur.shift[m] = op->diagonal * op->diagonal;
    return schur;
}

void ql_schur_begin(const ql_schur *schur, unsigned members, const ql_batch *scratch,
                    const ql_batch *in, ql_member_sums *sums)
{
    const bool divides = schur->normalised || schur->hopping.op->fermion.has_site_term;
    ql_hop(&schur->hopping, members,
           &(ql_hop_request){1 - schur->parity, scratch, in, .factor = 1,
                             .site = divides ? QL_INVERSE_ON_HOP : QL_NO_SITE_TERM, .sums = sums,
                             .trip = QL_OUTWARD});
}

void ql_schur_finish(const ql_schur *schur, unsigned members, const ql_batch *scratch,
                     ql_hop_request request)
{
    request.parity = schur->parity;
    request.in = scratch;
    request.factor = -1;
    request.trip = QL_HOMEWARD;
    if (schur->normalised)
        request.site = QL_INVERSE_ON_HOP;
    else if (schur->hopping.op->fermion.has_site_term)
        request.site = QL_TERM_ON_ADD;
    else
        request.add_factor = schur->shift;
    ql_hop(&schur->hopping, members, &request);
}

void ql_schur_apply(const ql_schur *schur, unsigned members, const ql_batch *scratch,
                    ql_hop_request request)
{
    ql_schur_begin(schur, members, scratch, request.add, NULL);
    ql_schur_finish(schur, members, scratch, request);
}

void ql_schur_apply_adjoint(const ql_schur *schur, unsigned members, const ql_batch *scratch,
                            ql_hop_request request)
{
    ql_schur adjoint = *schur;
    adjoint.hopping.dagger = !schur->hopping.dagger;
    ql_schur_apply(&adjoint, members, scratch, request);
}

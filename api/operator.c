/* Applying an operator to whole fields. */
#include "api/checks.h"

#include <math.h>

static ql_status check_pair(ql_operator *op, bool dagger, const ql_field *out, ql_sites out_sites,
                            const ql_field *in, ql_sites in_sites)
{
    QL_REQUIRE(op, "the operator is NULL");
    QL_TRY(ql_check_field(op, "output", out, out_sites));
    QL_TRY(ql_check_field(op, "input", in, in_sites));
    QL_TRY(ql_check_alike(out, in));
    QL_EXPECT_SAME(op->lattice->ranks, dagger, out_sites, in->shape.count, in->shape.precision);
    QL_TRY(ql_operator_reserve(op, in->shape.count));
    return ql_operator_prepare(op, in->shape.precision);
}

static void hop_fields(const ql_operator *op, bool dagger, int parity, ql_field *out, double factor,
                       const ql_field *in, double add_factor, const ql_field *add)
{
    const ql_hopping hopping = {op, dagger, in->shape.precision};
    const ql_uniform add_factors = ql_for_all(add_factor);
    for (int first = 0; first < in->shape.count; first += QL_MAX_BATCH) {
        const ql_batch to = ql_field_batch(out, parity, first);
        const ql_batch from = ql_field_batch(in, 1 - parity, first);
        const ql_batch added = ql_field_batch(add ? add : out, parity, first);
        ql_hop(&hopping, ql_field_members(in, first, QL_MAX_BATCH),
               &(ql_hop_request){parity, &to, &from, factor, add ? &added : NULL, add_factors.of,
                                 NULL, NULL, NULL});
    }
}

static ql_status apply(ql_operator *op, bool dagger, ql_field *out, const ql_field *in)
{
    QL_TRY(check_pair(op, dagger, out, QL_ALL_SITES, in, QL_ALL_SITES));
    QL_REQUIRE(out != in, "the operator cannot be applied in place: use two fields");
    for (int parity = 0; parity < 2; parity++)
        hop_fields(op, dagger, parity, out, 1, in, op->diagonal, in);
    return ql_wait(op->lattice);
}

static ql_status hop(ql_operator *op, bool dagger, ql_sites parity, ql_field *out, double factor,
                     const ql_field *in, double add_factor, const ql_field *add)
{
    QL_TRY(ql_check_parity(parity));
    QL_REQUIRE(isfinite(factor) && isfinite(add_factor), "a hop's factors must be finite");
    QL_TRY(check_pair(op, dagger, out, parity, in, 1 - parity));
    if (add) {
        QL_TRY(ql_check_field(op, "added", add, parity));
        QL_TRY(ql_check_alike(out, add));
    }
    hop_fields(op, dagger, parity, out, factor, in, add_factor, add);
    return ql_wait(op->lattice);
}

static ql_status schur(ql_operator *op, bool dagger, ql_sites parity, ql_field *out,
                       const ql_field *in)
{
    QL_TRY(ql_check_parity(parity));
    QL_TRY(check_pair(op, dagger, out, parity, in, parity));
    const ql_schur system = ql_schur_of(op, dagger, parity, in->shape.precision);
    const ql_batch like = ql_field_batch(in, parity, 0);
    ql_status status = QL_OK;
    ql_batch scratch =
        ql_batch_allocate(&like, like.precision, ql_field_members(in, 0, QL_MAX_BATCH), &status);
    for (int first = 0; first < in->shape.count && status == QL_OK; first += QL_MAX_BATCH) {
        const ql_batch to = ql_field_batch(out, parity, first);
        const ql_batch from = ql_field_batch(in, parity, first);
        ql_schur_apply(&system, ql_field_members(in, first, QL_MAX_BATCH), &to, &from, &scratch,
                       NULL, NULL);
    }
    ql_batch_free(&scratch);
    return status == QL_OK ? ql_wait(op->lattice) : status;
}

ql_status ql_operator_apply(ql_operator *op, bool dagger, ql_field *out, const ql_field *in)
{
    return ql_agree(op ? op->lattice : NULL, apply(op, dagger, out, in));
}

ql_status ql_operator_hop(ql_operator *op, bool dagger, ql_sites parity, ql_field *out,
                          double factor, const ql_field *in, double add_factor, const ql_field *add)
{
    return ql_agree(op ? op->lattice : NULL,
                    hop(op, dagger, parity, out, factor, in, add_factor, add));
}

ql_status ql_operator_schur(ql_operator *op, bool dagger, ql_sites parity, ql_field *out,
                            const ql_field *in)
{
    return ql_agree(op ? op->lattice : NULL, schur(op, dagger, parity, out, in));
}

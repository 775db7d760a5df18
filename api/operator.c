/* Applying an operator to whole fields. */
#include "api/checks.h"
#include "core/schur.h"

#include <math.h>
#include <string.h>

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

typedef struct {
    ql_field *out;
    const ql_field *in, *add; /* either may be NULL */
} hop_operands;

/* Runs a hop request, which has all but its vectors, on whole fields. */
static void hop_fields(const ql_operator *op, bool dagger, hop_operands fields,
                       ql_hop_request request)
{
    const ql_hopping hopping = {op, dagger, fields.out->shape.precision};
    for (int first = 0; first < fields.out->shape.count; first += QL_MAX_BATCH) {
        const ql_batch out = ql_field_batch(fields.out, request.parity, first);
        const ql_batch in =
            ql_field_batch(fields.in ? fields.in : fields.out, 1 - request.parity, first);
        const ql_batch add =
            ql_field_batch(fields.add ? fields.add : fields.out, request.parity, first);
        request.out = &out;
        request.in = fields.in ? &in : NULL;
        request.add = fields.add ? &add : NULL;
        ql_hop(&hopping, ql_field_members(fields.out, first, QL_MAX_BATCH), &request);
    }
}

static ql_status apply(ql_operator *op, bool dagger, ql_field *out, const ql_field *in)
{
    QL_TRY(check_pair(op, dagger, out, QL_ALL_SITES, in, QL_ALL_SITES));
    QL_REQUIRE(out != in, "the operator cannot be applied in place: use two fields");
    for (int parity = 0; parity < 2; parity++)
        hop_fields(op, dagger, (hop_operands){out, in, in},
                   (ql_hop_request){parity, .factor = 1, .site = QL_TERM_ON_ADD});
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
    hop_fields(op, dagger, (hop_operands){out, in, add},
               (ql_hop_request){parity, .factor = factor, .add_factor = ql_for_all(add_factor).of});
    return ql_wait(op->lattice);
}

static ql_status schur(ql_operator *op, bool dagger, ql_sites parity, ql_field *out,
                       const ql_field *in)
{
    QL_TRY(ql_check_parity(parity));
    QL_TRY(check_pair(op, dagger, out, parity, in, parity));
    QL_TRY(ql_operator_prepare_schur(op, in->shape.precision));
    const ql_schur system = ql_schur_of(op, dagger, parity, in->shape.precision);
    const ql_batch like = ql_field_batch(in, parity, 0);
    ql_status status = QL_OK;
    ql_batch scratch =
        ql_batch_allocate(&like, like.precision, ql_field_members(in, 0, QL_MAX_BATCH), &status);
    for (int first = 0; first < in->shape.count && status == QL_OK; first += QL_MAX_BATCH) {
        const ql_batch to = ql_field_batch(out, parity, first);
        const ql_batch from = ql_field_batch(in, parity, first);
        ql_schur_apply(&system, ql_field_members(in, first, QL_MAX_BATCH), &scratch,
                       (ql_hop_request){.out = &to, .add = &from});
    }
    ql_batch_free(&scratch);
    return status == QL_OK ? ql_wait(op->lattice) : status;
}

static ql_status all_legs(ql_operator *op, bool dagger, ql_field *out, const ql_field *in)
{
    static const uint8_t legs[QL_MAX_BATCH] = {1, 2, 4, 8, 16, 32, 64, 128};
    const ql_hopping hopping = {op, dagger, in->shape.precision};
    QL_TRY(ql_operator_reserve(op, QL_LEGS));
    for (int index = 0; index < in->shape.count; index++)
        for (int parity = 0; parity < 2; parity++) {
            const ql_batch to = ql_field_batch(out, parity, QL_LEGS * index),
                           from = ql_field_batch(in, 1 - parity, index);
            ql_hop(&hopping, ql_first_members(QL_LEGS),
                   &(ql_hop_request){parity, &to, &from, 1, .legs = legs, .one_input = true});
        }
    return ql_wait(op->lattice);
}

static ql_status leg_hop(ql_operator *op, bool dagger, int leg, ql_field *out, const ql_field *in)
{
    const bool all = leg == QL_ALL_LEGS;
    QL_TRY(check_pair(op, dagger, all ? in : out, QL_ALL_SITES, in, QL_ALL_SITES));
    QL_TRY(ql_check_field(op, "output", out, QL_ALL_SITES));
    QL_REQUIRE(all || (leg >= 0 && leg < QL_LEGS), "leg %d: it must be 0 to 7, or QL_ALL_LEGS",
               leg);
    QL_REQUIRE(out != in, "a leg cannot be applied in place: use two fields");
    QL_REQUIRE(
        !all || (out->shape.count == (long long)QL_LEGS * in->shape.count &&
                 out->shape.precision == in->shape.precision),
        "all legs need an output of 8 vectors for each of the input's %d, in the same precision",
        in->shape.count);
    QL_EXPECT_SAME(op->lattice->ranks, leg);
    QL_TRY(ql_operator_prepare_legs(op, in->shape.precision));
    if (all)
        return all_legs(op, dagger, out, in);
    uint8_t legs[QL_MAX_BATCH];
    memset(legs, 1 << leg, sizeof legs);
    for (int parity = 0; parity < 2; parity++)
        hop_fields(op, dagger, (hop_operands){out, in, NULL},
                   (ql_hop_request){parity, .factor = 1, .legs = legs});
    return ql_wait(op->lattice);
}

static ql_status site_term(ql_operator *op, ql_site_term_form form, ql_sites sites, ql_field *out,
                           const ql_field *in)
{
    QL_REQUIRE(sites <= QL_ALL_SITES, "unknown set of sites %d", (int)sites);
    QL_TRY(check_pair(op, form.dagger, out, sites, in, sites));
    QL_EXPECT_SAME(op->lattice->ranks, form.inverse, form.accumulate);
    if (form.inverse)
        QL_TRY(ql_operator_prepare_inverse(op, in->shape.precision));
    if (!op->fermion.has_site_term)
        return ql_combine_fields(out, sites, form.inverse ? 1 / op->diagonal : op->diagonal, in, 1,
                                 form.accumulate ? out : NULL);
    const ql_uniform ones = ql_for_all(1);
    QL_FOR_MEMBERS (parity, ql_parities(sites))
        hop_fields(op, form.dagger, (hop_operands){out, NULL, in},
                   (ql_hop_request){parity,
                                    .site = form.inverse ? QL_INVERSE_ON_ADD : QL_TERM_ON_ADD,
                                    .step = form.accumulate ? ones.of : NULL});
    return ql_wait(op->lattice);
}

ql_status ql_operator_leg(ql_operator *op, bool dagger, int leg, ql_field *out, const ql_field *in)
{
    return ql_agree(op ? op->lattice : NULL, leg_hop(op, dagger, leg, out, in));
}

ql_status ql_operator_site_term(ql_operator *op, ql_site_term_form form, ql_sites sites,
                                ql_field *out, const ql_field *in)
{
    return ql_agree(op ? op->lattice : NULL, site_term(op, form, sites, out, in));
}

ql_status ql_operator_log_determinant(ql_operator *op, ql_sites sites, double *out)
{
    QL_REQUIRE(op, "the operator is NULL");
    QL_EXPECT_SAME(op->lattice->ranks, sites);
    return ql_agree(
        op->lattice,
        out && sites <= QL_ALL_SITES
            ? ql_operator_sum_log_determinants(op, ql_parities(sites), out)
            : QL_FAIL(QL_ERROR_ARGUMENT,
                      "a log-determinant needs a set of sites, and a place for the result"));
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

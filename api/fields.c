/* Arithmetic on whole fields. */
#include "api/checks.h"
#include "core/hop.h"

#include <math.h>

static ql_status check_like(const ql_field *model, const ql_field *field, ql_sites sites)
{
    QL_REQUIRE(model && field, "a field is NULL");
    QL_REQUIRE(sites <= QL_ALL_SITES, "unknown set of sites %d", (int)sites);
    const ql_field_shape a = model->shape, b = field->shape;
    QL_REQUIRE(model->lattice == field->lattice, "the fields belong to different lattices");
    QL_REQUIRE(a.spins == b.spins && a.colours == b.colours && a.count == b.count,
               "the fields differ in shape: %d and %d spins, %d and %d colours, %d and %d vectors",
               a.spins, b.spins, a.colours, b.colours, a.count, b.count);
    QL_REQUIRE((a.sites == QL_ALL_SITES || a.sites == sites) &&
                   (b.sites == QL_ALL_SITES || b.sites == sites),
               "a field lacks some of the sites asked for");
    QL_EXPECT_SAME(model->lattice->ranks, sites, a.count);
    return QL_OK;
}

ql_status ql_combine_fields(ql_field *out, ql_sites sites, double a, const ql_field *x, double b,
                            const ql_field *y)
{
    QL_TRY(check_like(out, x, sites));
    QL_TRY(check_like(out, y ? y : x, sites));
    QL_REQUIRE(isfinite(a) && isfinite(b), "the factors of fields must be finite");
    double complex second[QL_MAX_BATCH];
    for (int m = 0; m < QL_MAX_BATCH; m++)
        second[m] = b;
    QL_FOR_MEMBERS (parity, ql_parities(sites))
        for (int first = 0; first < out->shape.count; first += QL_MAX_BATCH) {
            const ql_batch to = ql_field_batch(out, parity, first),
                           from = ql_field_batch(x, parity, first),
                           added = ql_field_batch(y ? y : x, parity, first);
            ql_batch_combine(&to, ql_field_members(out, first, QL_MAX_BATCH), ql_for_all(a).of,
                             &from, second, y ? &added : NULL, NULL);
        }
    return ql_wait(out->lattice);
}

static ql_status dot(const ql_field *x, ql_sites sites, const ql_field *y, double (*products)[2])
{
    QL_TRY(check_like(x, y, sites));
    QL_TRY(ql_check_alike(x, y));
    QL_REQUIRE(products, "the place for the products is NULL");
    for (int first = 0; first < x->shape.count; first += QL_MAX_BATCH) {
        const unsigned members = ql_field_members(x, first, QL_MAX_BATCH);
        ql_member_sums sums[2] = {0};
        QL_FOR_MEMBERS (parity, ql_parities(sites)) {
            const ql_batch left = ql_field_batch(x, parity, first),
                           right = ql_field_batch(y, parity, first);
            ql_batch_dot(&left, members, &right, &sums[parity]);
        }
        QL_FOR_MEMBERS (m, members)
            for (int i = 0; i < 2; i++)
                products[first + m][i] = sums[QL_EVEN].of[m][1 + i] + sums[QL_ODD].of[m][1 + i];
    }
    return ql_wait(x->lattice);
}

ql_status ql_field_combine(ql_field *out, ql_sites sites, double a, const ql_field *x, double b,
                           const ql_field *y)
{
    return ql_agree(out ? out->lattice : NULL, ql_combine_fields(out, sites, a, x, b, y));
}

ql_status ql_field_dot(const ql_field *x, ql_sites sites, const ql_field *y, double (*products)[2])
{
    return ql_agree(x ? x->lattice : NULL, dot(x, sites, y, products));
}

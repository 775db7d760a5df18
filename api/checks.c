#include "api/checks.h"

ql_status ql_check_field(const ql_operator *op, const char *role, const ql_field *field,
                         ql_sites sites)
{
    static const char *const site_names[] = {"the even sites", "the odd sites", "all sites"};
    QL_REQUIRE(field, "the %s field is NULL", role);
    QL_REQUIRE(field->lattice == op->lattice, "the %s field belongs to another lattice", role);
    const ql_field_shape wanted = ql_operator_field_shape(op), shape = field->shape;
    QL_REQUIRE(shape.spins == wanted.spins && shape.colours == wanted.colours,
               "the %s field has %d spins and %d colours, but the operator needs %d and %d", role,
               shape.spins, shape.colours, wanted.spins, wanted.colours);
    QL_REQUIRE(shape.sites == QL_ALL_SITES || shape.sites == sites,
               "the %s field has only %s, but %s are needed", role, site_names[shape.sites],
               site_names[sites]);
    return QL_OK;
}

ql_status ql_check_alike(const ql_field *first, const ql_field *second)
{
    QL_REQUIRE(first->shape.count == second->shape.count,
               "the fields hold different numbers of vectors: %d and %d", first->shape.count,
               second->shape.count);
    QL_REQUIRE(first->shape.precision == second->shape.precision,
               "the fields differ in precision: %d and %d bits", 64 >> first->shape.precision,
               64 >> second->shape.precision);
    return QL_OK;
}

ql_status ql_check_parity(ql_sites parity)
{
    QL_REQUIRE(parity == QL_EVEN || parity == QL_ODD, "the parity must be QL_EVEN or QL_ODD");
    return QL_OK;
}

ql_status ql_agree_on_links(const ql_links *links, ql_status status)
{
    return ql_agree(links ? ql_links_lattice(links) : NULL, status);
}

#include "api/checks.h"
#include "core/loader.h"

#include <math.h>
#include <quarkline/plugin/covariant.h>

/* The work may send no message, so the ranks vote now, before any of them changes a field. */
static ql_status load(ql_lattice *lattice, const ql_covariant_interface **covariant)
{
    QL_TRY(ql_plugin_interface("covariant", "covariant", (const void **)covariant));
    return ql_ranks_vote(lattice->ranks);
}

/* `links` may be NULL. */
static ql_status check_field(const ql_links *links, const char *role, const ql_field *field)
{
    QL_REQUIRE(field, "the %s field is NULL", role);
    const ql_field_shape shape = field->shape;
    QL_REQUIRE(shape.precision != QL_HALF, "the %s field must be in double or single precision",
               role);
    QL_EXPECT_SAME(field->lattice->ranks, shape.spins, shape.colours, shape.count, shape.sites,
                   shape.precision);
    if (!links)
        return QL_OK;
    QL_REQUIRE(ql_links_lattice(links) == field->lattice,
               "the %s field and the links belong to different lattices", role);
    QL_REQUIRE(ql_links_colours(links) == shape.colours,
               "the %s field has %d colours, but the links have %d", role, shape.colours,
               ql_links_colours(links));
    return QL_OK;
}

static ql_status check_pair(const ql_links *links, const ql_field *out, const ql_field *in)
{
    QL_TRY(check_field(links, "output", out));
    QL_TRY(check_field(links, "input", in));
    QL_REQUIRE(out != in, "a shift cannot be done in place: use two fields");
    QL_REQUIRE(out->lattice == in->lattice, "the fields belong to different lattices");
    QL_REQUIRE(out->shape.spins == in->shape.spins && out->shape.colours == in->shape.colours,
               "the output field has %d spins and %d colours, but the input has %d and %d",
               out->shape.spins, out->shape.colours, in->shape.spins, in->shape.colours);
    return ql_check_alike(out, in);
}

/* Any argument that is there names the ranks that have to hear of a missing one. */
static ql_status agree(const ql_links *links, const ql_field *first, const ql_field *second,
                       ql_status status)
{
    const ql_field *field = first ? first : second;
    return field ? ql_agree(field->lattice, status) : ql_agree_on_links(links, status);
}

static ql_status shift(const ql_links *links, ql_leg_weights weights, ql_field *out,
                       const ql_field *in)
{
    QL_REQUIRE(links, "the links are NULL");
    QL_TRY(check_pair(links, out, in));
    QL_REQUIRE(in->shape.sites == QL_ALL_SITES || in->shape.sites + out->shape.sites == QL_ODD,
               "a shift changes parity, and the input field lacks sites that the output needs");
    for (int mu = 0; mu < 4; mu++) {
        QL_REQUIRE(isfinite(weights.forward[mu]) && isfinite(weights.backward[mu]),
                   "a weight in %c is not finite", "xyzt"[mu]);
        QL_EXPECT_SAME(in->lattice->ranks, weights.forward[mu], weights.backward[mu]);
    }
    const ql_covariant_interface *covariant = NULL;
    QL_TRY(load(in->lattice, &covariant));
    return covariant->shift(links, weights, out, in);
}

ql_status ql_covariant_shift(const ql_links *links, ql_leg_weights weights, ql_field *out,
                             const ql_field *in)
{
    return agree(links, out, in, shift(links, weights, out, in));
}

static ql_status smear(const ql_links *links, ql_gaussian_smearing smearing, ql_field *field)
{
    QL_REQUIRE(links, "the links are NULL");
    QL_TRY(check_field(links, "smeared", field));
    QL_REQUIRE(smearing.two_link || field->shape.sites == QL_ALL_SITES,
               "one-link smearing needs a field on all sites");
    QL_REQUIRE(isfinite(smearing.width), "the smearing width is %g: it must be finite",
               smearing.width);
    QL_REQUIRE(smearing.steps >= 0, "the number of smearing steps is negative: %d", smearing.steps);
    const int slices = field->lattice->grid.extents[3];
    QL_REQUIRE(!smearing.one_slice || (smearing.slice >= 0 && smearing.slice < slices),
               "time slice %d: it must be 0 to %d", smearing.slice, slices - 1);
    QL_EXPECT_SAME(field->lattice->ranks, smearing.width, smearing.steps, smearing.two_link,
                   smearing.one_slice ? smearing.slice : -1);
    const ql_covariant_interface *covariant = NULL;
    QL_TRY(load(field->lattice, &covariant));
    return covariant->smear(links, smearing, field);
}

ql_status ql_covariant_smear(const ql_links *links, ql_gaussian_smearing smearing, ql_field *field)
{
    return agree(links, field, NULL, smear(links, smearing, field));
}

static ql_status spin_taste(const ql_links *links, ql_spin_taste gammas, ql_field *out,
                            const ql_field *in)
{
    QL_REQUIRE(gammas.spin < 16 && gammas.taste < 16, "spin %d and taste %d: each must be 0 to 15",
               (int)gammas.spin, (int)gammas.taste);
    QL_REQUIRE(links || gammas.spin == gammas.taste,
               "spin %u with taste %u is not local, but the links are NULL", gammas.spin,
               gammas.taste);
    QL_TRY(check_pair(links, out, in));
    QL_REQUIRE(in->shape.spins == 1 && in->shape.sites == QL_ALL_SITES &&
                   out->shape.sites == QL_ALL_SITES,
               "a spin-taste operator needs fields of one spin on all sites");
    QL_EXPECT_SAME(in->lattice->ranks, gammas.spin, gammas.taste, gammas.origin[0],
                   gammas.origin[1], gammas.origin[2], gammas.origin[3]);
    const ql_covariant_interface *covariant = NULL;
    QL_TRY(load(in->lattice, &covariant));
    return covariant->spin_taste(links, gammas, out, in);
}

ql_status ql_covariant_spin_taste(const ql_links *links, ql_spin_taste gammas, ql_field *out,
                                  const ql_field *in)
{
    return agree(links, out, in, spin_taste(links, gammas, out, in));
}

#include "api/checks.h"
#include "core/loader.h"
#include "core/members.h"

#include <limits.h>
#include <math.h>
#include <quarkline/plugin/contract.h>

int ql_contraction_channels(ql_contraction kind)
{
    return kind == QL_CONTRACT_INNER ? 1 : kind == QL_CONTRACT_NUCLEON ? 2 : QL_GAMMA_COUNT;
}

/* The vote keeps every rank from writing unless all will. */
static ql_status load(ql_lattice *lattice, const ql_contract_interface **contract)
{
    QL_TRY(ql_plugin_interface("contract", "contract", (const void **)contract));
    return ql_ranks_vote(lattice->ranks);
}

static ql_status check_operands(const ql_field *left, const ql_field *right, ql_contraction kind,
                                ql_result_mode mode, unsigned parities)
{
    QL_REQUIRE(kind <= QL_CONTRACT_NUCLEON, "unknown contraction %d", (int)kind);
    QL_REQUIRE(mode <= QL_RESULT_SUBTRACT, "unknown result mode %d", (int)mode);
    QL_REQUIRE(left->lattice == right->lattice,
               "the left and right fields belong to different lattices");
    const ql_field_shape shape = left->shape, other = right->shape;
    QL_REQUIRE(shape.spins == other.spins && shape.colours == other.colours,
               "the left field has %d spins and %d colours, but the right one has %d and %d",
               shape.spins, shape.colours, other.spins, other.colours);
    QL_TRY(ql_check_alike(left, right));
    QL_REQUIRE(shape.precision != QL_HALF, "contractions need double or single precision");
    const unsigned lacking = parities & ~(ql_parities(shape.sites) & ql_parities(other.sites));
    QL_REQUIRE(!lacking, "the contraction covers the %s sites, which a field lacks",
               ql_has(lacking, QL_EVEN) ? "even" : "odd");
    const int spins = kind == QL_CONTRACT_STAGGERED_MESONS ? 1 : 4;
    QL_REQUIRE(kind == QL_CONTRACT_INNER || shape.spins == spins,
               "this contraction needs fields of %d spins, not %d", spins, shape.spins);
    QL_REQUIRE(kind != QL_CONTRACT_NUCLEON || shape.colours == 3,
               "a nucleon needs 3 colours, not %d", shape.colours);
    QL_REQUIRE(kind != QL_CONTRACT_NUCLEON || shape.count == 12,
               "a nucleon needs propagators of 12 vectors, not %d", shape.count);
    QL_REQUIRE(kind != QL_CONTRACT_MESONS || shape.count % 4 == 0,
               "mesons need propagators with 4 vectors for each source colour, not %d in all",
               shape.count);
    QL_EXPECT_SAME(left->lattice->ranks, kind, mode, parities, shape.spins, shape.colours,
                   shape.count, shape.precision);
    return QL_OK;
}

static ql_status check_site_output(const ql_field *out, const ql_field *left, const ql_field *right,
                                   ql_contraction kind)
{
    QL_REQUIRE(kind <= QL_CONTRACT_INNER, "mesons and the nucleon are only summed over slices");
    QL_REQUIRE(out->lattice == left->lattice, "the output field belongs to another lattice");
    QL_REQUIRE(out != left && out != right, "the output field must differ from the other two");
    QL_REQUIRE(out->shape.spins == 1 && out->shape.colours == ql_contraction_channels(kind),
               "the output field has %d spins and %d colours, but this contraction needs 1 and %d",
               out->shape.spins, out->shape.colours, ql_contraction_channels(kind));
    return ql_check_alike(out, left);
}

static ql_status contract_sites(ql_field *out, const ql_field *left, const ql_field *right,
                                ql_site_contraction how)
{
    QL_REQUIRE(out && left && right, "ql_contract_sites was given NULL");
    if (how.on_one_parity)
        QL_TRY(ql_check_parity(how.parity));
    const unsigned parities = ql_parities(how.on_one_parity ? how.parity : out->shape.sites);
    QL_REQUIRE(parities & ql_parities(out->shape.sites), "the output field lacks the %s sites",
               how.parity == QL_EVEN ? "even" : "odd");
    QL_TRY(check_operands(left, right, how.kind, how.mode, parities));
    QL_TRY(check_site_output(out, left, right, how.kind));
    const int slices = out->lattice->grid.extents[3];
    QL_REQUIRE(!how.on_one_slice || (how.time_slice >= 0 && how.time_slice < slices),
               "time slice %d is out of range: the lattice has 0 to %d", how.time_slice,
               slices - 1);
    QL_REQUIRE(how.basis <= QL_BASIS_UKQCD, "unknown gamma basis %d", (int)how.basis);
    QL_REQUIRE(how.kind != QL_CONTRACT_INSERTIONS || how.basis == QL_BASIS_DEGRAND_ROSSI,
               "gamma insertions need the library's own basis: convert the fields on import");
    QL_EXPECT_SAME(out->lattice->ranks, how.on_one_slice ? how.time_slice : -1, how.basis);
    const ql_contract_interface *contract = NULL;
    QL_TRY(load(out->lattice, &contract));
    return contract->sites(out, left, right, &how, parities);
}

ql_status ql_contract_sites(ql_field *out, const ql_field *left, const ql_field *right,
                            ql_site_contraction how)
{
    return ql_agree(out ? out->lattice : NULL, contract_sites(out, left, right, how));
}

static ql_status check_place(const ql_lattice *lattice, int direction, const int origin[4])
{
    QL_REQUIRE(direction >= 0 && direction < 4, "direction %d: it must be 0 to 3", direction);
    QL_EXPECT_SAME(lattice->ranks, direction, origin[0], origin[1], origin[2], origin[3]);
    return QL_OK;
}

static ql_status check_momenta(const ql_lattice *lattice, const ql_slice_contraction *how)
{
    const int *extents = lattice->grid.extents;
    QL_REQUIRE(how->momentum_count > 0 && how->momenta, "a list of %d momenta%s",
               how->momentum_count, how->momenta ? "" : " that is NULL");
    const double slices = (double)extents[0] + extents[1] + extents[2] + extents[3];
    QL_REQUIRE(2 * QL_GAMMA_COUNT * QL_LANES * slices * how->momentum_count <= INT_MAX,
               "%d momenta are too many for one call", how->momentum_count);
    for (int i = 0; i < how->momentum_count; i++)
        for (int mu = 0; mu < 4; mu++) {
            const ql_momentum *momentum = &how->momenta[i];
            QL_REQUIRE(fabs(momentum->p[mu]) <= INT_MAX, "momentum %d has the component %g", i,
                       momentum->p[mu]);
            QL_REQUIRE(momentum->wave[mu] <= QL_WAVE_I_SIN, "momentum %d has the unknown wave %d",
                       i, (int)momentum->wave[mu]);
            QL_EXPECT_SAME(lattice->ranks, momentum->p[mu], momentum->wave[mu]);
        }
    return QL_OK;
}

static ql_status contract_slices(const ql_field *left, const ql_field *right,
                                 const ql_slice_contraction *given, double *out)
{
    static const ql_momentum at_rest;
    QL_REQUIRE(left && right && given && out, "ql_contract_slices was given NULL");
    ql_slice_contraction how = *given;
    if (!how.momenta && how.momentum_count == 0) {
        how.momenta = &at_rest;
        how.momentum_count = 1;
    }
    QL_TRY(check_operands(left, right, how.kind, how.mode, QL_BOTH_PARITIES));
    QL_TRY(check_place(left->lattice, how.direction, how.origin));
    QL_TRY(check_momenta(left->lattice, &how));
    const ql_contract_interface *contract = NULL;
    QL_TRY(load(left->lattice, &contract));
    return contract->slices(left, right, &how, out);
}

ql_status ql_contract_slices(const ql_field *left, const ql_field *right,
                             const ql_slice_contraction *how, double *out)
{
    return ql_agree(left ? left->lattice : NULL, contract_slices(left, right, how, out));
}

static ql_status fill_source(ql_field *field, ql_source source)
{
    QL_REQUIRE(field, "the field is NULL");
    QL_REQUIRE(source.kind <= QL_SOURCE_Z2_VOLUME, "unknown kind of source %d", (int)source.kind);
    QL_TRY(check_place(field->lattice, source.direction, source.origin));
    const int *extents = field->lattice->grid.extents;
    for (int mu = 0; mu < 4; mu++)
        QL_REQUIRE(source.origin[mu] >= 0 && source.origin[mu] < extents[mu],
                   "the source's origin %c=%d is out of range: the lattice has 0 to %d", "xyzt"[mu],
                   source.origin[mu], extents[mu] - 1);
    QL_EXPECT_SAME(field->lattice->ranks, source.kind, source.corners, (uint32_t)source.seed,
                   (uint32_t)(source.seed >> 32));
    const ql_contract_interface *contract = NULL;
    QL_TRY(load(field->lattice, &contract));
    return contract->source(field, &source, ql_parities(field->shape.sites));
}

ql_status ql_source_fill(ql_field *field, ql_source source)
{
    return ql_agree(field ? field->lattice : NULL, fill_source(field, source));
}

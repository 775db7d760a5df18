#include "api/checks.h"
#include "core/hash.h"
#include "core/loader.h"

#include <math.h>
#include <quarkline/plugin/staggered.h>
#include <string.h>

static ql_status load(bool has_arguments, const ql_staggered_links_interface **staggered)
{
    QL_REQUIRE(has_arguments, "a ql_staggered call was given NULL");
    return ql_plugin_interface("staggered", "staggered-links", (const void **)staggered);
}

ql_status ql_staggered_apply_phases(ql_links *links, const char *convention,
                                    const double boundary[4])
{
    const ql_staggered_links_interface *staggered = NULL;
    const ql_status status = load(links && convention && boundary, &staggered);
    if (status == QL_OK)
        QL_EXPECT_SAME(ql_links_lattice(links)->ranks, boundary[0], boundary[1], boundary[2],
                       boundary[3], (uint32_t)ql_hash(0, convention, strlen(convention)));
    return ql_agree_on_links(
        links, status == QL_OK ? staggered->apply_phases(links, convention, boundary) : status);
}

/* Weights of zero leave out passes and their messages, so ranks must not differ in them. */
static void expect_same_weights(const ql_links *links, ql_path_weights w)
{
    if (links)
        QL_EXPECT_SAME(ql_links_lattice(links)->ranks, w.one_link, w.naik, w.three_staple,
                       w.five_staple, w.seven_staple, w.lepage);
}

ql_status ql_staggered_smear(const ql_links *links, ql_path_weights weights, ql_links *fat,
                             ql_links *long_links)
{
    expect_same_weights(links, weights);
    if (links)
        QL_EXPECT_SAME(ql_links_lattice(links)->ranks, long_links != NULL);
    const ql_staggered_links_interface *staggered = NULL;
    const ql_status status = load(links && fat, &staggered);
    return ql_agree_on_links(
        links, status == QL_OK ? staggered->smear(links, weights, fat, long_links) : status);
}

ql_status ql_staggered_project(ql_links *links)
{
    const ql_staggered_links_interface *staggered = NULL;
    const ql_status status = load(links, &staggered);
    return ql_agree_on_links(links, status == QL_OK ? staggered->project(links) : status);
}

static ql_status check_vectors(const ql_lattice *lattice, const ql_field *field, ql_sites parity)
{
    const char *role = parity == QL_EVEN ? "even" : "odd";
    const ql_field_shape shape = field->shape;
    QL_REQUIRE(field->lattice == lattice, "the force's %s field belongs to another lattice", role);
    QL_REQUIRE(shape.spins == 1 && shape.colours == 3 && shape.precision == QL_DOUBLE,
               "the force's %s field has %d spins, %d colours and %d bits, but needs 1, 3 and 64",
               role, shape.spins, shape.colours, 64 >> shape.precision);
    QL_REQUIRE(shape.sites == QL_ALL_SITES || shape.sites == parity,
               "the force's %s field has no %s sites", role, role);
    return QL_OK;
}

/* There are `each` weights for a vector. */
static ql_status load_for_force(bool has_links, const ql_links *momenta, ql_force_vectors vectors,
                                const double *weights, int each, double dt,
                                const ql_staggered_links_interface **staggered)
{
    QL_TRY(load(has_links && momenta && vectors.even && vectors.odd && weights, staggered));
    const ql_lattice *lattice = ql_links_lattice(momenta);
    QL_TRY(check_vectors(lattice, vectors.even, QL_EVEN));
    QL_TRY(check_vectors(lattice, vectors.odd, QL_ODD));
    QL_TRY(ql_check_alike(vectors.even, vectors.odd));
    for (int i = 0; i < each * vectors.even->shape.count; i++) {
        QL_REQUIRE(isfinite(weights[i]), "the weight of vector %d is not finite", i / each);
        QL_EXPECT_SAME(lattice->ranks, weights[i], dt);
    }
    return QL_OK;
}

ql_status ql_staggered_one_link_force(ql_links *momenta, const ql_links *links,
                                      ql_force_vectors vectors, const double *weights, double dt)
{
    const ql_staggered_links_interface *staggered = NULL;
    ql_status status = load_for_force(links, momenta, vectors, weights, 1, dt, &staggered);
    if (status == QL_OK)
        status = staggered->one_link_force(momenta, links, vectors, weights, dt);
    return ql_agree_on_links(momenta, status);
}

ql_status ql_staggered_hisq_force(ql_links *momenta, ql_hisq_links links, ql_force_vectors vectors,
                                  const ql_hisq_weights *weights, double dt)
{
    expect_same_weights(momenta, links.first);
    expect_same_weights(momenta, links.second);
    if (momenta)
        QL_EXPECT_SAME(ql_links_lattice(momenta)->ranks, links.filter);
    const ql_staggered_links_interface *staggered = NULL;
    ql_status status = load_for_force(links.thin && links.smeared && links.projected, momenta,
                                      vectors, (const double *)weights, 3, dt, &staggered);
    if (status == QL_OK)
        status = staggered->hisq_force(momenta, links, vectors, weights, dt);
    return ql_agree_on_links(momenta, status);
}

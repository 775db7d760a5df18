#include "api/checks.h"
#include "core/loader.h"

#include <quarkline/plugin/gauge.h>

static ql_status load(bool has_arguments, const ql_gauge_interface **gauge)
{
    QL_REQUIRE(has_arguments, "a ql_gauge call was given NULL");
    return ql_plugin_interface("gauge", "gauge", (const void **)gauge);
}

ql_status ql_gauge_plaquette(const ql_links *links, ql_plaquette *out)
{
    const ql_gauge_interface *gauge = NULL;
    const ql_status status = load(links && out, &gauge);
    return ql_agree_on_links(links, status == QL_OK ? gauge->plaquette(links, out) : status);
}

ql_status ql_gauge_polyakov_loop(const ql_links *links, int direction, double trace[2])
{
    const ql_gauge_interface *gauge = NULL;
    if (links)
        QL_EXPECT_SAME(ql_links_lattice(links)->ranks, direction);
    const ql_status status = load(links && trace, &gauge);
    return ql_agree_on_links(links, status == QL_OK ? gauge->polyakov_loop(links, direction, trace)
                                                    : status);
}

ql_status ql_gauge_kinetic_energy(const ql_links *momenta, double *out)
{
    const ql_gauge_interface *gauge = NULL;
    const ql_status status = load(momenta && out, &gauge);
    return ql_agree_on_links(momenta,
                             status == QL_OK ? gauge->kinetic_energy(momenta, out) : status);
}

ql_status ql_gauge_reunitarise(ql_links *links)
{
    const ql_gauge_interface *gauge = NULL;
    const ql_status status = load(links, &gauge);
    return ql_agree_on_links(links, status == QL_OK ? gauge->reunitarise(links) : status);
}

ql_status ql_gauge_heat_bath(ql_links *links, ql_heat_bath sweep)
{
    if (links)
        QL_EXPECT_SAME(ql_links_lattice(links)->ranks, sweep.beta, (double)sweep.seed, sweep.sweep,
                       sweep.over_relaxations);
    const ql_gauge_interface *gauge = NULL;
    const ql_status status = load(links, &gauge);
    return ql_agree_on_links(links, status == QL_OK ? gauge->heat_bath(links, sweep) : status);
}

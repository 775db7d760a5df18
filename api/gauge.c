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
    QL_TRY(load(links && out, &gauge));
    return gauge->plaquette(links, out);
}

ql_status ql_gauge_polyakov_loop(const ql_links *links, int direction, double trace[2])
{
    const ql_gauge_interface *gauge = NULL;
    QL_TRY(load(links && trace, &gauge));
    return gauge->polyakov_loop(links, direction, trace);
}

ql_status ql_gauge_kinetic_energy(const ql_links *momenta, double *out)
{
    const ql_gauge_interface *gauge = NULL;
    QL_TRY(load(momenta && out, &gauge));
    return gauge->kinetic_energy(momenta, out);
}

ql_status ql_gauge_reunitarise(ql_links *links)
{
    const ql_gauge_interface *gauge = NULL;
    QL_TRY(load(links, &gauge));
    return gauge->reunitarise(links);
}

ql_status ql_gauge_heat_bath(ql_links *links, ql_heat_bath sweep)
{
    const ql_gauge_interface *gauge = NULL;
    QL_TRY(load(links, &gauge));
    return gauge->heat_bath(links, sweep);
}

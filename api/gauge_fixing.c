#include "api/checks.h"
#include "core/loader.h"

#include <quarkline/plugin/gauge_fixing.h>

static ql_status fix(ql_links *links, ql_gauge_fixing how, ql_gauge_fixing_result *result)
{
    QL_REQUIRE(links && result, "ql_gauge_fix was given NULL");
    QL_EXPECT_SAME(ql_links_lattice(links)->ranks, how.directions, how.boost, how.max_sweeps,
                   how.target.change, how.target.theta);
    const ql_gauge_fixing_interface *fixing = NULL;
    QL_TRY(ql_plugin_interface("gaugefix", "gauge-fixing", (const void **)&fixing));
    return fixing->fix(links, how, result);
}

ql_status ql_gauge_fix(ql_links *links, ql_gauge_fixing how, ql_gauge_fixing_result *result)
{
    return ql_agree_on_links(links, fix(links, how, result));
}

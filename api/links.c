#include "api/checks.h"

#include <string.h>

static ql_status apply_boundary(ql_links *links, const double boundary[4])
{
    QL_REQUIRE(links && boundary, "ql_links_apply_boundary was given NULL");
    QL_EXPECT_SAME(ql_links_lattice(links)->ranks, boundary[0], boundary[1], boundary[2],
                   boundary[3]);
    ql_link_phases phases = {0};
    memcpy(phases.boundary, boundary, sizeof phases.boundary);
    return ql_links_apply_phases(links, &phases);
}

ql_status ql_links_apply_boundary(ql_links *links, const double boundary[4])
{
    return ql_agree_on_links(links, apply_boundary(links, boundary));
}

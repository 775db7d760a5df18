#include "core/loader.h"

#include <quarkline/plugin/staggered.h>

static ql_status load(bool has_arguments, const ql_staggered_links_interface **staggered)
{
    QL_REQUIRE(has_arguments, "a ql_staggered call was given NULL");
    return ql_plugin_interface("staggered", "staggered-links", (const void **)staggered);
}

ql_status ql_staggered_apply_phases(ql_links *links, const char *convention,
                                    const double boundary[4])
{
    const ql_staggered_links_interface *staggered = NULL;
    QL_TRY(load(links && convention && boundary, &staggered));
    return staggered->apply_phases(links, convention, boundary);
}

ql_status ql_staggered_smear(const ql_links *links, ql_path_weights weights, ql_links *fat,
                             ql_links *long_links)
{
    const ql_staggered_links_interface *staggered = NULL;
    QL_TRY(load(links && fat, &staggered));
    return staggered->smear(links, weights, fat, long_links);
}

ql_status ql_staggered_project(ql_links *links)
{
    const ql_staggered_links_interface *staggered = NULL;
    QL_TRY(load(links, &staggered));
    return staggered->project(links);
}

#include "api/checks.h"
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
    const ql_status status = load(links && convention && boundary, &staggered);
    return ql_agree_on_links(
        links, status == QL_OK ? staggered->apply_phases(links, convention, boundary) : status);
}

ql_status ql_staggered_smear(const ql_links *links, ql_path_weights weights, ql_links *fat,
                             ql_links *long_links)
{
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

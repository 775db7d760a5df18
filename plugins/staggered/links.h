/* Link construction, as <quarkline/staggered.h> describes it. */
#ifndef QL_STAGGERED_LINKS_H
#define QL_STAGGERED_LINKS_H

#include <quarkline/plugin/plugin.h>
#include <quarkline/staggered.h>

ql_status staggered_apply_phases(ql_links *links, const char *convention, const double boundary[4]);
ql_status staggered_smear(const ql_links *links, ql_path_weights weights, ql_links *fat,
                          ql_links *long_links);
ql_status staggered_project(ql_links *links);

#endif

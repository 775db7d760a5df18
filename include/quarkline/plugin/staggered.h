/* The interface "staggered-links", behind <quarkline/staggered.h>. Only long links may be NULL. */
#ifndef QUARKLINE_PLUGIN_STAGGERED_H
#define QUARKLINE_PLUGIN_STAGGERED_H

#include <quarkline/staggered.h>

typedef struct {
    ql_status (*apply_phases)(ql_links *links, const char *convention, const double boundary[4]);
    ql_status (*smear)(const ql_links *links, ql_path_weights weights, ql_links *fat,
                       ql_links *long_links);
    ql_status (*project)(ql_links *links);
    ql_status (*one_link_force)(ql_links *momenta, const ql_links *links, ql_force_vectors vectors,
                                const double *weights, double dt);
    ql_status (*hisq_force)(ql_links *momenta, ql_hisq_links links, ql_force_vectors vectors,
                            const ql_hisq_weights *weights, double dt);
} ql_staggered_links_interface;

#endif

/* The forces, as <quarkline/staggered.h> describes them. Vectors and their weights come checked. */
#ifndef QL_STAGGERED_FORCE_H
#define QL_STAGGERED_FORCE_H

#include <quarkline/staggered.h>

ql_status staggered_one_link_force(ql_links *momenta, const ql_links *links,
                                   ql_force_vectors vectors, const double *weights, double dt);
ql_status staggered_hisq_force(ql_links *momenta, ql_hisq_links links, ql_force_vectors vectors,
                               const ql_hisq_weights *weights, double dt);

#endif

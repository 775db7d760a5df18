/* Loops and molecular dynamics, as <quarkline/gauge.h> describes them. Loops come checked. */
#ifndef QL_GAUGE_DYNAMICS_H
#define QL_GAUGE_DYNAMICS_H

#include <quarkline/gauge.h>

ql_status gauge_rescale(ql_links *out, const ql_links *in, double factor, const double turns[4]);
ql_status gauge_loop_traces(const ql_links *links, int count, const ql_loop *loops, double *traces);
ql_status gauge_force(ql_links *momenta, const ql_links *links, int count, const ql_loop *loops,
                      double dt);
ql_status gauge_update(ql_links *links, const ql_links *momenta, double dt,
                       ql_exponential exponential);

#endif

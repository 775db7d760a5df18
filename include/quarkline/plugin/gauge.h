/* The interface "gauge", behind <quarkline/gauge.h>. No argument is NULL. */
#ifndef QUARKLINE_PLUGIN_GAUGE_H
#define QUARKLINE_PLUGIN_GAUGE_H

#include <quarkline/gauge.h>

typedef struct {
    ql_status (*plaquette)(const ql_links *links, ql_plaquette *out);
    ql_status (*polyakov_loop)(const ql_links *links, int direction, double trace[2]);
    ql_status (*kinetic_energy)(const ql_links *momenta, double *out);
    ql_status (*reunitarise)(ql_links *links);
    ql_status (*heat_bath)(ql_links *links, ql_heat_bath sweep);
    ql_status (*rescale)(ql_links *out, const ql_links *in, double factor, const double turns[4]);
    ql_status (*loop_traces)(const ql_links *links, int count, const ql_loop *loops,
                             double *traces);
    ql_status (*force)(ql_links *momenta, const ql_links *links, int count, const ql_loop *loops,
                       double dt);
    ql_status (*update)(ql_links *links, const ql_links *momenta, double dt,
                        ql_exponential exponential);
} ql_gauge_interface;

#endif

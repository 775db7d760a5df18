/* Measurements and updates of links. These calls load the gauge plugin. The first three take any
 * number N of colours, and the others only 3. */
#ifndef QUARKLINE_GAUGE_H
#define QUARKLINE_GAUGE_H

#include <quarkline/quarkline.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Means of Re tr / N, so 1 for unit links. */
typedef struct {
    double all, spatial, temporal;
} ql_plaquette;

QL_API ql_status ql_gauge_plaquette(const ql_links *links, ql_plaquette *out);

/* The mean trace (re, im) of the loops that wind round `direction`; N for unit links. */
QL_API ql_status ql_gauge_polyakov_loop(const ql_links *links, int direction, double trace[2]);

/* The sum over links of tr(P^+ P) / 2. */
QL_API ql_status ql_gauge_kinetic_energy(const ql_links *momenta, double *out);

/* Orthonormalises the first two rows and rebuilds the third, as MILC does. */
QL_API ql_status ql_gauge_reunitarise(ql_links *links);

typedef struct {
    double beta;
    uint64_t seed;
    uint32_t sweep;       /* with the seed, names the random numbers: count it up */
    int over_relaxations; /* passes before the heat-bath pass */
} ql_heat_bath;

/* One sweep for the Wilson gauge action. The result does not depend on the thread count. */
QL_API ql_status ql_gauge_heat_bath(ql_links *links, ql_heat_bath sweep);

#ifdef __cplusplus
}
#endif
#endif

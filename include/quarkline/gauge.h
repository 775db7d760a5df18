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

/* out = factor exp(i pi turns[mu]) in, along each direction mu. `turns` may be NULL, and out may be
 * in. A factor of 1 copies, and 0 clears momenta. */
QL_API ql_status ql_gauge_rescale(ql_links *out, const ql_links *in, double factor,
                                  const double turns[4]);

/* ---- Loops ---- */

enum { QL_MAX_LOOP_LENGTH = 256, QL_SYMANZIK_LOOPS = 34 };

/* Steps 1, 2, 3, 4 go forward along x, y, z, t, and their negatives backward. They must lead back
 * to the start, which they may do by winding round the lattice. */
typedef struct {
    double weight;
    int length;
    int8_t steps[QL_MAX_LOOP_LENGTH];
} ql_loop;

/* Lists the loops of the first `kinds` (1 to 3) of the Symanzik action, with a weight for each
 * kind: 6 plaquettes, 12 rectangles, and 16 loops (a, b, c, -a, -b, -c). Returns how many, which is
 * 0 for any other `kinds`. */
QL_API int ql_gauge_symanzik_loops(int kinds, const double *weights,
                                   ql_loop loops[QL_SYMANZIK_LOOPS]);

/* traces[2 k] and traces[2 k + 1] are the sum over sites of weight tr(loop k), as re and im. */
QL_API ql_status ql_gauge_loop_traces(const ql_links *links, int count, const ql_loop *loops,
                                      double *traces);

/* ---- Molecular dynamics ----
 *
 * Momenta P are traceless anti-Hermitian matrices, held as links, so a trajectory stays on the
 * device. TA is the traceless anti-Hermitian part. For an action S, a force adds the F that has
 * sum tr(Z F) = dt dS/da under U -> exp(a Z) U, and then takes TA of the sum. */

/* The force of S = -sum over sites and loops of weight Re tr(loop). For the Wilson action the
 * plaquettes' weight is beta / 3. */
QL_API ql_status ql_gauge_force(ql_links *momenta, const ql_links *links, int count,
                                const ql_loop *loops, double dt);

/* The exponential to rounding, or its Taylor series through order 8 as in MILC. */
typedef enum { QL_EXPONENTIAL_EXACT, QL_EXPONENTIAL_ORDER_8 } ql_exponential;

/* U = exp(dt TA(P)) U. The links may carry phases. */
QL_API ql_status ql_gauge_update(ql_links *links, const ql_links *momenta, double dt,
                                 ql_exponential exponential);

#ifdef __cplusplus
}
#endif
#endif

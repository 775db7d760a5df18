/* Landau and Coulomb gauge fixing of SU(3) links, by over-relaxation. This loads the gaugefix
 * plugin. */
#ifndef QUARKLINE_GAUGE_FIXING_H
#define QUARKLINE_GAUGE_FIXING_H

#include <quarkline/quarkline.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The directions whose links are brought near 1, with a bit for each of x, y, z, t. */
enum { QL_COULOMB_GAUGE = 7, QL_LANDAU_GAUGE = 15 };

/* As a target, 0 switches a test off, and both must hold if both are set. */
typedef struct {
    double change; /* of the functional in the last sweep, from the second sweep on */
    double theta;  /* the mean of tr(D^+ D) / 3, for D the traceless divergence of U - U^+ */
} ql_gauge_residual;

typedef struct {
    unsigned directions;
    double boost; /* 1 is plain relaxation and 2 the most; 0 means 1.8 */
    int max_sweeps;
    ql_gauge_residual target;
    /* Optional; called after each sweep. */
    void (*progress)(void *context, int sweeps, double functional, double change);
    void *progress_context;
} ql_gauge_fixing;

/* Not converging is a result, not an error. */
typedef struct {
    bool converged;
    int sweeps;
    double functional; /* the mean of Re tr U / 3 over the directions */
    ql_gauge_residual residual;
} ql_gauge_fixing_result;

/* Applies a gauge transformation to links that carry no staggered phases. */
QL_API ql_status ql_gauge_fix(ql_links *links, ql_gauge_fixing how, ql_gauge_fixing_result *result);

#ifdef __cplusplus
}
#endif
#endif

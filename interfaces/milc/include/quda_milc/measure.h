/* Shifts, smearing and gauge fixing. Include through quda_milc_interface.h. */
#ifndef QUARKLINE_QUDA_MILC_MEASURE_H
#define QUARKLINE_QUDA_MILC_MEASURE_H

/* These calls work in double precision, and see for themselves whether the links have changed, so
 * `solve_precision`, `reload` and `compute_2link` have no effect. src and dst may be one array. */

/* `sides` is 1 for U(x) src(x + direction), 2 for the backward shift and 3 for their mean. */
void qudaShift(int host_precision, int solve_precision, const void *links, const void *src,
               void *dst, int direction, int sides, int reload);

/* Spin and taste have a bit for each of x, y, z, t; if they are equal the links may be NULL. The
 * origin is taken to be even in every direction, since MILC does not pass it. */
void qudaSpinTaste(int host_precision, int solve_precision, const void *links, const void *src,
                   void *dst, int spin, int taste, int reload);

typedef struct {
    int n_steps;
    double width;
    int compute_2link;
    int delete_2link; /* call qudaFreeTwoLink afterwards */
    int t0;           /* the time slice to smear, or negative for all */
    int laplaceDim;   /* must be 3 */
} QudaTwoLinkQuarkSmearArgs_t;

void qudaTwoLinkGaussianSmear(int host_precision, int solve_precision, void *links, void *vector,
                              QudaTwoLinkQuarkSmearArgs_t args);

/* Frees the copy of the links that the calls above keep, if there is one. */
void qudaFreeTwoLink(void);

/* Fixes the site's bare links to Coulomb gauge (3 directions) or Landau gauge (4). The tolerance is
 * for theta, or else for the change of the functional in one step. The links are reunitarised once,
 * at the end: steps do not round them, so `reunitarise_every` has no effect. */
void qudaGaugeFixingOVR(int host_precision, unsigned directions, int max_steps, int print_every,
                        double boost, double tolerance, unsigned reunitarise_every,
                        unsigned stop_on_theta, QudaMILCSiteArg_t *site);

#endif

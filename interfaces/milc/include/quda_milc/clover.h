/* WANT_CL_BCG_GPU. Include through quda_milc_interface.h. */
#ifndef QUARKLINE_QUDA_MILC_CLOVER_H
#define QUARKLINE_QUDA_MILC_CLOVER_H

/* (A - kappa H) solution = source on all sites, from no guess. The links carry their boundary
 * phases, and `clover` holds all of A. Neither `coefficient` nor `clover_inverse` is read. */
void qudaCloverInvert(int host_precision, int solve_precision, double kappa, double coefficient,
                      QudaInvertArgs_t args, double tolerance, double fermilab_tolerance,
                      const void *links, void *clover, void *clover_inverse, void *source,
                      void *solution, double *residual, double *fermilab_residual, int *iterations);

#endif

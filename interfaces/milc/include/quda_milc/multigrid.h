/* WANT_MULTIGRID, served by CG that learns the operator's low modes as it is used. Include through
 * quda_milc_interface.h. */
#ifndef QUARKLINE_QUDA_MILC_MULTIGRID_H
#define QUARKLINE_QUDA_MILC_MULTIGRID_H

/* The handle holds nothing, and the parameter file is not opened. */
void *qudaMultigridCreate(int host_precision, int solve_precision, double mass,
                          QudaInvertArgs_t args, const void *fat, const void *long_links,
                          const char *parameter_file);
void qudaMultigridDestroy(void *handle);

/* (D + 2 mass) solution = source on all sites, from the guess in `solution`. `handle`, `rebuild`
 * and args.evenodd are not read. */
void qudaInvertMG(int host_precision, int solve_precision, double mass, QudaInvertArgs_t args,
                  double tolerance, double fermilab_tolerance, const void *fat,
                  const void *long_links, void *handle, int rebuild, void *source, void *solution,
                  double *residual, double *fermilab_residual, int *iterations);

#endif

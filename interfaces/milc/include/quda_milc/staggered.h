/* WANT_FN_CG_GPU. Include through quda_milc_interface.h. */
#ifndef QUARKLINE_QUDA_MILC_STAGGERED_H
#define QUARKLINE_QUDA_MILC_STAGGERED_H

/* dst = D src on the sites of args.evenodd. The two may be the same array. */
void qudaDslash(int host_precision, int solve_precision, QudaInvertArgs_t args, const void *fat,
                const void *long_links, void *src, void *dst, int *iterations);

/* (4 mass^2 - D^2) solution = source on one parity, starting from the guess in `solution`. */
void qudaInvert(int host_precision, int solve_precision, double mass, QudaInvertArgs_t args,
                double tolerance, double fermilab_tolerance, const void *fat,
                const void *long_links, void *source, void *solution, double *residual,
                double *fermilab_residual, int *iterations);

/* (offsets[i] - D^2) solutions[i] = source on one parity, for any number of offsets in any order.
 */
void qudaMultishiftInvert(int host_precision, int solve_precision, int count, double *offsets,
                          QudaInvertArgs_t args, const double *tolerances,
                          const double *fermilab_tolerances, const void *fat,
                          const void *long_links, void *source, void **solutions, double *residuals,
                          double *fermilab_residuals, int *iterations);

#endif

/* Slice sums of a density, with momenta. */
#ifndef QL_CONTRACT_PROJECTION_H
#define QL_CONTRACT_PROJECTION_H

#include "plugins/contract/kernels/arguments.h"

#include <complex.h>

/* Adds to zeroed sums[momentum][slice][number of the density], over all ranks. Of `how` it reads
 * the direction, origin and momenta. */
ql_status project_density(ql_lattice *lattice, void *const density[2], int numbers,
                          const ql_slice_contraction *how, double complex *sums);

#endif

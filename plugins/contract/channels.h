/* The spin algebra: each channel as a linear combination of the numbers that a kernel forms. */
#ifndef QL_CONTRACT_CHANNELS_H
#define QL_CONTRACT_CHANNELS_H

#include "plugins/contract/kernels/arguments.h"

#include <complex.h>

typedef struct {
    double complex of[QL_GAMMA_COUNT][SPIN_PAIRS];
} channel_weights;

/* `direction` is the one whose gamma matrix defines a nucleon's parity. */
channel_weights weights_of(ql_contraction kind, int direction);

void list_insertions(insertion out[SPINS][SPINS]);

/* Row `spin` of g5 has one entry: the sign returned, in `*column`. */
double gamma5_entry(ql_gamma_basis basis, int spin, int *column);

/* A bit for each direction along which the local staggered meson G x G alternates in sign. */
unsigned staggered_signs(ql_gamma gamma);

#endif

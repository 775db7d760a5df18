#ifndef QL_CONTRACT_ARGUMENTS_H
#define QL_CONTRACT_ARGUMENTS_H

#include <quarkline/contract.h>
#include <quarkline/kernel/arguments.h>

enum { SPINS = 4, SPIN_PAIRS = SPINS * SPINS, ALL_LANES = (1 << QL_LANES) - 1 };

/* Each gamma matrix takes spin a to a ^ k, with the entry phase * (-1)^(the bits of a & z). */
typedef struct {
    int channel;
    ql_number phase;
} insertion;

/* Members are vectors. */
typedef struct {
    ql_vectors out, left, right;
    int spins, colours;
    unsigned lanes; /* of each cell, to be written */
    bool accumulates, stream;
    int left_spin[SPINS]; /* row a is factor[a] times this row of the plain contraction */
    double factor[SPINS];
    insertion insertions[SPINS][SPINS]; /* by k and z */
} site_arguments;

/* A density is a packed double-precision field of one or SPIN_PAIRS numbers a site, of which every
 * channel is a linear combination. Members are parities. */
typedef struct {
    const void *const *left[2], *const *right[2]; /* by parity and vector */
    void *density[2];
    ql_precision precision; /* of the vectors */
    int spins, colours, count;
    bool same; /* left is right */
} density_arguments;

/* A complex number for each lane of a cell, in the same form on every device. */
typedef struct {
    double re[QL_LANES], im[QL_LANES];
} lane_numbers;

/* Axes 0 and 1 span a plane of the lattice of cells, axis 2 counts the planes of a layer, and axis
 * 3 is the slices' direction. */
enum { CHANNEL_GROUP = 4 };
typedef struct {
    void *density[2];
    const uint32_t *cell_at;
    uint32_t extent[4], stride[4];
    const lane_numbers *waves[4]; /* [momentum][place] */
    lane_numbers *plane_sums;     /* [layer][plane][momentum of this pass][channel] */
    lane_numbers *layer_sums;     /* [momentum][layer][channel] */
    uint32_t channels, first_momentum, momenta;
} projection_arguments;

/* Members are vectors, from number `first` on. */
typedef struct {
    ql_vectors out;
    ql_coordinates lattice;
    ql_source source;
    ql_precision precision;
    int numbers, first, parity;
} source_arguments;

#endif

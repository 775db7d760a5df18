#ifndef QL_CLOVER_ARGUMENTS_H
#define QL_CLOVER_ARGUMENTS_H

#include "plugins/wilson/blocks.h"

/* The most that any kernel here needs of its room: three whole blocks. */
#define CLOVER_ROOM_NUMBERS(colours) (12 * (colours) * (colours))

/* Members are parities. Each kernel says what it makes of the factors. */
typedef struct {
    ql_steps steps;
    ql_coordinates lattice;
    ql_matrices links[4];
    ql_matrices in, out[2]; /* blocks */
    void *workspace;
    int colours;
    ql_precision precision; /* of the output */
    double factor[2];
} clover_arguments;

#endif

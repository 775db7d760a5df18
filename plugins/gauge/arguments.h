#ifndef QL_GAUGE_ARGUMENTS_H
#define QL_GAUGE_ARGUMENTS_H

#include <quarkline/gauge.h>
#include <quarkline/kernel/arguments.h>

/* Members are parities. */
typedef struct {
    ql_steps steps;
    ql_coordinates lattice;
    ql_matrices links[4];
    int colours;
    ql_matrices line, longer_line; /* products of links along mu, from each site on */
    int mu;                        /* the direction to update, or to wind round */
    ql_heat_bath sweep;
} gauge_arguments;

/* out = exp(dt TA(momenta)) in, or out = factors[mu] in. */
typedef struct {
    ql_matrices out[4], in[4], momenta[4];
    ql_number factors[4];
    double dt;
    bool exact;
} motion_arguments;

/* A sum of paths from each site is a walk over the tree that their common beginnings make. Each
 * level of the walk has a site, and the sum of the paths that go on from there. */
typedef enum {
    PATH_DESCEND,    /* step along the leg, to a new level */
    PATH_ASCEND,     /* add this level's sum, times the leg's link, to the level above */
    PATH_ADD_LINE,   /* add weights[index] times the links along `length` legs */
    PATH_LOAD_FIELD, /* this level's sum is in fields[index] */
} path_operation;

enum {
    PATH_LEVELS = 6,
    PATH_LINE = 5,
    PATH_INSTRUCTIONS = 256,
    PATH_WEIGHTS = 64,
    PATH_FIELDS = 12
};

typedef struct {
    uint8_t operation, index, length, legs[PATH_LINE];
    bool adds; /* the sum that this adds to already has a term */
} path_instruction;

typedef struct {
    ql_steps steps;
    ql_matrices links[4], fields[PATH_FIELDS];
    ql_matrices out; /* or NULL, for the trace alone */
    bool accumulates;
    int length;
    double weights[PATH_WEIGHTS];
    path_instruction program[PATH_INSTRUCTIONS];
} path_arguments;

#endif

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

#endif

#ifndef QL_GAUGEFIX_ARGUMENTS_H
#define QL_GAUGEFIX_ARGUMENTS_H

#include <quarkline/kernel/arguments.h>

/* Members are parities. */
typedef struct {
    ql_steps steps;
    ql_matrices links[4];
    ql_matrices rotation; /* g(x): the fixed links are g(x) U_mu(x) g(x + mu)^+ */
    unsigned directions;
    double boost; /* or 0, to measure and change nothing */
} gaugefix_arguments;

#endif

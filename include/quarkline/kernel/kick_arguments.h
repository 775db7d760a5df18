#ifndef QUARKLINE_KERNEL_KICK_ARGUMENTS_H
#define QUARKLINE_KERNEL_KICK_ARGUMENTS_H

#include <quarkline/kernel/arguments.h>

/* P = TA(P + dt U G^+), for an action that changes by Re tr(G^+ dU). */
typedef struct {
    ql_matrices momenta[4], links[4], gradient[4];
    double dt;
} ql_kick_arguments;

#endif

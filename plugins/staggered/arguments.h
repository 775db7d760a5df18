#ifndef QL_STAGGERED_ARGUMENTS_H
#define QL_STAGGERED_ARGUMENTS_H

#include <quarkline/kernel/arguments.h>
#include <quarkline/staggered.h>

/* For the fat links of direction mu, and their paths that first step along +-nu. */
typedef struct {
    ql_steps steps;
    ql_matrices links[4];
    ql_matrices inner[4];  /* by direction of the innermost step; entry mu is unused */
    ql_matrices middle[2]; /* for the forward and the backward step along nu */
    ql_matrices out;
    ql_path_weights weights;
    int mu, nu;
    bool first; /* the first nu for this mu */
} smear_arguments;

#endif

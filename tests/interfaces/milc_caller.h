/* A small RHMC program that makes the calls of MILC's ks_imp_rhmc, in its order and on its layouts.
 * Call qudaInit first. Whole fields are lexicographic doubles, and the same on every rank. */
#ifndef QL_TEST_MILC_CALLER_H
#define QL_TEST_MILC_CALLER_H

#include "tests/support/naive_dynamics.h"

#include <quarkline/ranks.h>
#include <quda_milc_interface.h>

/* Two poles without a Naik epsilon, then one with. */
enum { CALLER_TERMS = 3, CALLER_LOOPS = 34 };

typedef struct {
    box shape;
    int precision, volume;
    int *sites; /* which of the whole lattice's lies at each of this rank's places */
    QudaMILCSiteArg_t site;
    double beta, loop_weights[3], epsilon, poles[CALLER_TERMS], residues[CALLER_TERMS];
    void *u, *v, *w, *fat[2], *naik[2]; /* without the epsilon, and with it */
    void *source, *x[CALLER_TERMS];
} milc_caller;

/* Phases go into the links. Bytes that MILC leaves unset are NaN. */
milc_caller caller_start(box shape, ql_block block, int precision, const matrix *links,
                         const matrix *momenta);

/* Between a whole field of `reals` a site and an array of MILC's. Other ranks' sites are zero. */
void *caller_pack(const milc_caller *c, const void *whole, int reals);
void *caller_unpack(const milc_caller *c, const void *array, int reals);

/* The links have their phases. */
matrix *caller_links(const milc_caller *c);
matrix *caller_momenta(const milc_caller *c);
void caller_reverse_momenta(milc_caller *c);
bool caller_other_bytes_are_untouched(const milc_caller *c);

/* The paths as MILC lists them, and the kind of each. */
void caller_loops(int steps[CALLER_LOOPS][6], int lengths[CALLER_LOOPS], int kinds[CALLER_LOOPS]);
double caller_gauge_action(milc_caller *c);

void caller_build_links(milc_caller *c);

/* Builds links and solves for x. Gives this rank's part of the fermion action. */
double caller_solve(milc_caller *c);

void caller_gauge_force(milc_caller *c, double dt);
void caller_fermion_force(milc_caller *c, double dt); /* from the links and x as they are */

/* Leapfrog, and then reunitarisation. */
void caller_trajectory(milc_caller *c, int steps, double dt);

#endif

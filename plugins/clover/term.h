/* An operator's clover term: its blocks and their inverses, each made when first needed. */
#ifndef QL_CLOVER_TERM_H
#define QL_CLOVER_TERM_H

#include <quarkline/plugin/action.h>

typedef struct {
    double csw[2]; /* spatial and temporal */
    bool exponential;
    const ql_field *blocks; /* the caller's, in place of those from the links; or NULL */
    double blocks_factor;
} clover_recipe;

/* Gives `fermion`, which has its links, a clover term. */
ql_status clover_attach(ql_fermion *fermion, clover_recipe recipe);

#endif

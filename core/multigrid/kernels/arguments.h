/* The arguments of multigrid's kernels, all of which work in single precision.
 *
 * An aggregate is a box of fine sites, and a group is the eight aggregates that a box of cells
 * makes. A field "on groups" has a site for each aggregate, in the same lane as its fine sites. */
#ifndef QL_CORE_MULTIGRID_ARGUMENTS_H
#define QL_CORE_MULTIGRID_ARGUMENTS_H

#include <quarkline/kernel/arguments.h>

enum { QL_MOST_VECTORS = 24 };

/* A coarse site has a matrix for each leg, and then this one. */
enum { QL_OWN_MATRIX = QL_LEGS, QL_COARSE_MATRICES };

/* By parity. */
typedef struct {
    const uint32_t *group_of[2]; /* by cell */
    const uint32_t *cells[2];    /* those of each group in turn */
    const uint32_t *starts[2];   /* by group, in that list; with one more for the end */
    const uint8_t *leaving[2];   /* by cell: a bit for each leg that leaves the aggregate */
} ql_aggregate_tables;

/* The basis has 16-bit numbers, by [half of the site][vector][number in that half]. A coarse site's
 * numbers are [half][vector]. */
typedef struct {
    ql_aggregate_tables tables;
    ql_matrices basis;
    int half, vectors;    /* numbers in half a fine site, and basis vectors; both even */
    int first_used, used; /* of those vectors: where to start, which is even, and how many */
    ql_vectors fine[2], grouped;
    int grouped_numbers; /* a site */
    int first, step;     /* member m starts at number first + m step of a site on groups */
    unsigned members, parities;
    unsigned legs; /* unless 0, restriction takes only the cells that one of them leaves from */
    double factor;
    bool accumulates;
    ql_coordinates lattice;
} ql_level_arguments;

/* Site s of `out` takes from site sources[s] / 2 of in[sources[s] % 2]. */
typedef struct {
    ql_vectors in[2], out;
    const uint32_t *sources;
    int numbers;
    double to_word[2]; /* for matrices: of the legs, and of the site's own */
} ql_regroup_arguments;

/* Matrices on groups, column by column. */
typedef struct {
    void *matrices;
    int n;
} ql_galerkin_arguments;

/* out = (the site's own matrix) in */
typedef struct {
    const void *matrices;
    ql_vectors out, in;
    double unit;
    unsigned members;
    int n;
} ql_coarse_site_arguments;

#endif

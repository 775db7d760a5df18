/* Sums of products of links along any paths, on any number of ranks. */
#ifndef QL_GAUGE_PATHS_H
#define QL_GAUGE_PATHS_H

#include <quarkline/gauge.h>
#include <quarkline/plugin/forces.h>

/* Legs are as in ql_steps. */
typedef struct {
    double weight;
    int length; /* 1 or more */
    uint8_t legs[QL_MAX_LOOP_LENGTH];
} gauge_path;

typedef struct {
    ql_matrix_pool pool;
    ql_steps steps;
    ql_matrices links[4];
    unsigned split;
} path_walker;

/* Free the walker's pool afterwards, even if this fails. */
ql_status path_walker_open(const ql_links *links, path_walker *walker);

/* Sorts the paths, and gives their sum from each site in a field of the pool. */
ql_status sum_paths(path_walker *walker, gauge_path *paths, size_t count, ql_matrices *out);

/* The trace (re, im) of one path, summed over sites. */
ql_status trace_path(path_walker *walker, const gauge_path *path, double trace[2]);

#endif

/* Vectors that a kernel reads one link away, where some may be another rank's. */
#ifndef QUARKLINE_KERNEL_NEIGHBOURS_H
#define QUARKLINE_KERNEL_NEIGHBOURS_H

#include <quarkline/kernel/arguments.h>

typedef struct {
    ql_vectors vectors;
    int parity, triples;
    /* ql_run_on_neighbours fills in these. A site from `first_ghost` on is found in `ghosts`, under
     * the same index. */
    ql_vectors ghosts;
    ql_site first_ghost;
} ql_neighbours;

#endif

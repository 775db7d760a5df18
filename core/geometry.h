/* The order of sites in a field. See docs/architecture.md, "Cells". */
#ifndef QL_CORE_GEOMETRY_H
#define QL_CORE_GEOMETRY_H

#include "core/ranks/grid.h"

typedef struct {
    ql_block block; /* this rank's, with even origin and extents */
    unsigned split; /* a bit for each direction in which other ranks hold the rest */
    int threads;
    int pivot;                  /* the direction that lanes do not halve */
    int reduced[4];             /* the extents of the lattice of cells */
    uint32_t cells;             /* of each parity */
    ql_site sites;              /* likewise */
    ql_site first_ghost;        /* the sites, padded as every device needs */
    uint32_t *cell_at;          /* by lexicographic index in the lattice of cells */
    uint32_t *lexicographic[2]; /* by site */
} ql_geometry;

/* Fills in the sizes. Allocates nothing. */
ql_status ql_geometry_plan(ql_geometry *geometry, const ql_rank_grid *grid, int rank);
ql_status ql_geometry_build(ql_geometry *geometry);
void ql_geometry_free(ql_geometry *geometry);

/* From coordinates within the block, which it overwrites. */
ql_site ql_geometry_site(const ql_geometry *geometry, int x[4]);

/* Fills one parity's table, as ql_hop_weights describes it. `extents` are the whole lattice's. */
void ql_geometry_wraps(const ql_geometry *geometry, const int extents[4], int parity,
                       uint8_t *wraps);

#endif

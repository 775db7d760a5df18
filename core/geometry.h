/* The order of sites in a field. See docs/architecture.md, "Cells". */
#ifndef QL_CORE_GEOMETRY_H
#define QL_CORE_GEOMETRY_H

#include <quarkline/plugin/plugin.h>

typedef struct {
    int extents[4];
    int pivot;                  /* the direction that lanes do not halve */
    int reduced[4];             /* the extents of the lattice of cells */
    uint32_t cells;             /* of each parity */
    ql_site sites;              /* likewise */
    uint32_t *cell_at;          /* by lexicographic index in the lattice of cells */
    uint32_t *lexicographic[2]; /* by site */
} ql_geometry;

/* Checks the extents and fills in the sizes. Allocates nothing. */
ql_status ql_geometry_plan(ql_geometry *geometry, const int extents[4]);
ql_status ql_geometry_build(ql_geometry *geometry);
void ql_geometry_free(ql_geometry *geometry);

void ql_geometry_coordinates(const ql_geometry *geometry, uint32_t lexicographic, int x[4]);

/* Fill one parity's tables, as ql_steps and ql_link_view describe them. */
void ql_geometry_steps(const ql_geometry *geometry, int parity, int distance, ql_site *steps);
void ql_geometry_wraps(const ql_geometry *geometry, int parity, uint8_t *wraps);

#endif

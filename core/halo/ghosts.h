/* Ghost cells: what a step reaches when any lane of a cell leaves the rank's block. A ghost holds
 * all eight sites, the block's own included, so kernels treat it like any other cell. */
#ifndef QL_CORE_GHOSTS_H
#define QL_CORE_GHOSTS_H

#include "core/geometry.h"

/* Ghosts are numbered so that each reach needs a prefix of them. Links reach corners too. */
typedef enum { QL_REACH_1, QL_REACH_3, QL_REACH_LINKS, QL_REACH_COUNT } ql_reach;

typedef struct {
    uint32_t cell;               /* the one that it would be if the block were periodic */
    uint32_t next;               /* another ghost of that cell, counted from 1 */
    int8_t periods[QL_LANES][4]; /* how many block lengths from there each lane really is */
    uint8_t leg;                 /* the way that it was first reached */
} ql_ghost;

typedef struct {
    ql_ghost *list[2]; /* by parity */
    uint32_t count[2], room[2];
    uint32_t within[2][QL_REACH_COUNT];
    uint32_t *first_of_cell[2]; /* counted from 1 */
    bool *near_edge[2];         /* by cell: some step from it may leave the block */
} ql_ghosts;

ql_status ql_ghosts_find(const ql_geometry *geometry, ql_ghosts *out);
void ql_ghosts_free(ql_ghosts *ghosts);

/* In global coordinates, which may lie outside the lattice. */
void ql_ghost_site(const ql_geometry *geometry, int parity, const ql_ghost *ghost, int lane,
                   int x[4]);

/* Fills one parity's ql_steps, for its cells and ghosts. Steps that no kernel takes give 0. */
void ql_ghosts_steps(const ql_geometry *geometry, const ql_ghosts *ghosts, int parity, int distance,
                     ql_site *steps);

#endif

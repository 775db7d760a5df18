/* Who sends which sites to whom, for one reach and one parity. Planned site by site, so it makes no
 * difference how small or unequal the blocks are. */
#ifndef QL_CORE_HALO_PLAN_H
#define QL_CORE_HALO_PLAN_H

#include "core/lattice.h"

/* Cells in numbered groups, each padded so that sums never depend on how launches divide them. */
enum { QL_GROUPS = 16 };
typedef struct {
    uint32_t *cells; /* on the device */
    uint32_t starts[QL_GROUPS + 1];
} ql_cell_groups;

/* Messages are counted in tiles of QL_WARP sites. The rank itself is a peer like the others. */
typedef struct {
    int rank;
    unsigned directions; /* of the ghosts that it fills here */
    uint32_t send_start, send_tiles, receive_start, receive_tiles;
    uint32_t remote_start; /* where what it sends here begins among all that it sends */
} ql_peer;

typedef struct {
    int peer_count;
    ql_peer peers[QL_MAX_PEERS];
    uint32_t send_tiles, receive_tiles, ghosts;
    void *sent_sites, *sent_legs, *sources; /* on the device; see ql_halo_arguments */
    ql_cell_groups ghost_groups;            /* by direction */
    /* The other parity's cells, by the set of directions whose ghosts they read. */
    ql_cell_groups readers;
} ql_halo_plan;

/* Collective. Free the plan whatever the status. */
ql_status ql_halo_plan_create(ql_lattice *lattice, ql_reach reach, int parity, ql_halo_plan *out);
void ql_halo_plan_free(ql_lattice *lattice, ql_halo_plan *plan);

ql_region ql_groups_region(const ql_cell_groups *groups, int first, int end);

#endif

/* The memory of one halo, for every route that this machine has. */
#ifndef QL_CORE_HALO_BUFFERS_H
#define QL_CORE_HALO_BUFFERS_H

#include "core/halo/plan.h"
#include "core/halo/policy.h"

typedef struct {
    int rank;
    char *start;
    size_t turn_bytes;
} ql_shared_buffer;

typedef struct {
    char *send, *receive;           /* on the device */
    char *host_send, *host_receive; /* pinned, for a GPU */
    /* The send buffers of this node's peers, and this rank's own. Each has two turns, so that a
     * rank can pack its next exchange while a slower one still reads the last. */
    int shared_count;
    ql_shared_buffer shared[2 * QL_MAX_PEERS];
    unsigned routes; /* a bit for each that works on every rank */
} ql_halo_buffers;

/* Collective. Free the buffers whatever the status. */
ql_status ql_halo_buffers_create(ql_lattice *lattice, const ql_halo_plan plans[2],
                                 size_t tile_bytes, bool may_share, ql_halo_buffers *out);
void ql_halo_buffers_free(ql_lattice *lattice, ql_halo_buffers *buffers);

/* NULL if that rank is on another node. */
char *ql_shared_turn(const ql_halo_buffers *buffers, int rank, unsigned turn);

#endif

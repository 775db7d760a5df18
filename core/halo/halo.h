/* A lattice's halos: one for each kind of field that is exchanged, made on first use and kept. */
#ifndef QL_CORE_HALO_H
#define QL_CORE_HALO_H

#include "core/halo/buffers.h"

typedef struct {
    ql_reach reach;
    int triples, sent_triples; /* a site: in the field, and in a message */
} ql_halo_kind;

/* The persistent requests for one size of message: those to receive, then those to send. */
typedef struct {
    size_t tile_bytes; /* 0 if this entry is free */
    int parity;
    const char *buffer; /* the one that messages are sent from */
    int receives, count;
    unsigned directions[QL_MAX_PEERS];
    ql_handle handles[2 * QL_MAX_PEERS];
} ql_requests;

enum { QL_KEPT_REQUESTS = 16 };

struct ql_halo {
    ql_halo *next;
    ql_lattice *lattice;
    ql_halo_kind kind;
    ql_halo_plan plans[2]; /* by the parity of the ghosts */
    int members;           /* that the memory has room for; 0 until the halo is ready */
    ql_halo_buffers buffers;
    ql_vectors ghosts;  /* for vectors; links have room for their own */
    ql_tuner tuners[3]; /* by precision */
    long exchanges[3];
    ql_precision busiest; /* the one with the most exchanges */
    unsigned turn;
    ql_requests requests[QL_KEPT_REQUESTS];
    unsigned next_requests;
};

/* Collective. Gives a halo with room for the first `members` members. */
ql_status ql_halo_prepare(ql_lattice *lattice, ql_halo_kind kind, int members, ql_halo **out);
void ql_halos_free(ql_lattice *lattice);
void ql_requests_free(const ql_halo *halo, ql_requests *requests);

/* One exchange, and the kernel that reads its ghosts. */
typedef struct {
    int parity; /* of the field */
    ql_precision precision;
    unsigned members;
    ql_vectors field, ghosts;
    ql_kernel_table kernels;
    const char *pack_kernel; /* NULL to send whole sites */
    const ql_launch *reader; /* on the other parity, or NULL */
    int entries;             /* as in ql_halo_arguments */
} ql_exchange;

/* Allocates nothing, and goes on after a device failure so that no other rank is left waiting. */
void ql_halo_exchange(ql_halo *halo, const ql_exchange *exchange);

#endif

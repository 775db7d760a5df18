/* Message passing, as core needs it. Unless a comment says otherwise, operations are collective. */
#ifndef QL_CORE_TRANSPORT_H
#define QL_CORE_TRANSPORT_H

#include "core/error.h"

/* Room for one of the transport's own handles. */
typedef union {
    void *pointer;
    int number;
} ql_handle;

typedef struct {
    ql_handle communicator;
    int rank, count;
    int node;                  /* the lowest rank that shares memory with this one */
    int node_rank, node_count; /* among those */
    bool accepts_device_memory;
    bool started_here;
    char library[128];
} ql_channel;

typedef enum { QL_SUM_DOUBLES, QL_MAX_DOUBLES, QL_XOR_WORDS } ql_reduction;

typedef struct {
    int peer;
    bool incoming;
    void *data;
    size_t tiles, tile_bytes;
} ql_message;

/* Each rank's run of items in a buffer. `starts` has one more entry, the total. Without counts,
 * each run is one item. */
typedef struct {
    void *data;
    int *counts, *starts;
} ql_runs;

typedef struct {
    ql_status (*open)(const void *communicator, ql_channel *out);
    void (*close)(ql_channel *channel);
    void (*reduce)(const ql_channel *channel, void *values, int count, ql_reduction how);
    void (*broadcast)(const ql_channel *channel, void *data, size_t bytes, int from);
    void (*gather)(const ql_channel *channel, const void *own, size_t bytes, void *all);
    void (*exchange)(const ql_channel *channel, size_t item_bytes, ql_runs out, ql_runs in);
    /* Persistent requests. These are local; `finished` also moves messages along. */
    void (*prepare)(const ql_channel *channel, const ql_message *message, ql_handle *request);
    void (*start)(ql_handle *requests, int count);
    bool (*finished)(ql_handle *requests, int count);
    void (*release)(ql_handle *request);
} ql_transport;

/* NULL in a build without MPI. */
const ql_transport *ql_mpi_transport(void);

#endif

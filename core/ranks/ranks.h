/* Communicating without ever waiting for a rank that has given up.
 *
 * Code may return early on one rank alone. Whatever can fail that way marks the ranks as in doubt,
 * on every rank, and the next communication first holds a vote. A rank that has failed casts its
 * vote as it leaves the public call, in ql_ranks_agree. Once a vote is lost nothing more is sent
 * until that call ends. Loops that cannot fail, like a solver's, hold no votes. */
#ifndef QL_CORE_RANKS_H
#define QL_CORE_RANKS_H

#include "core/ranks/transport.h"

#include <quarkline/ranks.h>

struct ql_ranks {
    const ql_transport *transport;
    ql_channel channel;
    bool in_doubt;
    uint32_t fingerprint; /* of what must be the same on every rank */
    struct {
        ql_status status;
        char message[QL_MESSAGE_BYTES];
    } lost_vote;
};

/* All of these accept NULL, for a single process. */

/* Marks a point after which a rank may have failed; returns the failure of a vote already lost. */
ql_status ql_ranks_doubt(ql_ranks *ranks);

/* Holds a vote if there is doubt. Communicate only if this returns QL_OK. */
ql_status ql_ranks_confirm(ql_ranks *ranks);

/* For set-up: votes now, and leaves doubt for what follows. */
ql_status ql_ranks_vote(ql_ranks *ranks);

/* The next vote is lost unless every rank has given the same numbers. */
void ql_ranks_expect_same(ql_ranks *ranks, const double *numbers, int count);
#define QL_EXPECT_SAME(ranks, ...)                                                                 \
    ql_ranks_expect_same(ranks, (const double[]){__VA_ARGS__},                                     \
                         sizeof((const double[]){__VA_ARGS__}) / sizeof(double))

/* Gives NaNs after a lost vote. */
void ql_ranks_reduce(ql_ranks *ranks, double *values, int count, bool maximum);

/* For set-up; each votes first. `all` is for free(). */
ql_status ql_ranks_gather(ql_ranks *ranks, const void *own, size_t bytes, void **all);

/* Makes zeroed counts, then room for the items that the caller has counted. Free the runs anyway.
 */
ql_status ql_runs_create(const ql_ranks *ranks, ql_runs *out);
ql_status ql_runs_allocate(const ql_ranks *ranks, ql_runs *runs, size_t item_bytes);
void ql_runs_free(ql_runs *runs);

/* Sends run k of `out` to rank k, and makes `in` of what arrives. */
ql_status ql_ranks_exchange(ql_ranks *ranks, size_t item_bytes, ql_runs out, ql_runs *in);

#endif

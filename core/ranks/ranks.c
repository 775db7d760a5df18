#include "core/ranks/ranks.h"

#include "core/hash.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#ifndef QL_HAVE_MPI
const ql_transport *ql_mpi_transport(void)
{
    return NULL;
}
#endif

int ql_ranks_count(const ql_ranks *ranks)
{
    return ranks ? ranks->channel.count : 1;
}

int ql_ranks_own(const ql_ranks *ranks)
{
    return ranks ? ranks->channel.rank : 0;
}

static ql_status outcome(const ql_ranks *ranks)
{
    if (!ranks || ranks->lost_vote.status == QL_OK)
        return QL_OK;
    return QL_FAIL(ranks->lost_vote.status, "%s", ranks->lost_vote.message);
}

static void vote(ql_ranks *ranks, ql_status status)
{
    const ql_channel *channel = &ranks->channel;
    enum { FIRST_FAILURE, ANY_SUCCESS, HIGHEST, LOWEST, BALLOT };
    double ballot[BALLOT] = {status == QL_OK ? 0 : channel->count - channel->rank, status == QL_OK,
                             ranks->fingerprint, -(double)ranks->fingerprint};
    ranks->transport->reduce(channel, ballot, BALLOT, QL_MAX_DOUBLES);
    ranks->in_doubt = false;
    ranks->fingerprint = 0;
    if (ballot[FIRST_FAILURE] > 0) {
        char prefix[32] = "";
        if (ballot[ANY_SUCCESS] > 0)
            snprintf(prefix, sizeof prefix, "on rank %d: ", channel->rank);
        ranks->lost_vote.status = status;
        snprintf(ranks->lost_vote.message, QL_MESSAGE_BYTES, "%s%s", prefix, ql_last_error());
        ranks->transport->broadcast(channel, &ranks->lost_vote, sizeof ranks->lost_vote,
                                    channel->count - (int)ballot[FIRST_FAILURE]);
    } else if (ballot[HIGHEST] != -ballot[LOWEST]) {
        ranks->lost_vote.status = QL_ERROR_ARGUMENT;
        snprintf(ranks->lost_vote.message, QL_MESSAGE_BYTES,
                 "the ranks disagree: a collective call needs the same arguments and the same "
                 "QUARKLINE_ variables on each");
    }
}

ql_status ql_ranks_doubt(ql_ranks *ranks)
{
    if (ranks)
        ranks->in_doubt = true;
    return outcome(ranks);
}

ql_status ql_ranks_confirm(ql_ranks *ranks)
{
    if (ranks && ranks->in_doubt && ranks->lost_vote.status == QL_OK)
        vote(ranks, QL_OK);
    return outcome(ranks);
}

ql_status ql_ranks_agree(ql_ranks *ranks, ql_status status)
{
    if (!ranks)
        return status;
    if (ranks->lost_vote.status == QL_OK)
        vote(ranks, status);
    const ql_status agreed = outcome(ranks);
    ranks->lost_vote.status = QL_OK;
    ranks->fingerprint = 0;
    ranks->in_doubt = true;
    return agreed;
}

void ql_ranks_expect_same(ql_ranks *ranks, const double *numbers, int count)
{
    if (!ranks)
        return;
    ranks->fingerprint = (uint32_t)ql_hash(ranks->fingerprint, numbers, count * sizeof *numbers);
    ranks->in_doubt = true;
}

ql_status ql_ranks_create(const void *communicator, ql_ranks **out)
{
    ql_ranks ranks = {.transport = ql_mpi_transport(), .in_doubt = true};
    QL_REQUIRE(out, "ql_ranks_create was given NULL");
    *out = NULL;
    QL_REQUIRE(ranks.transport, "this Quarkline was built without MPI");
    QL_TRY(ranks.transport->open(communicator, &ranks.channel));
    ql_ranks *made = ql_allocate(1, sizeof *made);
    const ql_status status = ql_ranks_agree(&ranks, made ? QL_OK : QL_ERROR_MEMORY);
    if (!made || status != QL_OK) {
        free(made);
        ranks.transport->close(&ranks.channel);
        return status;
    }
    *made = ranks;
    *out = made;
    return QL_OK;
}

void ql_ranks_destroy(ql_ranks *ranks)
{
    if (ranks)
        ranks->transport->close(&ranks->channel);
    free(ranks);
}

/* A transport counts in an int. */
static ql_status check_items(ql_ranks *ranks, const void *items, double count)
{
    QL_REQUIRE(count >= 0 && count <= INT_MAX,
               "%.0f items for the ranks: there must be from 0 to %d", count, INT_MAX);
    QL_REQUIRE(items || count == 0, "the items for the ranks are NULL");
    QL_EXPECT_SAME(ranks, count);
    return ql_ranks_confirm(ranks);
}

ql_status ql_ranks_broadcast(ql_ranks *ranks, void *data, size_t bytes)
{
    const ql_status status = check_items(ranks, data, (double)bytes);
    if (ranks && status == QL_OK)
        ranks->transport->broadcast(&ranks->channel, data, bytes, 0);
    return ql_ranks_agree(ranks, status);
}

ql_status ql_ranks_any(ql_ranks *ranks, bool *flag)
{
    const ql_status status = check_items(ranks, flag, 1);
    if (status == QL_OK) {
        double any = *flag;
        ql_ranks_reduce(ranks, &any, 1, true);
        *flag = any != 0;
    }
    return ql_ranks_agree(ranks, status);
}

ql_status ql_ranks_sum(ql_ranks *ranks, double *values, int count)
{
    const ql_status status = check_items(ranks, values, count);
    if (status == QL_OK)
        ql_ranks_reduce(ranks, values, count, false);
    return ql_ranks_agree(ranks, status);
}

ql_status ql_ranks_xor(ql_ranks *ranks, uint32_t *words, int count)
{
    const ql_status status = check_items(ranks, words, count);
    if (ranks && status == QL_OK)
        ranks->transport->reduce(&ranks->channel, words, count, QL_XOR_WORDS);
    return ql_ranks_agree(ranks, status);
}

void ql_ranks_reduce(ql_ranks *ranks, double *values, int count, bool maximum)
{
    if (!ranks)
        return;
    const bool sound = ql_ranks_confirm(ranks) == QL_OK;
    /* MPI's maximum of a NaN may differ from rank to rank. */
    for (int i = 0; i < count; i++)
        values[i] = !sound ? NAN : maximum && isnan(values[i]) ? INFINITY : values[i];
    if (sound)
        ranks->transport->reduce(&ranks->channel, values, count,
                                 maximum ? QL_MAX_DOUBLES : QL_SUM_DOUBLES);
}

ql_status ql_ranks_vote(ql_ranks *ranks)
{
    QL_TRY(ql_ranks_doubt(ranks));
    QL_TRY(ql_ranks_confirm(ranks));
    return ql_ranks_doubt(ranks);
}

ql_status ql_ranks_gather(ql_ranks *ranks, const void *own, size_t bytes, void **all)
{
    *all = ql_allocate(ranks->channel.count, bytes);
    if (!*all)
        return QL_ERROR_MEMORY;
    QL_TRY(ql_ranks_vote(ranks));
    ranks->transport->gather(&ranks->channel, own, bytes, *all);
    return QL_OK;
}

ql_status ql_runs_create(const ql_ranks *ranks, ql_runs *out)
{
    *out = (ql_runs){.counts = ql_allocate(2 * (size_t)ranks->channel.count + 1, sizeof(int))};
    if (!out->counts)
        return QL_ERROR_MEMORY;
    out->starts = out->counts + ranks->channel.count;
    return QL_OK;
}

ql_status ql_runs_allocate(const ql_ranks *ranks, ql_runs *runs, size_t item_bytes)
{
    for (int rank = 0; rank < ranks->channel.count; rank++) {
        QL_REQUIRE(runs->counts[rank] <= INT_MAX - runs->starts[rank],
                   "a rank would exchange 2^31 sites or more");
        runs->starts[rank + 1] = runs->starts[rank] + runs->counts[rank];
    }
    runs->data = ql_allocate((size_t)runs->starts[ranks->channel.count] + 1, item_bytes);
    return runs->data ? QL_OK : QL_ERROR_MEMORY;
}

void ql_runs_free(ql_runs *runs)
{
    free(runs->data);
    free(runs->counts);
}

ql_status ql_ranks_exchange(ql_ranks *ranks, size_t item_bytes, ql_runs out, ql_runs *in)
{
    QL_TRY(ql_runs_create(ranks, in));
    QL_EXPECT_SAME(ranks, (double)item_bytes);
    QL_TRY(ql_ranks_vote(ranks));
    ranks->transport->exchange(&ranks->channel, sizeof(int), (ql_runs){.data = out.counts},
                               (ql_runs){.data = in->counts});
    QL_TRY(ql_runs_allocate(ranks, in, item_bytes));
    QL_TRY(ql_ranks_vote(ranks));
    ranks->transport->exchange(&ranks->channel, item_bytes, out, *in);
    return QL_OK;
}

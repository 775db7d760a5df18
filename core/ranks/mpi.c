/* MPI's own errors end the job: nothing can be agreed once messages fail. */
#include "core/ranks/transport.h"

#include <mpi.h>
#include <stdio.h>
#include <string.h>
#if __has_include(<mpi-ext.h>)
#include <mpi-ext.h>
#endif

_Static_assert(sizeof(MPI_Comm) <= sizeof(ql_handle) && sizeof(MPI_Request) <= sizeof(ql_handle),
               "MPI's handles must fit");

static MPI_Comm comm_of(const ql_channel *channel)
{
    return *(const MPI_Comm *)&channel->communicator;
}

static void describe(ql_channel *channel)
{
    MPI_Comm node;
    MPI_Comm_rank(comm_of(channel), &channel->rank);
    MPI_Comm_size(comm_of(channel), &channel->count);
    MPI_Comm_split_type(comm_of(channel), MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Comm_rank(node, &channel->node_rank);
    MPI_Comm_size(node, &channel->node_count);
    MPI_Allreduce(&channel->rank, &channel->node, 1, MPI_INT, MPI_MIN, node);
    MPI_Comm_free(&node);
#if defined(MPIX_CUDA_AWARE_SUPPORT) && MPIX_CUDA_AWARE_SUPPORT
    channel->accepts_device_memory = MPIX_Query_cuda_support();
#elif defined(MPIX_GPU_SUPPORT_CUDA)
    int supported = 0;
    MPIX_GPU_query_support(MPIX_GPU_SUPPORT_CUDA, &supported);
    channel->accepts_device_memory = supported;
#endif
    char library[MPI_MAX_LIBRARY_VERSION_STRING];
    int length = 0;
    MPI_Get_library_version(library, &length);
    snprintf(channel->library, sizeof channel->library, "%.*s", (int)sizeof channel->library - 1,
             library);
}

static ql_status mpi_open(const void *communicator, ql_channel *out)
{
    int started = 0, ended = 0, threading = 0;
    MPI_Initialized(&started);
    MPI_Finalized(&ended);
    QL_REQUIRE(!ended, "MPI has already been finalised");
    QL_REQUIRE(started || !communicator, "a communicator was given, but MPI has not been started");
    *out = (ql_channel){.started_here = !started};
    if (!started)
        MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &threading);
    MPI_Comm given = communicator ? *(const MPI_Comm *)communicator : MPI_COMM_WORLD;
    QL_REQUIRE(given != MPI_COMM_NULL, "the communicator is MPI_COMM_NULL");
    MPI_Comm_dup(given, (MPI_Comm *)&out->communicator);
    MPI_Comm_set_errhandler(comm_of(out), MPI_ERRORS_ARE_FATAL);
    describe(out);
    return QL_OK;
}

static void mpi_close(ql_channel *channel)
{
    MPI_Comm_free((MPI_Comm *)&channel->communicator);
    if (channel->started_here)
        MPI_Finalize();
}

static void mpi_reduce(const ql_channel *channel, void *values, int count, ql_reduction how)
{
    MPI_Allreduce(MPI_IN_PLACE, values, count, how == QL_XOR_WORDS ? MPI_UINT32_T : MPI_DOUBLE,
                  how == QL_XOR_WORDS     ? MPI_BXOR
                  : how == QL_MAX_DOUBLES ? MPI_MAX
                                          : MPI_SUM,
                  comm_of(channel));
}

static void mpi_broadcast(const ql_channel *channel, void *data, size_t bytes, int from)
{
    MPI_Bcast(data, (int)bytes, MPI_BYTE, from, comm_of(channel));
}

static void mpi_gather(const ql_channel *channel, const void *own, size_t bytes, void *all)
{
    MPI_Allgather(own, (int)bytes, MPI_BYTE, all, (int)bytes, MPI_BYTE, comm_of(channel));
}

/* Counting in larger units keeps counts within an int. */
static MPI_Datatype unit_of(size_t bytes)
{
    MPI_Datatype unit;
    MPI_Type_contiguous((int)bytes, MPI_BYTE, &unit);
    MPI_Type_commit(&unit);
    return unit;
}

static void mpi_exchange(const ql_channel *channel, size_t item_bytes, ql_runs out, ql_runs in)
{
    MPI_Datatype item = unit_of(item_bytes);
    if (out.counts)
        MPI_Alltoallv(out.data, out.counts, out.starts, item, in.data, in.counts, in.starts, item,
                      comm_of(channel));
    else
        MPI_Alltoall(out.data, 1, item, in.data, 1, item, comm_of(channel));
    MPI_Type_free(&item);
}

static void mpi_prepare(const ql_channel *channel, const ql_message *message, ql_handle *request)
{
    MPI_Datatype tile = unit_of(message->tile_bytes);
    if (message->incoming)
        MPI_Recv_init(message->data, (int)message->tiles, tile, message->peer, 0, comm_of(channel),
                      (MPI_Request *)request);
    else
        MPI_Send_init(message->data, (int)message->tiles, tile, message->peer, 0, comm_of(channel),
                      (MPI_Request *)request);
    MPI_Type_free(&tile);
}

static void mpi_start(ql_handle *requests, int count)
{
    for (int i = 0; i < count; i++)
        MPI_Start((MPI_Request *)&requests[i]);
}

static bool mpi_finished(ql_handle *requests, int count)
{
    int done = 1;
    for (int i = 0; i < count && done; i++)
        MPI_Test((MPI_Request *)&requests[i], &done, MPI_STATUS_IGNORE);
    return done;
}

static void mpi_release(ql_handle *request)
{
    MPI_Request_free((MPI_Request *)request);
}

const ql_transport *ql_mpi_transport(void)
{
    static const ql_transport transport = {mpi_open,     mpi_close,    mpi_reduce,  mpi_broadcast,
                                           mpi_gather,   mpi_exchange, mpi_prepare, mpi_start,
                                           mpi_finished, mpi_release};
    return &transport;
}

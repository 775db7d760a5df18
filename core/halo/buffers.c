#include "core/halo/buffers.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* The memory has no name, so nothing is left behind however a job ends. Peers open it through the
 * owner's entry in /proc. */
typedef struct {
    int node, process, descriptor;
    size_t turn_bytes;
} shared_offer;

char *ql_shared_turn(const ql_halo_buffers *buffers, int rank, unsigned turn)
{
    for (int i = 0; i < buffers->shared_count; i++)
        if (buffers->shared[i].rank == rank)
            return buffers->shared[i].start + turn % 2 * buffers->shared[i].turn_bytes;
    return NULL;
}

/* Ranks in containers of their own may see other processes under the same numbers, so the end of
 * the memory repeats the offer. */
static bool map_offer(ql_halo_buffers *buffers, int rank, const shared_offer *offer, bool own)
{
    char path[64];
    shared_offer found = {0};
    const size_t bytes = 2 * offer->turn_bytes;
    snprintf(path, sizeof path, "/proc/%d/fd/%d", offer->process, offer->descriptor);
    const int descriptor = open(path, (own ? O_RDWR : O_RDONLY) | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return false;
    char *start = MAP_FAILED;
    if (pread(descriptor, &found, sizeof found, (off_t)bytes) == sizeof found &&
        found.node == ~rank)
        start =
            mmap(NULL, bytes, own ? PROT_READ | PROT_WRITE : PROT_READ, MAP_SHARED, descriptor, 0);
    close(descriptor);
    if (start != MAP_FAILED)
        buffers->shared[buffers->shared_count++] =
            (ql_shared_buffer){rank, start, offer->turn_bytes};
    return start != MAP_FAILED;
}

static shared_offer make_offer(const ql_channel *channel, size_t turn_bytes)
{
    const shared_offer offer = {channel->node, getpid(),
                                memfd_create("quarkline-halo", MFD_CLOEXEC), turn_bytes};
    const shared_offer signature = {.node = ~channel->rank};
    /* If this fails there is no signature, and nobody maps the memory. */
    if (posix_fallocate(offer.descriptor, 0, (off_t)(2 * turn_bytes)) == 0)
        (void)!pwrite(offer.descriptor, &signature, sizeof signature, (off_t)(2 * turn_bytes));
    return offer;
}

/* Sharing is only a route among others: if any rank cannot, none does. */
static ql_status share(ql_lattice *lattice, const ql_halo_plan plans[2], size_t send_bytes,
                       ql_halo_buffers *buffers)
{
    const ql_channel *channel = &lattice->ranks->channel;
    const shared_offer own = make_offer(channel, send_bytes);
    shared_offer *offers = NULL;
    const ql_status status = ql_ranks_gather(lattice->ranks, &own, sizeof own, (void **)&offers);
    if (status == QL_OK) {
        bool mapped = map_offer(buffers, channel->rank, &own, true);
        for (int parity = 0; parity < 2; parity++)
            for (int i = 0; i < plans[parity].peer_count && mapped; i++) {
                const int rank = plans[parity].peers[i].rank;
                if (offers[rank].node == own.node && !ql_shared_turn(buffers, rank, 0))
                    mapped = map_offer(buffers, rank, &offers[rank], false);
            }
        double any[] = {!mapped, buffers->shared_count > 1};
        ql_ranks_reduce(lattice->ranks, any, 2, true);
        buffers->routes |= (unsigned)(any[0] == 0 && any[1] == 1) << QL_SHARED;
    }
    close(own.descriptor);
    free(offers);
    return status == QL_OK ? ql_ranks_doubt(lattice->ranks) : status;
}

static size_t larger(size_t a, size_t b)
{
    return a > b ? a : b;
}

ql_status ql_halo_buffers_create(ql_lattice *lattice, const ql_halo_plan plans[2],
                                 size_t tile_bytes, bool may_share, ql_halo_buffers *out)
{
    ql_device *device = lattice->device;
    const size_t send = tile_bytes * larger(plans[0].send_tiles, plans[1].send_tiles);
    const size_t receive = tile_bytes * larger(plans[0].receive_tiles, plans[1].receive_tiles);
    *out = (ql_halo_buffers){0};
    QL_TRY(ql_memory_allocate(lattice, send, (void **)&out->send));
    QL_TRY(ql_memory_allocate(lattice, receive, (void **)&out->receive));
    if (device->kind == QL_DEVICE_CPU) {
        out->routes = 1U << QL_DIRECT;
        return may_share ? share(lattice, plans, send, out) : QL_OK;
    }
    out->host_send = device->operations->allocate_pinned(device, send + receive);
    if (!out->host_send)
        return QL_FAIL(QL_ERROR_MEMORY, "out of pinned memory: cannot allocate %zu bytes",
                       send + receive);
    out->host_receive = out->host_send + send;
    double refused = !lattice->ranks->channel.accepts_device_memory;
    ql_ranks_reduce(lattice->ranks, &refused, 1, true);
    out->routes = 1U << QL_STAGED | 1U << QL_MAPPED | (unsigned)(refused == 0) << QL_DIRECT;
    return ql_ranks_doubt(lattice->ranks);
}

void ql_halo_buffers_free(ql_lattice *lattice, ql_halo_buffers *buffers)
{
    ql_memory_free(lattice, buffers->send);
    ql_memory_free(lattice, buffers->receive);
    if (buffers->host_send)
        lattice->device->operations->release_pinned(lattice->device, buffers->host_send);
    for (int i = 0; i < buffers->shared_count; i++)
        munmap(buffers->shared[i].start, 2 * buffers->shared[i].turn_bytes);
    *buffers = (ql_halo_buffers){0};
}

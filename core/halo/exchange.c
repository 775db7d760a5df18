/* The one exchange routine. A policy only sets where its buffers are and when its kernels run. */
#include "core/halo/halo.h"
#include "core/members.h"
#include "core/profile.h"

typedef struct {
    ql_halo *halo;
    const ql_exchange *what;
    const ql_halo_plan *plan;
    ql_device *device;
    const ql_ranks *ranks;
    ql_route route;
    size_t tile_bytes;
    char *packed, *sent, *received, *unpacked; /* the buffers, in the order that data passes them */
    ql_halo_arguments arguments;
    ql_requests *requests;
} exchange_run;

static void choose_buffers(exchange_run *run)
{
    const ql_halo_buffers *buffers = &run->halo->buffers;
    const bool on_host = run->route == QL_STAGED || run->route == QL_MAPPED;
    run->sent = run->route == QL_SHARED
                    ? ql_shared_turn(buffers, ql_ranks_own(run->ranks), run->halo->turn)
                : on_host ? buffers->host_send
                          : buffers->send;
    run->received = on_host ? buffers->host_receive : buffers->receive;
    run->packed = run->route == QL_STAGED ? buffers->send : run->sent;
    run->unpacked = run->route == QL_STAGED ? buffers->receive : run->received;
}

/* The peer's own send buffer, if this rank reads it in place. */
static const char *readable_buffer(const exchange_run *run, const ql_peer *peer)
{
    if (peer->rank == ql_ranks_own(run->ranks))
        return run->packed;
    return run->route == QL_SHARED
               ? ql_shared_turn(&run->halo->buffers, peer->rank, run->halo->turn)
               : NULL;
}

/* A peer that reads in place gets an empty message, to say that the data is there. */
static void prepare_requests(const exchange_run *run, ql_requests *requests)
{
    *requests = (ql_requests){run->tile_bytes, run->what->parity, run->sent, 0, 0, {0}, {{0}}};
    for (int incoming = 1; incoming >= 0; incoming--)
        for (int i = 0; i < run->plan->peer_count; i++) {
            const ql_peer *peer = &run->plan->peers[i];
            const size_t tiles = incoming ? peer->receive_tiles : peer->send_tiles;
            if (peer->rank == ql_ranks_own(run->ranks) || !tiles)
                continue;
            const ql_message message = {peer->rank, incoming,
                                        incoming
                                            ? run->received + peer->receive_start * run->tile_bytes
                                            : run->sent + peer->send_start * run->tile_bytes,
                                        readable_buffer(run, peer) ? 0 : tiles, run->tile_bytes};
            if (incoming)
                requests->directions[requests->receives++] = peer->directions;
            run->ranks->transport->prepare(&run->ranks->channel, &message,
                                           &requests->handles[requests->count++]);
        }
}

static ql_requests *find_requests(const exchange_run *run)
{
    ql_halo *halo = run->halo;
    for (ql_requests *kept = halo->requests; kept < halo->requests + QL_KEPT_REQUESTS; kept++)
        if (kept->tile_bytes == run->tile_bytes && kept->parity == run->what->parity &&
            kept->buffer == run->sent)
            return kept;
    ql_requests *oldest = &halo->requests[halo->next_requests++ % QL_KEPT_REQUESTS];
    ql_requests_free(halo, oldest);
    prepare_requests(run, oldest);
    return oldest;
}

static void pack_and_send(exchange_run *run)
{
    const ql_exchange *what = run->what;
    ql_halo_arguments *arguments = &run->arguments;
    *arguments = (ql_halo_arguments){.field = what->field,
                                     .ghosts = what->ghosts,
                                     .sent_sites = run->plan->sent_sites,
                                     .sent_legs = run->plan->sent_legs,
                                     .sources = run->plan->sources,
                                     .packed = run->packed,
                                     .entries = what->entries,
                                     .triples = run->halo->kind.triples,
                                     .sent_triples = run->halo->kind.sent_triples};
    QL_FOR_MEMBERS (m, what->members)
        arguments->place[m] = (uint8_t)arguments->members++;
    for (int i = 0; i < run->plan->peer_count; i++) {
        const ql_peer *peer = &run->plan->peers[i];
        const char *in_place = readable_buffer(run, peer);
        arguments->messages[i] = in_place ? in_place + peer->remote_start * run->tile_bytes
                                          : run->unpacked + peer->receive_start * run->tile_bytes;
    }
    ql_device_launch(run->device,
                     &(ql_launch){.kernels = what->pack_kernel ? what->kernels : QL_OWN_KERNELS,
                                  .name = what->pack_kernel ? what->pack_kernel : "pack_halo",
                                  .precision = what->precision,
                                  .arguments = arguments,
                                  .members = what->members},
                     ql_whole(run->plan->send_tiles * QL_WARP));
    ql_profile_turn(run->halo->lattice, QL_PHASE_HALO_WAIT);
    if (run->packed != run->sent)
        run->device->operations->copy(run->device, run->sent, run->packed,
                                      run->plan->send_tiles * run->tile_bytes, QL_TO_HOST);
    else
        run->device->operations->wait(run->device);
    run->requests = find_requests(run);
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
    run->ranks->transport->start(run->requests->handles, run->requests->count);
}

/* A wait for messages costs nothing while a GPU still has work, and the host must go on polling. */
static void profile_waiting(const exchange_run *run)
{
    const ql_lattice *lattice = run->halo->lattice;
    if (lattice->stopwatch && ql_device_is_idle(run->device))
        ql_profile_turn(lattice, QL_PHASE_HALO_WAIT);
}

/* The directions whose messages have all come. */
static unsigned arrived(const exchange_run *run)
{
    profile_waiting(run);
    unsigned missing = 0;
    for (int i = 0; i < run->requests->receives; i++)
        if (!run->ranks->transport->finished(&run->requests->handles[i], 1))
            missing |= run->requests->directions[i];
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
    return ~missing % QL_GROUPS;
}

/* Calls `launch` on each run of neighbouring groups among `wanted`, which has a bit for each. */
static void run_groups(const exchange_run *run, const ql_launch *launch,
                       const ql_cell_groups *groups, unsigned wanted)
{
    ql_profile_turn(run->halo->lattice, QL_PHASE_KERNELS);
    for (int first = 0, end = 0; first < QL_GROUPS; first = end + 1) {
        for (end = first; end < QL_GROUPS && ql_has(wanted, end);)
            end++;
        ql_device_launch(run->device, launch, ql_groups_region(groups, first, end));
    }
}

static void unpack(const exchange_run *run, unsigned directions)
{
    for (int i = 0; i < run->plan->peer_count && run->unpacked != run->received; i++) {
        const ql_peer *peer = &run->plan->peers[i];
        const size_t start = peer->receive_start * run->tile_bytes;
        if (peer->directions & directions && !readable_buffer(run, peer))
            run->device->operations->copy(run->device, run->unpacked + start, run->received + start,
                                          peer->receive_tiles * run->tile_bytes, QL_TO_DEVICE);
    }
    run_groups(run,
               &(ql_launch){.kernels = QL_OWN_KERNELS,
                            .name = "unpack_halo",
                            .precision = run->what->precision,
                            .arguments = &run->arguments,
                            .members = run->what->members},
               &run->plan->ghost_groups, directions);
}

/* Many MPIs move data only inside their own calls, so a CPU looks in between parts of the work. */
static void compute_interior(const exchange_run *run)
{
    enum { PARTS = 4, LEAST_CELLS = 16 * QL_REGION_UNIT };
    ql_region region = ql_groups_region(&run->plan->readers, 0, 1);
    const uint32_t end = region.end;
    /* Each run of cells goes to one thread, so a part of them would leave threads idle. */
    const bool few_runs = run->what->reader->run_cells && ql_device_threads(run->device) > 1;
    const uint32_t part = run->device->kind == QL_DEVICE_CPU && !few_runs
                              ? end / PARTS / QL_REGION_UNIT * QL_REGION_UNIT + LEAST_CELLS
                              : end;
    for (; region.first < end; region.first = region.end) {
        region.end = end - region.first > part ? region.first + part : end;
        ql_profile_turn(run->halo->lattice, QL_PHASE_KERNELS);
        ql_device_launch(run->device, run->what->reader, region);
        arrived(run);
    }
}

/* The groups of readers that need no ghosts beyond those of `directions`. */
static unsigned readers_within(unsigned directions)
{
    unsigned groups = 0;
    for (unsigned needed = 0; needed < QL_GROUPS; needed++)
        groups |= (unsigned)!(needed & ~directions) << needed;
    return groups;
}

static void receive_and_compute(const exchange_run *run, ql_schedule schedule)
{
    const unsigned all = QL_GROUPS - 1;
    const ql_launch *reader = run->what->reader;
    unsigned unpacked = 0, computed = 0;
    if (reader && schedule != QL_WAIT) {
        compute_interior(run);
        computed = 1;
    }
    while (unpacked != all) {
        const unsigned ready = arrived(run);
        if (ready == unpacked || (schedule != QL_OVERLAP_BY_FACE && ready != all))
            continue;
        unpack(run, ready & ~unpacked);
        unpacked = ready;
        if (reader)
            run_groups(run, reader, &run->plan->readers, readers_within(ready) & ~computed);
        computed = readers_within(ready);
    }
    while (!run->ranks->transport->finished(run->requests->handles, run->requests->count))
        profile_waiting(run);
    ql_profile_turn(run->halo->lattice, QL_PHASE_KERNELS);
}

void ql_halo_exchange(ql_halo *halo, const ql_exchange *exchange)
{
    ql_lattice *lattice = halo->lattice;
    const ql_launch *reader = exchange->reader;
    const int members = __builtin_popcount(exchange->members);
    if (!members)
        return;
    exchange_run run = {.halo = halo,
                        .what = exchange,
                        .plan = &halo->plans[exchange->parity],
                        .device = lattice->device,
                        .ranks = lattice->ranks,
                        .tile_bytes = (size_t)QL_WARP * members * halo->kind.sent_triples *
                                      QL_TRIPLE_BYTES(exchange->precision)};
    if (lattice->ranks->in_doubt)
        ql_profile_turn(lattice, QL_PHASE_REDUCTIONS);
    if (ql_ranks_confirm(lattice->ranks) == QL_OK) {
        ql_profile_turn(lattice, QL_PHASE_KERNELS);
        if (++halo->exchanges[exchange->precision] > halo->exchanges[halo->busiest])
            halo->busiest = exchange->precision;
        ql_tuner *tuner = &halo->tuners[exchange->precision];
        const ql_policy policy = reader ? ql_tuner_begin(tuner, lattice)
                                        : (ql_policy){QL_WAIT, __builtin_ctz(halo->buffers.routes)};
        run.route = policy.route;
        halo->turn++;
        choose_buffers(&run);
        if (run.device->gpu)
            run.device->gpu->enter(run.device);
        pack_and_send(&run);
        receive_and_compute(&run, policy.schedule);
        if (run.device->gpu)
            run.device->gpu->leave(run.device);
        if (reader)
            ql_tuner_end(tuner, lattice, members);
    }
    if (reader)
        ql_collect(lattice, reader, ql_groups_region(&run.plan->readers, 0, QL_GROUPS));
}

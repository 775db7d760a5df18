#include "core/halo/plan.h"

#include <stdlib.h>
#include <string.h>

/* What a rank asks of a site's owner. */
typedef struct {
    uint32_t index; /* lexicographic, in the owner's block */
    uint32_t leg;
} request;

typedef struct {
    ql_lattice *lattice;
    ql_reach reach;
    int parity;
    ql_halo_plan *plan;
    uint32_t (*next_slot)[QL_LEGS]; /* by peer */
    ql_runs asked, owed, told, heard;
    uint32_t *table; /* the one being filled for the device */
    ql_site *steps;
    uint8_t *labels;
} planner;

static uint32_t round_up(uint32_t count, uint32_t unit)
{
    return (count + unit - 1) / unit * unit;
}

static ql_status new_table(planner *work, size_t entries)
{
    free(work->table);
    work->table = ql_allocate(entries + 1, sizeof *work->table);
    return work->table ? QL_OK : QL_ERROR_MEMORY;
}

static ql_status upload_table(planner *work, size_t entries, void **out)
{
    return ql_memory_upload(work->lattice, work->table, (entries + 1) * sizeof *work->table, out);
}

/* Groups cells by their labels. */
static ql_status group_cells(planner *work, uint32_t count, ql_cell_groups *out)
{
    uint32_t next[QL_GROUPS] = {0};
    for (uint32_t cell = 0; cell < count; cell++)
        next[work->labels[cell]]++;
    for (int group = 0; group < QL_GROUPS; group++) {
        out->starts[group + 1] = out->starts[group] + round_up(next[group], QL_REGION_UNIT);
        next[group] = out->starts[group];
    }
    QL_TRY(new_table(work, out->starts[QL_GROUPS]));
    memset(work->table, 0xff, out->starts[QL_GROUPS] * sizeof *work->table);
    for (uint32_t cell = 0; cell < count; cell++)
        work->table[next[work->labels[cell]]++] = cell;
    return upload_table(work, out->starts[QL_GROUPS], (void **)&out->cells);
}

/* A face's ghosts lie beyond the block in one direction only. */
static ql_status group_ghosts_and_readers(planner *work)
{
    const ql_geometry *geometry = &work->lattice->geometry;
    const ql_ghosts *ghosts = &work->lattice->ghosts;
    const ql_ghost *list = ghosts->list[work->parity];
    work->labels = ql_allocate((size_t)geometry->cells + work->plan->ghosts, 1);
    work->steps = ql_allocate(ql_extended_sites(work->lattice), sizeof *work->steps);
    if (!work->labels || !work->steps)
        return QL_ERROR_MEMORY;
    for (uint32_t ghost = 0; ghost < work->plan->ghosts; ghost++)
        work->labels[ghost] = list[ghost].leg % QL_BACKWARD;
    QL_TRY(group_cells(work, work->plan->ghosts, &work->plan->ghost_groups));
    if (work->reach == QL_REACH_LINKS)
        return QL_OK;
    memset(work->labels, 0, geometry->cells);
    for (int distance = 1; distance <= (work->reach == QL_REACH_1 ? 1 : 3); distance += 2) {
        ql_ghosts_steps(geometry, ghosts, 1 - work->parity, distance, work->steps);
        for (size_t step = 0; step < (size_t)geometry->cells * QL_LEGS; step++)
            if (work->steps[step] >= geometry->first_ghost)
                work->labels[step / QL_LEGS] |= 1U << step % QL_BACKWARD;
    }
    return group_cells(work, geometry->cells, &work->plan->readers);
}

static ql_status find_peer(ql_halo_plan *plan, int rank, int *out)
{
    for (*out = 0; *out < plan->peer_count; ++*out)
        if (plan->peers[*out].rank == rank)
            return QL_OK;
    QL_REQUIRE(plan->peer_count < QL_MAX_PEERS, "a halo involves more than %d ranks", QL_MAX_PEERS);
    plan->peers[plan->peer_count++].rank = rank;
    return QL_OK;
}

/* Gives each ghost site the next slot of its owner and leg. The first pass only counts. */
static ql_status assign_slots(planner *work, bool counting)
{
    const ql_lattice *lattice = work->lattice;
    for (size_t site = 0; site < (size_t)work->plan->ghosts * QL_LANES; site++) {
        const ql_ghost *ghost = &lattice->ghosts.list[work->parity][site / QL_LANES];
        request wanted = {.leg = ghost->leg};
        int x[4], peer = 0;
        ql_ghost_site(&lattice->geometry, work->parity, ghost, (int)(site % QL_LANES), x);
        const int owner = ql_grid_owner(&lattice->grid, x, &wanted.index);
        QL_TRY(find_peer(work->plan, owner, &peer));
        const uint32_t slot = work->next_slot[peer][ghost->leg]++;
        QL_REQUIRE(slot >> QL_SLOT_BITS == 0, "a halo message has more than 2^%d sites",
                   QL_SLOT_BITS);
        if (counting)
            continue;
        work->plan->peers[peer].directions |= 1U << ghost->leg % QL_BACKWARD;
        work->table[site] = (uint32_t)peer << QL_SLOT_BITS | slot;
        /* Until later sites take them, the tile's spare slots repeat this one. */
        request *requests = (request *)work->asked.data + work->asked.starts[owner];
        for (uint32_t spare = slot; spare < (slot % QL_WARP ? slot + 1 : slot + QL_WARP); spare++)
            requests[spare] = wanted;
    }
    return QL_OK;
}

static ql_status ask_for_sites(planner *work)
{
    ql_halo_plan *plan = work->plan;
    ql_ranks *ranks = work->lattice->ranks;
    QL_TRY(ql_runs_create(ranks, &work->asked));
    QL_TRY(assign_slots(work, true));
    for (int peer = 0; peer < plan->peer_count; peer++) {
        uint32_t slots = 0;
        for (int leg = 0; leg < QL_LEGS; leg++) {
            const uint32_t count = round_up(work->next_slot[peer][leg], QL_WARP);
            work->next_slot[peer][leg] = slots;
            slots += count;
        }
        work->asked.counts[plan->peers[peer].rank] = (int)slots;
        plan->peers[peer].receive_start = plan->receive_tiles;
        plan->receive_tiles += plan->peers[peer].receive_tiles = slots / QL_WARP;
    }
    QL_TRY(ql_runs_allocate(ranks, &work->asked, sizeof(request)));
    QL_TRY(new_table(work, (size_t)plan->ghosts * QL_LANES));
    QL_TRY(assign_slots(work, false));
    QL_TRY(upload_table(work, (size_t)plan->ghosts * QL_LANES, &plan->sources));
    return ql_ranks_exchange(ranks, sizeof(request), work->asked, &work->owed);
}

static ql_status list_sent_sites(planner *work)
{
    ql_halo_plan *plan = work->plan;
    const ql_geometry *geometry = &work->lattice->geometry;
    const request *requests = work->owed.data;
    const size_t slots = work->owed.starts[ql_ranks_count(work->lattice->ranks)];
    plan->send_tiles = slots / QL_WARP;
    QL_TRY(new_table(work, slots));
    for (size_t slot = 0; slot < slots; slot++) {
        int x[4];
        ql_coordinates_in(geometry->block.extents, requests[slot].index, x);
        work->table[slot] = ql_geometry_site(geometry, x);
    }
    QL_TRY(upload_table(work, slots, &plan->sent_sites));
    for (size_t tile = 0; tile < plan->send_tiles; tile++)
        work->table[tile] = requests[tile * QL_WARP].leg;
    return upload_table(work, plan->send_tiles, &plan->sent_legs);
}

static ql_status locate_messages(planner *work)
{
    ql_halo_plan *plan = work->plan;
    ql_ranks *ranks = work->lattice->ranks;
    QL_TRY(ql_runs_create(ranks, &work->told));
    for (int rank = 0; rank < ql_ranks_count(ranks); rank++)
        work->told.counts[rank] = work->owed.counts[rank] > 0;
    QL_TRY(ql_runs_allocate(ranks, &work->told, sizeof(uint32_t)));
    for (int rank = 0, peer = 0; rank < ql_ranks_count(ranks); rank++) {
        if (!work->told.counts[rank])
            continue;
        QL_TRY(find_peer(plan, rank, &peer));
        plan->peers[peer].send_start = work->owed.starts[rank] / QL_WARP;
        plan->peers[peer].send_tiles = work->owed.counts[rank] / QL_WARP;
        ((uint32_t *)work->told.data)[work->told.starts[rank]] = plan->peers[peer].send_start;
    }
    QL_TRY(ql_ranks_exchange(ranks, sizeof(uint32_t), work->told, &work->heard));
    for (ql_peer *peer = plan->peers; peer < plan->peers + plan->peer_count; peer++)
        peer->remote_start = ((uint32_t *)work->heard.data)[work->heard.starts[peer->rank]];
    return QL_OK;
}

static ql_status make_plan(planner *work)
{
    QL_TRY(group_ghosts_and_readers(work));
    QL_TRY(ask_for_sites(work));
    QL_TRY(list_sent_sites(work));
    return locate_messages(work);
}

ql_status ql_halo_plan_create(ql_lattice *lattice, ql_reach reach, int parity, ql_halo_plan *out)
{
    uint32_t next_slot[QL_MAX_PEERS][QL_LEGS] = {0};
    *out = (ql_halo_plan){.ghosts = lattice->ghosts.within[parity][reach]};
    planner work = {
        .lattice = lattice, .reach = reach, .parity = parity, .plan = out, .next_slot = next_slot};
    const ql_status status = make_plan(&work);
    ql_runs_free(&work.asked);
    ql_runs_free(&work.owed);
    ql_runs_free(&work.told);
    ql_runs_free(&work.heard);
    free(work.table);
    free(work.steps);
    free(work.labels);
    return status;
}

void ql_halo_plan_free(ql_lattice *lattice, ql_halo_plan *plan)
{
    ql_memory_free(lattice, plan->sent_sites);
    ql_memory_free(lattice, plan->sent_legs);
    ql_memory_free(lattice, plan->sources);
    ql_memory_free(lattice, plan->ghost_groups.cells);
    ql_memory_free(lattice, plan->readers.cells);
}

ql_region ql_groups_region(const ql_cell_groups *groups, int first, int end)
{
    return (ql_region){groups->cells, groups->starts[first], groups->starts[end],
                       groups->starts[QL_GROUPS]};
}

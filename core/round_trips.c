#include "core/halo/halo.h"
#include "core/operator.h"

#include <stdlib.h>
#include <unistd.h>

/* Long runs keep more legs within them, but every processor that the rank might use needs one, and
 * more if the threads might not share them evenly. */
static uint32_t choose_run(const ql_lattice *lattice)
{
    const long sharers = lattice->ranks ? lattice->ranks->channel.node_count : 1;
    const long processors = sysconf(_SC_NPROCESSORS_ONLN) / sharers;
    const uint32_t runs = processors < 2                       ? 1
                          : processors == 2 && !lattice->ranks ? 2
                                                               : 2 * (uint32_t)processors;
    return ((lattice->geometry.cells - 1) / (runs * QL_REGION_UNIT) + 1) * QL_REGION_UNIT;
}

/* With several split directions a halo's groups of cells may be taken in any order, so a run ends
 * with its group. */
static void number_runs(const ql_operator *op, int parity, uint32_t *runs)
{
    const ql_cell_groups whole = {.starts = {0, op->lattice->geometry.cells}};
    const ql_cell_groups *groups = op->halo ? &op->halo->plans[1 - parity].readers : &whole;
    const bool any_order = __builtin_popcount(op->lattice->geometry.split) > 1;
    for (uint32_t group = 0; group < QL_GROUPS; group++)
        for (uint32_t entry = groups->starts[group]; entry < groups->starts[group + 1]; entry++) {
            const uint32_t cell = groups->cells ? groups->cells[entry] : entry;
            if (cell != QL_NO_CELL)
                runs[cell] = entry / op->trips->run_cells * QL_GROUPS + (any_order ? group : 0);
        }
}

/* For trips by way of `parity`. A room belongs to the run of the cell that has its number. Returns
 * the share of legs that are sent back. */
static double choose_legs(const ql_operator *op, int parity, const uint32_t *runs)
{
    const uint32_t cells = op->lattice->geometry.cells;
    const int legs = op->fermion.term_count * QL_LEGS;
    ql_trip_legs *senders = op->trips->cells[parity], *receivers = op->trips->cells[1 - parity];
    size_t sent = 0;
    for (size_t cell = 0; cell < cells; cell++)
        for (int leg = 0; leg < legs; leg++) {
            const ql_steps *steps = &op->links[leg / QL_LEGS].steps;
            const uint32_t to = steps->from[parity][cell * QL_LEGS + leg % QL_LEGS] / QL_LANES;
            if (to >= cells || runs[to] != runs[cell])
                continue;
            senders[cell].sent |= 1U << leg;
            receivers[to].received |= 1U << (leg ^ QL_BACKWARD);
            sent++;
        }
    return (double)sent / cells / legs;
}

static ql_status fill_tables(const ql_operator *op, double *share_sent)
{
    const uint32_t cells = op->lattice->geometry.cells;
    ql_round_trips *trips = op->trips;
    uint32_t *runs = ql_allocate(cells, sizeof *runs);
    for (int parity = 0; parity < 2; parity++)
        trips->cells[parity] = ql_allocate(cells, sizeof(ql_trip_legs));
    const bool allocated = runs && trips->cells[0] && trips->cells[1];
    for (int parity = 0; parity < 2 && allocated; parity++) {
        number_runs(op, parity, runs);
        *share_sent = choose_legs(op, parity, runs);
    }
    free(runs);
    return allocated ? QL_OK : QL_ERROR_MEMORY;
}

/* Ranks may choose differently, since the messages are the same either way. */
ql_status ql_round_trips_plan(ql_operator *op)
{
    enum { FEWEST_CELLS = 512 };
    const double least_share = 0.6;
    ql_lattice *lattice = op->lattice;
    QL_TRY(ql_ranks_doubt(lattice->ranks));
    if (lattice->device->kind != QL_DEVICE_CPU || lattice->geometry.cells < FEWEST_CELLS)
        return QL_OK;
    op->trips = ql_allocate(1, sizeof *op->trips);
    if (!op->trips)
        return QL_ERROR_MEMORY;
    op->trips->run_cells = choose_run(lattice);
    double share = 0;
    QL_TRY(fill_tables(op, &share));
    if (share >= least_share) {
        op->fermion.room_numbers = op->fermion.spins * op->colours;
    } else {
        ql_round_trips_free(op->trips);
        op->trips = NULL;
    }
    return QL_OK;
}

void ql_round_trips_free(ql_round_trips *trips)
{
    for (int parity = 0; parity < 2 && trips; parity++)
        free(trips->cells[parity]);
    free(trips);
}

/* Sending back costs more work than gathering. It pays only where the hop waits for its links: not
 * if they stay in cache, and not for a batch, which shares them anyway. */
static bool pays(const ql_operator *op, unsigned members, ql_precision vectors, ql_precision links)
{
    const double cached_bytes = 8e6, matrix_bytes = 144 >> links;
    const double bytes =
        matrix_bytes * QL_LEGS * op->fermion.term_count * op->lattice->geometry.sites;
    return vectors != QL_HALF && bytes > cached_bytes && __builtin_popcount(members) <= 4 >> links;
}

ql_trip_half ql_round_trips_enter(const ql_operator *op, ql_trip_half half, unsigned members,
                                  ql_precision vectors, ql_precision links)
{
    ql_round_trips *trips = op->trips;
    if (!trips || half == QL_ONE_WAY)
        return QL_ONE_WAY;
    if (half == QL_OUTWARD)
        trips->under_way = pays(op, members, vectors, links);
    if (!trips->under_way)
        return QL_ONE_WAY;
    if (half == QL_HOMEWARD) {
        trips->empty_rooms |= members;
        return half;
    }
    const ql_batch rooms = {op->lattice, QL_TRIPLES(op->fermion.room_numbers), QL_DOUBLE,
                            op->rooms};
    ql_batch_zero(&rooms, members & ~trips->empty_rooms);
    trips->empty_rooms &= ~members;
    return half;
}

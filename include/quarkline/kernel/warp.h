/* A GPU's loop over sites: what one warp does in a launch, as ql_grid describes. Include through
 * target.h. */
#ifndef QUARKLINE_KERNEL_WARP_H
#define QUARKLINE_KERNEL_WARP_H

/* NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is being declared */
#define QL_FOR_SLOTS(slot) for (int slot = 0; (slot) < QL_LANE_SLOTS; (slot)++)

typedef struct {
    double of[QL_MAX_SUMS][QL_LANE_SLOTS];
} ql_lane_sums;

QL_INLINE double ql_combine(bool maximum, double a, double b)
{
    return maximum ? fmax(a, b) : a + b;
}

/* The first lane writes the warp's totals to `to`. */
QL_INLINE void ql_total_of_warp(double *to, ql_lane_sums *sums, int count, bool maximum)
{
    QL_UNROLLED (i, count)
        QL_UNROLLED (round, 5)
            QL_FOR_SLOTS (slot)
                sums->of[i][slot] = ql_combine(maximum, sums->of[i][slot],
                                               ql_from_above(sums->of[i], slot, 16 >> round));
    if (ql_lane_of(0) == 0) {
        QL_UNROLLED (i, QL_MAX_SUMS)
            to[i] = i < count ? sums->of[i][0] : 0;
    }
}

QL_INLINE void ql_gather_partials(ql_lane_sums *sums, const ql_partial *partials, uint32_t size,
                                  int count, bool maximum)
{
    QL_FOR_SLOTS (slot)
        QL_UNROLLED (i, count) {
            sums->of[i][slot] = 0;
            QL_UNROLLED (round, QL_FAN_IN / QL_WARP) {
                const uint32_t k = round * QL_WARP + ql_lane_of(slot);
                sums->of[i][slot] = ql_combine(maximum, sums->of[i][slot],
                                               k < size ? ql_load_fresh(&partials[k].sum[i]) : 0);
            }
        }
}

/* Sums go up a tree whose shape follows from the number of tiles alone. The last warp to reach a
 * node adds its children, so no warp waits, and who does the adding never changes a bit. */
QL_INLINE void ql_reduce(ql_partial *level, uint32_t nodes, uint32_t own, double *totals,
                         ql_lane_sums *sums, int count, bool maximum)
{
    for (;;) {
        ql_total_of_warp(nodes == 1 ? totals : level[own].sum, sums, count, maximum);
        const uint32_t first = own - own % QL_FAN_IN;
        const uint32_t siblings = nodes - first < QL_FAN_IN ? nodes - first : (uint32_t)QL_FAN_IN;
        if (nodes == 1 || !ql_arrives_last(&level[nodes + own / QL_FAN_IN].arrivals, siblings))
            return;
        ql_gather_partials(sums, level + first, siblings, count, maximum);
        level += nodes;
        nodes = (nodes + QL_FAN_IN - 1) / QL_FAN_IN;
        own /= QL_FAN_IN;
    }
}

/* False if there is no site at that position of the region. */
QL_INLINE bool ql_find_site(const ql_grid *grid, uint32_t position, ql_work *work)
{
    if (position >= grid->end_site)
        return false;
    const uint32_t cell = grid->cells ? grid->cells[position / QL_LANES] : position / QL_LANES;
    work->site = work->ahead = cell * QL_LANES + position % QL_LANES;
    return cell != QL_NO_CELL;
}

/* Neighbouring warps take the members of one tile, so that they share its links in cache. Every
 * branch around the sums is the same for the whole warp. */
QL_RUNNER
{
    const uint32_t group = warp / grid->teams, tile = grid->first_tile + group / grid->parts;
    if (tile >= grid->end_tile)
        return;
    uint32_t number = warp % grid->teams;
    QL_ROLL
    do {
        ql_work work = {0, 0, (int)(grid->member_list >> 4 * number) & 15,
                        (int)(group % grid->parts), false};
        if (grid->gate && !grid->gate[work.member])
            continue;
        ql_lane_sums lanes;
        QL_FOR_SLOTS (slot) {
            ql_sums sums = {{0}};
            if (ql_find_site(grid, tile * QL_WARP + ql_lane_of(slot), &work))
                body(arguments, work, &sums);
            QL_UNROLLED (i, sum_count)
                lanes.of[i][slot] = sums.value[i];
        }
        if (sum_count > 0 && grid->totals)
            ql_reduce(grid->partials + (size_t)number * grid->tree_nodes, grid->tiles, tile,
                      grid->totals + work.member * QL_MAX_SUMS, &lanes, sum_count, maximum);
    } while (QL_TAKES_TURNS && (number += grid->teams) < grid->members);
}

#define QL_JOIN_SYMBOL(name, bits) ql_##name##_##bits
#define QL_EXPAND_SYMBOL(name, bits) QL_JOIN_SYMBOL(name, bits)
#define QL_GPU_SYMBOL(name) QL_EXPAND_SYMBOL(name, QL_STORAGE_BITS)

#endif

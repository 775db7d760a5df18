#include "core/halo/ghosts.h"

#include <stdlib.h>
#include <string.h>

void ql_ghost_site(const ql_geometry *geometry, int parity, const ql_ghost *ghost, int lane,
                   int x[4])
{
    const ql_block *block = &geometry->block;
    ql_coordinates_in(block->extents,
                      geometry->lexicographic[parity][ghost->cell * QL_LANES + lane], x);
    for (int mu = 0; mu < 4; mu++)
        x[mu] += block->origin[mu] + ghost->periods[lane][mu] * block->extents[mu];
}

typedef struct {
    ql_ghost ghost;
    int parity;
    unsigned mask;
    bool outside;
} destination;

/* A cell's sites, counted from the block's origin. Lane 0 says which cell it is, and the others
 * matter only near an edge. */
typedef struct {
    int parity, lanes;
    int x[QL_LANES][4];
} departure;

static departure depart(const ql_geometry *geometry, int parity, const ql_ghost *from,
                        bool near_edge)
{
    departure sites = {.parity = parity, .lanes = near_edge ? QL_LANES : 1};
    for (int lane = 0; lane < sites.lanes; lane++) {
        ql_ghost_site(geometry, parity, from, lane, sites.x[lane]);
        for (int mu = 0; mu < 4; mu++)
            sites.x[lane][mu] -= geometry->block.origin[mu];
    }
    return sites;
}

static destination displace(const ql_geometry *geometry, const departure *from, const int offset[4])
{
    const int *extents = geometry->block.extents;
    destination to = {.parity = (from->parity + offset[0] + offset[1] + offset[2] + offset[3]) & 1};
    for (int lane = 0; lane < from->lanes; lane++) {
        int x[4];
        int8_t periods[4];
        for (int mu = 0; mu < 4; mu++) {
            int turns = 0;
            for (x[mu] = from->x[lane][mu] + offset[mu]; x[mu] < 0; x[mu] += extents[mu])
                turns--;
            for (; x[mu] >= extents[mu]; x[mu] -= extents[mu])
                turns++;
            periods[mu] = (int8_t)(geometry->split >> mu & 1 ? turns : 0);
            to.outside |= periods[mu] != 0;
        }
        if (lane == 0) {
            const ql_site site = ql_geometry_site(geometry, x);
            to.ghost.cell = site / QL_LANES;
            to.mask = site % QL_LANES;
        }
        memcpy(to.ghost.periods[lane ^ to.mask], periods, sizeof periods);
    }
    return to;
}

/* Counted from 1; 0 if there is none. */
static uint32_t look_up(const ql_ghosts *ghosts, const destination *to)
{
    const ql_ghost *list = ghosts->list[to->parity];
    uint32_t number = ghosts->first_of_cell[to->parity][to->ghost.cell];
    while (number && memcmp(list[number - 1].periods, to->ghost.periods, sizeof list->periods) != 0)
        number = list[number - 1].next;
    return number;
}

static ql_status add(ql_ghosts *ghosts, destination to, int leg)
{
    const int p = to.parity;
    if (ghosts->count[p] == ghosts->room[p]) {
        ghosts->room[p] = 2 * ghosts->room[p] + 64;
        ql_ghost *larger = realloc(ghosts->list[p], ghosts->room[p] * sizeof *larger);
        if (!larger)
            return QL_FAIL(QL_ERROR_MEMORY, "out of host memory for the halo's cells");
        ghosts->list[p] = larger;
    }
    to.ghost.leg = (uint8_t)leg;
    to.ghost.next = ghosts->first_of_cell[p][to.ghost.cell];
    ghosts->list[p][ghosts->count[p]] = to.ghost;
    ghosts->first_of_cell[p][to.ghost.cell] = ++ghosts->count[p];
    return QL_OK;
}

static ql_status add_reached(const ql_geometry *geometry, ql_ghosts *ghosts, const int offset[4],
                             int leg)
{
    for (int parity = 0; parity < 2; parity++)
        for (ql_ghost cell = {0}; cell.cell < geometry->cells; cell.cell++) {
            if (!ghosts->near_edge[parity][cell.cell])
                continue;
            const departure sites = depart(geometry, parity, &cell, true);
            const destination to = displace(geometry, &sites, offset);
            if (to.outside && !look_up(ghosts, &to))
                QL_TRY(add(ghosts, to, leg));
        }
    return QL_OK;
}

static void offset_along(int leg, int distance, int offset[4])
{
    memset(offset, 0, 4 * sizeof *offset);
    offset[leg % QL_BACKWARD] = leg < QL_BACKWARD ? distance : -distance;
}

/* Beyond faces, link kernels go two steps forward for a long link, round a backward staple, and to
 * the far corner of a clover leaf. */
static ql_status add_for_reach(const ql_geometry *geometry, ql_ghosts *ghosts, ql_reach reach)
{
    static const int distances[] = {[QL_REACH_1] = 1, [QL_REACH_3] = 3, [QL_REACH_LINKS] = 2};
    for (int leg = 0; leg < QL_LEGS; leg++) {
        int offset[4];
        const bool split = geometry->split >> leg % QL_BACKWARD & 1;
        offset_along(leg, distances[reach], offset);
        if (split && (reach != QL_REACH_LINKS || leg < QL_BACKWARD))
            QL_TRY(add_reached(geometry, ghosts, offset, leg));
        for (int turn = 0; turn < leg && reach == QL_REACH_LINKS && leg >= QL_BACKWARD; turn++) {
            const int mu = turn % QL_BACKWARD;
            offset_along(leg, 1, offset);
            offset[mu] += turn < QL_BACKWARD ? 1 : -1;
            if (split || geometry->split >> mu & 1)
                QL_TRY(add_reached(geometry, ghosts, offset, leg));
        }
    }
    return QL_OK;
}

static void mark_edges(const ql_geometry *geometry, int parity, bool *near_edge)
{
    enum { LONGEST_STEP = 3 };
    const int *extents = geometry->block.extents;
    for (ql_site site = 0; site < geometry->sites; site++) {
        int x[4];
        ql_coordinates_in(extents, geometry->lexicographic[parity][site], x);
        for (int mu = 0; mu < 4; mu++)
            if (geometry->split >> mu & 1 &&
                (x[mu] < LONGEST_STEP || x[mu] >= extents[mu] - LONGEST_STEP))
                near_edge[site / QL_LANES] = true;
    }
}

ql_status ql_ghosts_find(const ql_geometry *geometry, ql_ghosts *out)
{
    *out = (ql_ghosts){0};
    if (!geometry->split)
        return QL_OK;
    for (int parity = 0; parity < 2; parity++) {
        out->first_of_cell[parity] = ql_allocate(geometry->cells, sizeof(uint32_t));
        out->near_edge[parity] = ql_allocate(geometry->cells, sizeof(bool));
        if (!out->first_of_cell[parity] || !out->near_edge[parity])
            return QL_ERROR_MEMORY;
        mark_edges(geometry, parity, out->near_edge[parity]);
    }
    for (ql_reach reach = QL_REACH_1; reach < QL_REACH_COUNT; reach++) {
        QL_TRY(add_for_reach(geometry, out, reach));
        for (int parity = 0; parity < 2; parity++)
            out->within[parity][reach] = out->count[parity];
    }
    QL_REQUIRE(geometry->first_ghost + (double)QL_LANES * (out->count[0] + out->count[1]) <
                   UINT32_MAX,
               "a rank's block and halo must have fewer than 2^32 sites");
    return QL_OK;
}

void ql_ghosts_free(ql_ghosts *ghosts)
{
    for (int parity = 0; parity < 2; parity++) {
        free(ghosts->list[parity]);
        free(ghosts->first_of_cell[parity]);
        free(ghosts->near_edge[parity]);
    }
}

void ql_ghosts_steps(const ql_geometry *geometry, const ql_ghosts *ghosts, int parity, int distance,
                     ql_site *steps)
{
    const size_t cells = geometry->cells, first_ghost = geometry->first_ghost / QL_LANES;
#pragma omp parallel for schedule(static) num_threads(geometry->threads)
    for (size_t i = 0; i < cells + ghosts->count[parity]; i++) {
        const ql_ghost from = i < cells ? (ql_ghost){.cell = i} : ghosts->list[parity][i - cells];
        const bool near_edge = i >= cells || (geometry->split && ghosts->near_edge[parity][i]);
        const departure sites = depart(geometry, parity, &from, near_edge);
        for (int leg = 0; leg < QL_LEGS; leg++) {
            int offset[4];
            offset_along(leg, distance, offset);
            const destination to = displace(geometry, &sites, offset);
            const uint32_t ghost = to.outside ? look_up(ghosts, &to) : 0;
            const size_t cell = !to.outside ? to.ghost.cell : ghost ? first_ghost + ghost - 1 : 0;
            steps[(i < cells ? i : first_ghost + i - cells) * QL_LEGS + leg] =
                cell * QL_LANES + to.mask;
        }
    }
}

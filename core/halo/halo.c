#include "core/halo/halo.h"

#include "core/hash.h"
#include "core/members.h"

#include <stdlib.h>

void ql_requests_free(const ql_halo *halo, ql_requests *requests)
{
    for (int i = 0; i < requests->count; i++)
        halo->lattice->ranks->transport->release(&requests->handles[i]);
    *requests = (ql_requests){0};
}

static void free_memory(ql_halo *halo)
{
    for (int i = 0; i < QL_KEPT_REQUESTS; i++)
        ql_requests_free(halo, &halo->requests[i]);
    ql_halo_buffers_free(halo->lattice, &halo->buffers);
    for (int m = 0; m < QL_MAX_BATCH; m++)
        ql_memory_free(halo->lattice, halo->ghosts.of[m]);
    halo->ghosts = (ql_vectors){0};
    halo->members = 0;
}

static void destroy(ql_halo *halo)
{
    free_memory(halo);
    for (int parity = 0; parity < 2; parity++)
        ql_halo_plan_free(halo->lattice, &halo->plans[parity]);
    free(halo);
}

void ql_halos_free(ql_lattice *lattice)
{
    while (lattice->halos) {
        ql_halo *halo = lattice->halos;
        lattice->halos = halo->next;
        destroy(halo);
    }
}

/* Ends with a vote, so that either every rank counts the halo as ready or none does. */
static ql_status make_room(ql_halo *halo, int members)
{
    ql_lattice *lattice = halo->lattice;
    const ql_halo_kind kind = halo->kind;
    const bool for_hops = kind.reach != QL_REACH_LINKS;
    const size_t tile_triple = QL_WARP * QL_TRIPLE_BYTES(QL_DOUBLE);
    const size_t ghosts = halo->plans[halo->plans[1].ghosts > halo->plans[0].ghosts].ghosts;
    const unsigned old_routes = halo->buffers.routes;
    free_memory(halo);
    QL_TRY(ql_halo_buffers_create(lattice, halo->plans, tile_triple * kind.sent_triples * members,
                                  for_hops, &halo->buffers));
    for (int m = 0; m < members && for_hops; m++)
        QL_TRY(ql_memory_allocate(lattice,
                                  (ghosts * QL_LANES / QL_WARP + 1) * tile_triple * kind.triples,
                                  &halo->ghosts.of[m]));
    for (int precision = 0; precision < 3 && for_hops && halo->buffers.routes != old_routes;
         precision++)
        QL_TRY(ql_tuner_open(&halo->tuners[precision], lattice, halo->buffers.routes,
                             ql_hash(precision, &kind, sizeof kind)));
    QL_TRY(ql_ranks_vote(lattice->ranks));
    halo->members = members;
    return QL_OK;
}

static ql_status create(ql_lattice *lattice, ql_halo_kind kind, int members, ql_halo **out)
{
    ql_halo *halo = ql_allocate(1, sizeof *halo);
    if (!halo)
        return QL_ERROR_MEMORY;
    halo->lattice = lattice;
    halo->kind = kind;
    ql_status status = QL_OK;
    for (int parity = 0; parity < 2 && status == QL_OK; parity++)
        status = ql_halo_plan_create(lattice, kind.reach, parity, &halo->plans[parity]);
    if (status == QL_OK)
        status = make_room(halo, members);
    if (status != QL_OK) {
        destroy(halo);
        return status;
    }
    halo->next = lattice->halos;
    *out = lattice->halos = halo;
    return QL_OK;
}

ql_status ql_halo_prepare(ql_lattice *lattice, ql_halo_kind kind, int members, ql_halo **out)
{
    for (ql_halo *halo = lattice->halos; halo; halo = halo->next) {
        if (halo->kind.reach != kind.reach || halo->kind.triples != kind.triples ||
            halo->kind.sent_triples != kind.sent_triples)
            continue;
        *out = halo;
        if (halo->members >= members)
            return QL_OK;
        /* No rank may give up its memory unless all do, nor keep old routes after a failure. */
        QL_TRY(ql_ranks_vote(lattice->ranks));
        const ql_status status = make_room(halo, members);
        if (status != QL_OK)
            free_memory(halo);
        return status;
    }
    return create(lattice, kind, members, out);
}

static ql_status share_matrices(ql_lattice *lattice, ql_reach reach, int colours,
                                const ql_matrices *fields, int count, unsigned parities)
{
    const int entries = colours * colours, triples = QL_TRIPLES(entries);
    if (!lattice->ranks)
        return QL_OK;
    ql_halo *halo = NULL;
    QL_TRY(ql_halo_prepare(lattice, (ql_halo_kind){reach, triples, triples}, 4, &halo));
    QL_FOR_MEMBERS (parity, parities) {
        ql_exchange exchange = {
            .parity = parity, .members = ql_first_members(count), .entries = entries};
        for (int m = 0; m < count; m++) {
            exchange.field.of[m] = fields[m].on[parity];
            exchange.ghosts.of[m] = (char *)fields[m].on[parity] +
                                    ql_parity_bytes(lattice, entries * sizeof(ql_number));
        }
        ql_halo_exchange(halo, &exchange);
    }
    return QL_OK;
}

ql_status ql_share_edges(ql_lattice *lattice, const ql_matrices *fields, int count,
                         unsigned parities)
{
    return share_matrices(lattice, QL_REACH_LINKS, 3, fields, count, parities);
}

ql_status ql_share_faces(ql_lattice *lattice, const ql_matrices *fields, int count)
{
    return share_matrices(lattice, QL_REACH_1, 3, fields, count, QL_BOTH_PARITIES);
}

ql_status ql_links_share_edges(const ql_links *links)
{
    ql_matrices along[4];
    ql_links_read(links, along);
    return share_matrices(ql_links_lattice(links), QL_REACH_LINKS, ql_links_colours(links), along,
                          4, QL_BOTH_PARITIES);
}

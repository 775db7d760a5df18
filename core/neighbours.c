#include "core/halo/halo.h"
#include "core/members.h"

#include <quarkline/plugin/neighbours.h>

ql_status ql_run_on_neighbours(ql_lattice *lattice, const ql_launch *launch, ql_neighbours *read,
                               ql_precision precision)
{
    read->first_ghost = lattice->geometry.first_ghost;
    if (!lattice->ranks) {
        ql_run(lattice, launch);
        return QL_OK;
    }
    int members = 1;
    while (launch->members >> members)
        members++;
    const ql_halo_kind kind = {
        .reach = QL_REACH_1, .triples = read->triples, .sent_triples = read->triples};
    ql_halo *halo = NULL;
    QL_TRY(ql_halo_prepare(lattice, kind, members, &halo));
    const size_t own_bytes =
        ql_parity_bytes(lattice, (size_t)read->triples * QL_TRIPLE_BYTES(precision));
    QL_FOR_MEMBERS (m, launch->members)
        read->ghosts.of[m] = (void *)((uintptr_t)halo->ghosts.of[m] - own_bytes);
    ql_halo_exchange(halo, &(ql_exchange){.parity = read->parity,
                                          .precision = precision,
                                          .members = launch->members,
                                          .field = read->vectors,
                                          .ghosts = halo->ghosts,
                                          .reader = launch});
    return QL_OK;
}

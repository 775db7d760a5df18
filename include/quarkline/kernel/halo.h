/* For kernels that fill halo messages, and for the one that empties them. */
#ifndef QUARKLINE_KERNEL_HALO_H
#define QUARKLINE_KERNEL_HALO_H

#include <quarkline/kernel/vectors.h>

/* A site for each lane, from anywhere: the distinct groups of QL_WIDTH sites that hold them. That
 * is usually one or two. */
typedef struct {
    int count;
    const char *at[QL_WIDTH];
    unsigned takers[QL_WIDTH]; /* a bit for each lane that the group serves */
    ql_condition lanes;        /* each lane's place in its group */
} ql_gather;

QL_INLINE void ql_gather_site(ql_gather *gather, int lane, const void *field, int triples,
                              ql_site site)
{
    const char *at = ql_locate_vector(QL_STORED, field, triples, site - site % QL_WIDTH);
    int group = 0;
    if (lane == 0) {
        gather->count = 0;
        gather->lanes = ql_lanes_in(0);
    }
    while (QL_WIDTH > 1 && group < gather->count && gather->at[group] != at)
        group++;
    if (group == gather->count) {
        gather->at[group] = at;
        gather->takers[gather->count++] = 0;
    }
    gather->takers[group] |= 1U << lane;
    QL_LANE(gather->lanes, lane) = site % QL_WIDTH;
}

QL_INLINE ql_triple ql_gather_triple(const ql_gather *gather, int index)
{
    ql_triple v;
    QL_UNROLLED (i, 3)
        v.c[i] = ql_zero();
    for (int group = 0; group < (QL_WIDTH > 1 ? gather->count : 1); group++) {
        const ql_triple part = ql_load_triple(QL_STORED, gather->at[group], index);
        const ql_condition takes = ql_lanes_in(gather->takers[group]);
        QL_UNROLLED (i, 3)
            v.c[i] = ql_make(ql_select(takes, ql_shuffle(part.c[i].re, gather->lanes), v.c[i].re),
                             ql_select(takes, ql_shuffle(part.c[i].im, gather->lanes), v.c[i].im));
    }
    return v;
}

/* A message is a field whose tiles take turns among the members, so a peer's part is one piece. */
QL_INLINE ql_site ql_message_site(const ql_halo_arguments *a, ql_work work, ql_site slot)
{
    return (slot / QL_WARP * a->members + a->place[work.member]) * QL_WARP + slot % QL_WARP;
}

/* A pack kernel works on slots. This finds their sites, and returns where to write. */
QL_INLINE char *ql_begin_packing(const ql_halo_arguments *a, ql_work work, ql_gather *gather)
{
    QL_UNROLLED (lane, QL_WIDTH)
        ql_gather_site(gather, lane, a->field.of[work.member], a->triples,
                       a->sent_sites[work.site + lane]);
    return ql_locate_vector(QL_STORED, a->packed, a->sent_triples,
                            ql_message_site(a, work, work.site));
}

#endif

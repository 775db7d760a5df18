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

/* `locate` finds the data of a group, given its first site. */
QL_INLINE void ql_gather_sites(ql_gather *gather, const uint32_t sites[QL_WIDTH],
                               const char *(*locate)(const ql_halo_arguments *, ql_work, uint32_t),
                               const ql_halo_arguments *a, ql_work work)
{
    unsigned waiting = (1U << QL_WIDTH) - 1;
    gather->lanes = ql_lanes_in(0);
    QL_UNROLLED (lane, QL_WIDTH)
        QL_LANE(gather->lanes, lane) = (int)(sites[lane] % QL_WIDTH);
    gather->count = 0;
    for (int first = 0; first < QL_WIDTH && waiting; first++) {
        if (!(waiting >> first & 1))
            continue;
        const uint32_t group = sites[first] - sites[first] % QL_WIDTH;
        unsigned takers = 0;
        QL_UNROLLED (lane, QL_WIDTH)
            takers |= (unsigned)(sites[lane] - group < QL_WIDTH) << lane;
        waiting &= ~takers;
        gather->takers[QL_WIDTH > 1 ? gather->count : 0] = takers;
        gather->at[QL_WIDTH > 1 ? gather->count : 0] = locate(a, work, group);
        gather->count++;
    }
}

/* Any three of a site's numbers. */
QL_INLINE ql_triple ql_gather_numbers(const ql_gather *gather, const int numbers[3])
{
    ql_triple v;
    QL_UNROLLED (i, 3)
        v.c[i] = ql_zero();
    for (int group = 0; group < (QL_WIDTH > 1 ? gather->count : 1); group++) {
        const ql_condition takes = ql_lanes_in(gather->takers[group]);
        QL_UNROLLED (i, 3) {
            const ql_complex part = ql_load_number(QL_STORED, gather->at[group], numbers[i]);
            v.c[i] = ql_make(ql_select(takes, ql_shuffle(part.re, gather->lanes), v.c[i].re),
                             ql_select(takes, ql_shuffle(part.im, gather->lanes), v.c[i].im));
        }
    }
    return v;
}

/* Where a triple runs past the first `count` numbers, it repeats the last of them. */
QL_INLINE ql_triple ql_gather_triple(const ql_gather *gather, int index, int count)
{
    int numbers[3];
    QL_UNROLLED (i, 3)
        numbers[i] = ql_least(3 * index + i, count - 1);
    return ql_gather_numbers(gather, numbers);
}

/* The numbers a site if they are counted singly, which only double fields allow; else 0. */
QL_INLINE int ql_exchanged_entries(const ql_halo_arguments *a)
{
    return QL_STORAGE_BITS == 64 ? a->entries : 0;
}

QL_INLINE char *ql_locate_exchanged(const ql_halo_arguments *a, const void *field, ql_site site)
{
    return ql_exchanged_entries(a) ? ql_locate(QL_DOUBLE, field, a->entries, site)
                                   : ql_locate_vector(QL_STORED, field, a->triples, site);
}

/* A message is a field whose tiles take turns among the members, so a peer's part is one piece. */
QL_INLINE ql_site ql_message_site(const ql_halo_arguments *a, ql_work work, ql_site slot)
{
    return (slot / QL_WARP * a->members + a->place[work.member]) * QL_WARP + slot % QL_WARP;
}

QL_INLINE const char *ql_locate_sent(const ql_halo_arguments *a, ql_work work, uint32_t site)
{
    return ql_locate_exchanged(a, a->field.of[work.member], site);
}

/* A pack kernel works on slots. This finds their sites, and returns where to write. */
QL_INLINE char *ql_begin_packing(const ql_halo_arguments *a, ql_work work, ql_gather *gather)
{
    ql_gather_sites(gather, &a->sent_sites[work.site], ql_locate_sent, a, work);
    return ql_locate_vector(QL_STORED, a->packed, a->sent_triples,
                            ql_message_site(a, work, work.site));
}

#endif

#include <quarkline/kernel/halo.h>

/* Where a face is made of whole cells, sites keep their lanes, and a CPU has only to copy them. */
QL_INLINE bool keep_their_lanes(const ql_halo_arguments *a, const uint32_t sites[QL_WIDTH])
{
    if (QL_WIDTH == 1 || a->sent_triples != a->triples || ql_exchanged_entries(a) % 3)
        return false;
    sites = (const uint32_t *)ql_opaque(sites);
    uint32_t strays = sites[0] % QL_WIDTH;
    for (uint32_t lane = 0; lane < QL_WIDTH; lane++)
        strays |= (sites[lane] - lane) ^ sites[0];
    return !strays;
}

/* A message is streamed: its lines are still in the cache of the rank that read the last one. */
QL_INLINE void copy_sites(const ql_halo_arguments *a, char *to, const char *from, bool stream)
{
    for (int t = 0; t < a->triples; t++)
        ql_store_triple(QL_STORED, to, t, ql_load_triple(QL_STORED, from, t), stream);
}

QL_INLINE void pack_halo(const ql_halo_arguments *a, ql_work work, ql_sums *sums)
{
    (void)sums;
    if (keep_their_lanes(a, &a->sent_sites[work.site])) {
        copy_sites(
            a,
            ql_locate_vector(QL_STORED, a->packed, a->triples, ql_message_site(a, work, work.site)),
            ql_locate_sent(a, work, a->sent_sites[work.site]), true);
        return;
    }
    ql_gather gather;
    char *to = ql_begin_packing(a, work, &gather);
    for (int t = 0; t < a->triples; t++)
        ql_store_triple(
            QL_STORED, to, t,
            ql_gather_triple(&gather, t, ql_exchanged_entries(a) ? a->entries : 3 * t + 3), false);
}
QL_KERNEL(pack_halo, ql_halo_arguments, 0);

QL_INLINE const char *locate_received(const ql_halo_arguments *a, ql_work work, uint32_t source)
{
    return ql_locate_vector(QL_STORED, a->messages[source >> QL_SLOT_BITS], a->sent_triples,
                            ql_message_site(a, work, source % (1U << QL_SLOT_BITS)));
}

/* Works on ghost sites. The triples that were not sent are zero. */
QL_INLINE void unpack_halo(const ql_halo_arguments *a, ql_work work, ql_sums *sums)
{
    (void)sums;
    char *to = ql_locate_exchanged(a, a->ghosts.of[work.member], work.site);
    if (keep_their_lanes(a, &a->sources[work.site])) {
        copy_sites(a, to, locate_received(a, work, a->sources[work.site]), false);
        return;
    }
    ql_gather gather;
    ql_gather_sites(&gather, &a->sources[work.site], locate_received, a, work);
    const ql_triple zero = {{ql_zero(), ql_zero(), ql_zero()}};
    for (int t = 0; t < a->triples; t++) {
        const ql_triple v = t < a->sent_triples ? ql_gather_triple(&gather, t, 3 * t + 3) : zero;
        if (!ql_exchanged_entries(a) || 3 * t + 3 <= a->entries)
            ql_store_triple(QL_STORED, to, t, v, false);
        else
            QL_UNROLLED (i, 2)
                if (3 * t + i < a->entries)
                    ql_store_complex(QL_DOUBLE, to, 3 * t + i, v.c[i], false);
    }
}
QL_KERNEL(unpack_halo, ql_halo_arguments, 0);

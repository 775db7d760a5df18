#include <quarkline/kernel/halo.h>

QL_INLINE void pack_halo(const ql_halo_arguments *a, ql_work work, ql_sums *sums)
{
    (void)sums;
    ql_gather gather;
    char *to = ql_begin_packing(a, work, &gather);
    for (int t = 0; t < a->triples; t++)
        ql_store_triple(QL_STORED, to, t, ql_gather_triple(&gather, t), false);
}
QL_KERNEL(pack_halo, ql_halo_arguments, 0);

/* Works on ghost sites. The triples that were not sent are zero. */
QL_INLINE void unpack_halo(const ql_halo_arguments *a, ql_work work, ql_sums *sums)
{
    (void)sums;
    ql_gather gather;
    QL_UNROLLED (lane, QL_WIDTH) {
        const uint32_t source = a->sources[work.site + lane];
        ql_gather_site(&gather, lane, a->messages[source >> QL_SLOT_BITS], a->sent_triples,
                       ql_message_site(a, work, source % (1U << QL_SLOT_BITS)));
    }
    char *to = ql_locate_vector(QL_STORED, a->ghosts.of[work.member], a->triples, work.site);
    const ql_triple zero = {{ql_zero(), ql_zero(), ql_zero()}};
    for (int t = 0; t < a->triples; t++)
        ql_store_triple(QL_STORED, to, t, t < a->sent_triples ? ql_gather_triple(&gather, t) : zero,
                        false);
}
QL_KERNEL(unpack_halo, ql_halo_arguments, 0);

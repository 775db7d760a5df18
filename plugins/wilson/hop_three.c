/* The hop for three colours: one kernel on every device. */
#define ANY_COLOURS 0
#include "plugins/wilson/hop.h"

QL_INLINE void hop(const ql_hop_arguments *a, ql_work work, ql_sums *sums, ql_link_format format,
                   int unused)
{
    (void)unused;
    ql_complex sum[SPINS * 3], waiting[SPINS * 3];
    hop_rows(sum, a, work, format, 0);
    const ql_room total = {sum, 1}, operand = {waiting, 1};
    if (a->has_site) {
        split(total, operand, sum, a, work, format, 0);
        add_blocks(total, operand, a, work, format);
    }
    finish(a, work, sums, total, 3, a->has_site ? 1 : hop_factor(a, work, format),
           a->has_add && !a->has_site);
}

QL_HOP_KERNEL(wilson, hop, QL_STORED, QL_WHOLE_LINKS, 0);
QL_HOP_KERNEL(wilson_real, hop, QL_STORED, QL_REAL_LINKS, 0);
#if QL_STORAGE_BITS < 64
QL_HOP_KERNEL(wilson_two_rows, hop, QL_STORED, QL_TWO_ROWS, 0);
#endif
#if QL_STORAGE_BITS == 32
QL_HOP_KERNEL(wilson_half_links, hop, QL_HALF, QL_WHOLE_LINKS, 0);
QL_HOP_KERNEL(wilson_half_links_two_rows, hop, QL_HALF, QL_TWO_ROWS, 0);
#endif

/* The hop for any number of colours, and along any choice of legs. */
#define ANY_COLOURS 1
#include "plugins/wilson/hop.h"

QL_INLINE void hop_and_split(ql_room total, const ql_hop_arguments *a, ql_work work,
                             ql_link_format format, int first_row)
{
    ql_complex sum[SPINS * 3];
    hop_rows(sum, a, work, format, first_row);
    split(total, ql_room_from(total, SPINS * format.colours), sum, a, work, format, first_row);
}

#define DECLARE_TOTAL QL_ROOM(total, 2 * SPINS * a->colours, a->rooms.of[work.member], work.site)

#if QL_WIDTH > 1

QL_INLINE void hop(const ql_hop_arguments *a, ql_work work, ql_sums *sums, ql_link_format format,
                   int unused)
{
    (void)unused;
    if (!ql_is_wanted(a, work))
        return;
    format.colours = a->colours;
    DECLARE_TOTAL;
    SITE_LOOP (t, QL_TRIPLES(a->colours))
        hop_and_split(total, a, work, format, 3 * t);
    add_blocks(total, ql_room_from(total, SPINS * a->colours), a, work, format);
    finish(a, work, sums, total, a->colours, 1, false);
}

#else

/* A GPU splits a site over threads, three rows to each, so that no dimension makes them spill. The
 * blocks mix the rows, and so each step is a launch of its own. */
QL_INLINE void hop(const ql_hop_arguments *a, ql_work work, ql_sums *sums, ql_link_format format,
                   int stage)
{
    if (!ql_is_wanted(a, work))
        return;
    format.colours = a->colours;
    DECLARE_TOTAL;
    if (stage == 0)
        hop_and_split(total, a, work, format, 3 * work.part);
    else if (stage == 1)
        add_block_rows(total, ql_room_from(total, SPINS * a->colours), a, work, format,
                       work.part % 2, work.part / 2 * 3);
    else
        finish(a, work, sums, total, a->colours, 1, false);
}

QL_HOP_KERNEL(wilson_blocks, hop, QL_STORED, QL_WHOLE_LINKS, 1);
QL_HOP_KERNEL(wilson_finish, hop, QL_STORED, QL_WHOLE_LINKS, 2);
#if QL_STORAGE_BITS == 32
QL_HOP_KERNEL(wilson_half_blocks, hop, QL_HALF, QL_WHOLE_LINKS, 1);
#endif

#endif

QL_HOP_KERNEL(wilson_any, hop, QL_STORED, QL_WHOLE_LINKS, 0);
QL_HOP_KERNEL(wilson_any_real, hop, QL_STORED, QL_REAL_LINKS, 0);
#if QL_STORAGE_BITS == 32
QL_HOP_KERNEL(wilson_any_half_links, hop, QL_HALF, QL_WHOLE_LINKS, 0);
QL_HOP_KERNEL(wilson_any_half_links_real, hop, QL_HALF, QL_REAL_LINKS, 0);
#endif

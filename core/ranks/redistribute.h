/* Moving a host array between the caller's blocks and the even ones that fields live on. */
#ifndef QL_CORE_REDISTRIBUTE_H
#define QL_CORE_REDISTRIBUTE_H

#include "core/ranks/grid.h"

typedef struct {
    char *data;
    ql_host_layout layout; /* with its stride filled in */
    ql_block (*block_of)(const ql_rank_grid *grid, int rank);
} ql_spread_array;

/* Where a site lies in a host array, from its coordinates within the block. */
size_t ql_host_position(const ql_host_layout *layout, const ql_block *block, const int x[4]);

/* Copies the sites of `parities`, a bit for each. */
ql_status ql_redistribute(ql_ranks *ranks, const ql_rank_grid *grid, size_t site_bytes,
                          unsigned parities, ql_spread_array to, ql_spread_array from);

static inline bool ql_is_even_odd(ql_site_order order)
{
    return order == QL_ORDER_EVEN_ODD || order == QL_ORDER_TMLQCD_EVEN_ODD;
}

#endif

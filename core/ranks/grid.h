/* Which rank holds which sites. */
#ifndef QL_CORE_GRID_H
#define QL_CORE_GRID_H

#include "core/ranks/ranks.h"

/* Fields live on even blocks, so every rank's geometry is that of a small lattice. Where the
 * caller's blocks are odd, import and export move sites between the two. */
typedef struct {
    int extents[4];
    int host_shape[4], field_shape[4]; /* ranks along each direction */
    bool redistributes;
    int (*host_positions)[4]; /* by rank; NULL for a single process */
    int *field_ranks;         /* by lexicographic position; likewise */
} ql_rank_grid;

ql_status ql_grid_create(ql_partition partition, const int extents[4], ql_rank_grid *out);
void ql_grid_free(ql_rank_grid *grid);

void ql_grid_field_position(const ql_rank_grid *grid, int rank, int position[4]);
ql_block ql_grid_host_block(const ql_rank_grid *grid, int rank);
ql_block ql_grid_field_block(const ql_rank_grid *grid, int rank);

/* The rank whose fields hold the site, which may lie any number of periods away, and the site's
 * lexicographic index there. */
int ql_grid_owner(const ql_rank_grid *grid, const int x[4], uint32_t *index);

static inline size_t ql_volume_of(const int extents[4])
{
    return (size_t)extents[0] * extents[1] * extents[2] * extents[3];
}

static inline size_t ql_index_in(const int extents[4], const int x[4])
{
    return x[0] + extents[0] * (x[1] + extents[1] * (x[2] + (size_t)extents[2] * x[3]));
}

static inline void ql_coordinates_in(const int extents[4], size_t index, int x[4])
{
    for (int mu = 0; mu < 4; index /= (size_t)extents[mu++])
        x[mu] = (int)(index % (size_t)extents[mu]);
}

#endif

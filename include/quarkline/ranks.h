/* Lattices that span many MPI ranks.
 *
 * On such a lattice every call that returns a status is collective: all ranks make it, with the
 * same arguments apart from their host arrays. If it fails on one rank it returns that rank's
 * status and message on all. That needs a handle through which to reach the others, so a NULL
 * lattice, links, field, operator or solver as a call's first argument fails on its own rank alone.
 */
#ifndef QUARKLINE_RANKS_H
#define QUARKLINE_RANKS_H

#include <quarkline/quarkline.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Wherever one is taken, NULL stands for a single process. */
typedef struct ql_ranks ql_ranks;

/* `communicator` points to an MPI_Comm, which is duplicated. NULL means MPI_COMM_WORLD; MPI is then
 * started if need be, and ended by ql_ranks_destroy. Both calls are collective. */
QL_API ql_status ql_ranks_create(const void *communicator, ql_ranks **out);
QL_API void ql_ranks_destroy(ql_ranks *ranks);
QL_API int ql_ranks_count(const ql_ranks *ranks);
QL_API int ql_ranks_own(const ql_ranks *ranks);

/* For a caller's own work: gives every rank the status and message of the lowest that failed. */
QL_API ql_status ql_ranks_agree(ql_ranks *ranks, ql_status status);

/* Every rank gets rank 0's bytes; whether any rank's flag is set; the exclusive or of all words;
 * the sums of all values. */
QL_API ql_status ql_ranks_broadcast(ql_ranks *ranks, void *data, size_t bytes);
QL_API ql_status ql_ranks_any(ql_ranks *ranks, bool *flag);
QL_API ql_status ql_ranks_xor(ql_ranks *ranks, uint32_t *words, int count);
QL_API ql_status ql_ranks_sum(ql_ranks *ranks, double *values, int count);

typedef struct {
    ql_ranks *ranks;     /* must outlive the lattice */
    int grid[4];         /* ranks along x, y, z, t; all zeros to have them chosen */
    const int *position; /* this rank's place in the grid, or NULL if x runs fastest */
    const int *gpu;      /* the number of this rank's GPU, or NULL to have it chosen */
} ql_partition;

/* Extents are global. Ranks on one node take different GPUs, as far as those go round. */
QL_API ql_status ql_lattice_create_on(ql_partition partition, const int extents[4],
                                      ql_device_kind device, ql_lattice **out);

typedef struct {
    int origin[4], extents[4];
} ql_block;

/* The part of the lattice that this rank's host arrays hold. Their site order is that of the block,
 * with the parities of the whole lattice. Where the grid divides an extent the blocks are equal,
 * and may be odd; elsewhere they are even and differ by up to 2. */
QL_API ql_block ql_lattice_block(const ql_lattice *lattice);
QL_API void ql_lattice_grid(const ql_lattice *lattice, int grid[4]);

/* How the operator exchanges its halo in the precision that it has used most, in the words that
 * QUARKLINE_HALO_POLICY takes, and then whether that was "default", "tuning", "tuned", "cached" or
 * "pinned". Empty on one rank. The text lasts until the next call. */
QL_API const char *ql_operator_halo_policy(const ql_operator *op);

#ifdef __cplusplus
}
#endif
#endif

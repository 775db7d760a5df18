/* Core's services for work on slices of the lattice, and for sums with many channels. */
#ifndef QUARKLINE_PLUGIN_SLICES_H
#define QUARKLINE_PLUGIN_SLICES_H

#include <quarkline/plugin/plugin.h>

/* A rank's cells, of both parities, form a small lattice. A cell's parity is that of its place. */
typedef struct {
    int extents[4];
    const uint32_t *cell_at; /* on the host, by lexicographic index */
    size_t count;
} ql_cell_lattice;

QL_API ql_cell_lattice ql_lattice_cells(const ql_lattice *lattice);

/* Where along mu, in the whole lattice, the lanes lie of any cell whose place along mu is `place`.
 */
QL_API void ql_lane_coordinates(const ql_lattice *lattice, int mu, int place, int out[QL_LANES]);

/* Runs a kernel without sums on `count` cells that exist only in its own numbering. */
QL_API void ql_run_on_items(ql_lattice *lattice, const ql_launch *launch, uint32_t count);

/* Runs a kernel without sums on the cells of one parity that have a site on a slice. `lanes` lies
 * within the kernel's arguments, and gets a bit for each lane that is on the slice. */
QL_API ql_status ql_run_on_slice(ql_lattice *lattice, const ql_launch *launch, int parity, int mu,
                                 int slice, unsigned *lanes);

/* Waits for earlier launches. Not collective. */
QL_API ql_status ql_memory_download(ql_lattice *lattice, void *host, const void *memory,
                                    size_t bytes);

/* Adds up the ranks' arrays in one reduction. */
QL_API ql_status ql_sum_over_ranks(ql_lattice *lattice, double *values, int count);

#endif

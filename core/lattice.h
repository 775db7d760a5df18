/* A geometry on a device: its tables, and its memory. */
#ifndef QL_CORE_LATTICE_H
#define QL_CORE_LATTICE_H

#include "core/device/device.h"
#include "core/halo/ghosts.h"

/* Tables on the device, one for each parity, each made when it is first asked for. */
typedef enum {
    QL_TABLE_LEXICOGRAPHIC,
    QL_TABLE_EVEN_ODD,
    QL_TABLE_STEP_1,
    QL_TABLE_STEP_3,
    QL_TABLE_WRAPS,
    QL_TABLE_COUNT
} ql_table;

typedef struct ql_halo ql_halo;
typedef struct ql_stopwatch ql_stopwatch;

struct ql_lattice {
    ql_ranks *ranks; /* NULL if there is only one */
    ql_rank_grid grid;
    ql_geometry geometry;
    ql_ghosts ghosts;
    ql_halo *halos;
    double memory_per_site; /* on the rank that has least */
    ql_device *device;
    ql_stopwatch *stopwatch; /* NULL unless the lattice is profiled */
    bool borrows_device;     /* and the stopwatch */
    void *tables[QL_TABLE_COUNT][2];
    int unused_harvests; /* by lone solves, since a solve last repeated one on the same operator */
};

/* A smaller lattice on the same device and ranks, of which each rank has `own` extents. Destroy it
 * also if this fails. */
ql_status ql_lattice_coarser(const ql_lattice *fine, const int own[4], ql_lattice **out);

ql_status ql_lattice_table(ql_lattice *lattice, ql_table table, int parity, const void **out);

/* One parity's sites with all of its ghosts after them, padded likewise. */
size_t ql_extended_sites(const ql_lattice *lattice);

/* Fills in a launch's sums, if it wants any, over all ranks. */
void ql_collect(ql_lattice *lattice, const ql_launch *launch, ql_region region);

/* Every public call ends with this. `lattice` may be NULL. */
ql_status ql_agree(ql_lattice *lattice, ql_status status);

/* As ql_memory_recycle, for large fields: only while the spares of that size stay within 64 MB. */
void ql_memory_recycle_modestly(ql_lattice *lattice, void *memory, size_t bytes);

void ql_memory_free_spares(ql_lattice *lattice);

#endif

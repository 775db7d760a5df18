/* How a lattice's sites gather into those of a coarser one. Each half of a rank's extent is cut in
 * the same way, so the translations that make a cell take aggregates to aggregates. */
#ifndef QL_CORE_AGGREGATES_H
#define QL_CORE_AGGREGATES_H

#include "core/batch.h"
#include "core/multigrid/kernels/arguments.h"

typedef struct {
    int own[4];   /* the coarse lattice's extents on each rank */
    int smallest; /* the fewest sites in an aggregate, on any rank */
} ql_blocking;

/* Aggregates as close to `side` sites along each direction as the extents allow. */
ql_blocking ql_choose_blocking(const ql_lattice *lattice, int side);

typedef struct {
    ql_lattice *fine, *coarse;
    ql_aggregate_tables tables;
    const uint32_t *from_groups[2], *to_groups; /* the sources of ql_regroup_arguments */
    ql_site count;                              /* of aggregates */
} ql_aggregates;

/* Free them also if this fails. */
ql_status ql_aggregates_create(ql_lattice *fine, ql_blocking blocking, ql_aggregates *out);
void ql_aggregates_free(ql_aggregates *aggregates);

/* A field on groups, of single-precision numbers. */
size_t ql_grouped_bytes(const ql_aggregates *aggregates, size_t numbers);

/* Like ql_run, on groups. */
void ql_run_on_groups(const ql_aggregates *aggregates, ql_launch launch);

#endif

/* One level of multigrid: an operator, a basis on its aggregates, and the coarse operator in that
 * basis. The coarse one is kept divided by its site term, as 1 + H. See docs/multigrid.md. */
#ifndef QL_CORE_MULTIGRID_LEVEL_H
#define QL_CORE_MULTIGRID_LEVEL_H

#include "core/multigrid/aggregates.h"
#include "core/solvers/system.h"

enum { QL_MULTIGRID_BATCH = 6, QL_AGGREGATE_SIDE = 4 };

/* The members of the batch that starts at `first` of `count` vectors. */
static inline unsigned ql_batch_from(int first, int count)
{
    return ql_first_members(count - first < QL_MULTIGRID_BATCH ? count - first
                                                               : QL_MULTIGRID_BATCH);
}

typedef struct ql_level ql_level;
struct ql_level {
    ql_operator *op;
    bool dagger;
    ql_aggregates aggregates;
    double typical_diagonal; /* of A */
    double focus;            /* as in ql_smoother */
    int vectors;
    ql_matrices basis;
    ql_vectors grouped; /* a coarse vector on groups, for each member */
    ql_operator *coarse;
    void *projected; /* room for its matrices in single precision, or NULL */
    double own_unit; /* of the coarse sites' own matrices */
    bool usable;     /* the coarse operator is finite */
    ql_level *next;  /* for the coarse operator, or NULL */
};

/* Allocates all but the next level. Destroy the level also if this fails. */
ql_status ql_level_create(ql_operator *op, ql_blocking blocking, int vectors, ql_level **out);
void ql_level_destroy(ql_level *level);

/* Single-precision work vectors for an operator, as ql_batch_allocate makes them. */
ql_batch ql_work_vector(const ql_operator *op, unsigned members, ql_status *status);
ql_hopping ql_level_hopping(const ql_level *level);

/* What every kernel on the basis needs. `fine` has the given parities. */
ql_level_arguments ql_level_view(const ql_level *level, unsigned members, unsigned parities,
                                 const ql_parity_pair *fine);
void ql_restrict_to_groups(const ql_level *level, const ql_level_arguments *arguments);
void ql_prolong_from_groups(const ql_level *level, const ql_level_arguments *arguments);

/* On even sites: member m gets noise number first + m, the same on any grid of ranks. */
void ql_make_noise(const ql_level *level, int first, unsigned members, const ql_batch *out);

/* Runs one of multigrid's kernels on the sites of one parity. */
void ql_run_multigrid(ql_lattice *lattice, const char *kernel, const void *arguments,
                      unsigned members, int parts);

/* coarse = X^-1 P^+ fine, and fine = factor P coarse, where `fine` lies on one parity. */
void ql_restrict(const ql_level *level, unsigned members, const ql_parity_pair *coarse,
                 const ql_batch *spare, int parity, const ql_batch *fine);
void ql_prolong(const ql_level *level, unsigned members, int parity, const ql_batch *fine,
                double factor, const ql_parity_pair *coarse);

/* Makes the coarse operator from the basis, and the operator as it is now. Its work space, which
 * is large, is kept for the next projection until they are ended. */
ql_status ql_level_project(ql_level *level);
void ql_level_end_projections(ql_level *level);

#endif

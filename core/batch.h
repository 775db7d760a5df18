/* Up to QL_MAX_BATCH vectors on one parity, and the operations that solvers build on. Each
 * operation works on the given members only; factors and sums are indexed by member. */
#ifndef QL_CORE_BATCH_H
#define QL_CORE_BATCH_H

#include "core/lattice.h"
#include "core/members.h"

#include <complex.h>

typedef struct {
    ql_lattice *lattice;
    int triples; /* a site */
    ql_precision precision;
    ql_vectors vectors;
} ql_batch;

size_t ql_vector_bytes(const ql_batch *batch);

/* Work vectors shaped like `like`, with undefined contents. Does nothing unless *status is QL_OK,
 * so that a run of calls needs one check. Free the batch whatever the status. */
ql_batch ql_batch_allocate(const ql_batch *like, ql_precision precision, unsigned members,
                           ql_status *status);
void ql_batch_free(ql_batch *batch);

void ql_batch_zero(const ql_batch *out, unsigned members);
void ql_batch_copy(const ql_batch *out, unsigned members, const ql_batch *in);

/* out = a x + b y, in any mix of precisions; out may be x or y. NULL factors are 1, a NULL y is
 * zero, and a non-NULL `norm2` gets |out|^2. */
void ql_batch_combine(const ql_batch *out, unsigned members, const double *a, const ql_batch *x,
                      const double complex *b, const ql_batch *y, double *norm2);

/* Runs a kernel of core/kernels/blas.c, which says what its vectors and factors are. */
typedef struct {
    const char *kernel;
    ql_precision precision;
    const ql_batch *vectors[5];
    const double complex *factors[3];
    bool maximum;
} ql_vector_operation;

void ql_batch_run(const ql_vector_operation *operation, unsigned members, ql_member_sums *sums);

/* Reading the sums of kernels that give a norm and a dot product. */
static inline double ql_sum_norm2(const ql_member_sums *sums, int member)
{
    return sums->of[member][0];
}

static inline double complex ql_sum_product(const ql_member_sums *sums, int member)
{
    return sums->of[member][1] + I * sums->of[member][2];
}

/* Sums: |x|^2 and <x, y>. */
void ql_batch_dot(const ql_batch *x, unsigned members, const ql_batch *y, ql_member_sums *sums);

#endif

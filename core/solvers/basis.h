/* Many vectors on one parity, and dense algebra between them and a batch of the same precision.
 * Nothing allocates after ql_basis_resize. As with any sums, a failed device gives NaN. */
#ifndef QL_CORE_BASIS_H
#define QL_CORE_BASIS_H

#include "core/batch.h"

typedef struct {
    ql_batch shape; /* double or single precision */
    int count, capacity;
    void **vectors, **blocks; /* several vectors share an allocation */
    /* The number for vector first + i of a span, and a batch's n-th member present, is at
     * n * span.count + i. */
    double complex *coefficients;
    void *scratch, *exchange, *host_exchange;
} ql_basis;

typedef struct {
    int first, count;
} ql_span;

/* Makes a basis of no vectors yet. Free it whatever the status. */
ql_status ql_basis_create(ql_basis *basis, ql_batch shape, int capacity);
void ql_basis_free(ql_basis *basis);

/* New vectors are undefined. Shrinking cannot fail, but must not follow a swap. */
ql_status ql_basis_resize(ql_basis *basis, int count);

/* A view whose members are the vectors from `first` on. */
ql_batch ql_basis_view(const ql_basis *basis, int first);
void ql_basis_swap(const ql_basis *basis, int i, int j);

/* coefficients = V^+ w, over all ranks in one reduction. */
void ql_basis_products(const ql_basis *basis, ql_span span, const ql_batch *w, unsigned members);

/* w = V coefficients, or w += that. */
void ql_basis_expand(const ql_basis *basis, ql_span span, const ql_batch *w, unsigned members,
                     bool accumulate);

/* Vector first + j becomes the sum over i of V_(first + i) columns[j * span.count + i], where
 * a number has `parts` doubles: 1 if real and 2 if complex. */
void ql_basis_rotate(const ql_basis *basis, ql_span span, int outputs, const double *columns,
                     int parts);

/* w -= V V^+ w, which leaves -V^+ w in the coefficients. */
void ql_basis_project_out(const ql_basis *basis, ql_span span, const ql_batch *w, unsigned members);

/* Makes the vector after the span orthonormal to it, and returns the norm that it was left with, or
 * 0 if that fell to `least`. */
double ql_basis_orthonormalise(const ql_basis *basis, ql_span span, double least);

#endif

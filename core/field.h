#ifndef QL_CORE_FIELD_H
#define QL_CORE_FIELD_H

#include "core/batch.h"

struct ql_field {
    ql_lattice *lattice;
    ql_field_shape shape;
    void *vectors[][2]; /* by index and parity; NULL on a parity that the field lacks */
};

/* A bit for each parity. */
static inline unsigned ql_parities(ql_sites sites)
{
    return sites == QL_ALL_SITES ? QL_BOTH_PARITIES : 1U << sites;
}

/* A view of as many vectors from `first` on as a batch holds. */
ql_batch ql_field_batch(const ql_field *field, int parity, int first);

/* The members of that view, or the first `most` of them. */
unsigned ql_field_members(const ql_field *field, int first, int most);

#endif

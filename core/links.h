#ifndef QL_CORE_LINKS_H
#define QL_CORE_LINKS_H

#include "core/lattice.h"

/* Several fields on both parities, in one allocation. */
size_t ql_link_field_bytes(size_t sites, int parts, size_t site_bytes);
void ql_link_field_split(size_t sites, void *memory, int parts, size_t site_bytes,
                         ql_matrices *out);

#endif

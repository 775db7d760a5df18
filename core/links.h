#ifndef QL_CORE_LINKS_H
#define QL_CORE_LINKS_H

#include "core/lattice.h"

/* Four directions and two parities lie in one allocation. */
size_t ql_link_field_bytes(const ql_lattice *lattice, size_t matrix_bytes);
void ql_link_field_split(const ql_lattice *lattice, void *memory, size_t matrix_bytes,
                         ql_matrices along[4]);

#endif

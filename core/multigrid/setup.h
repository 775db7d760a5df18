/* Finding a basis that holds an operator's near-null vectors. */
#ifndef QL_CORE_MULTIGRID_SETUP_H
#define QL_CORE_MULTIGRID_SETUP_H

#include "core/multigrid/level.h"

/* Makes two or three levels, or for 0 as many as suit the lattice. Destroy them also if this fails.
 */
ql_status ql_multigrid_set_up(ql_operator *op, bool dagger, int levels, ql_level **out);

/* Keeps the bases, and makes the coarse operators again for the present mass. */
ql_status ql_multigrid_update(ql_level *level, bool dagger);

#endif

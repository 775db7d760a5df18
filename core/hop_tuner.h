/* Chooses among the variants of a hop on a GPU. Each rank chooses for itself: no variant is taken
 * unless it has given the default's bits. */
#ifndef QL_CORE_HOP_TUNER_H
#define QL_CORE_HOP_TUNER_H

#include "core/lattice.h"

/* Before each launch of a hop of one stage, whose output has `vector_bytes` for each member. Gives
 * the variant to use. Now and then it runs trials, which write only to memory of their own. */
int ql_tuned_variant(ql_lattice *lattice, const ql_launch *launch, size_t vector_bytes);

#endif

#ifndef QL_FORMATS_RANKS_SUM_H
#define QL_FORMATS_RANKS_SUM_H

#include "formats/file.h"

/* Adds up each of `values` over the ranks, which give theirs in turn. */
static inline ql_status ranks_sum(ql_ranks *ranks, double *values, int count)
{
    for (int i = 0; i < count; i++) {
        double sum = 0;
        for (int rank = 0; rank < ql_ranks_count(ranks); rank++) {
            union {
                double value;
                uint32_t words[2];
            } term = {rank == ql_ranks_own(ranks) ? values[i] : 0};
            QL_TRY(ql_ranks_xor(ranks, term.words, 2));
            sum += term.value;
        }
        values[i] = sum;
    }
    return QL_OK;
}

#endif

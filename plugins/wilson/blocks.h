/* The layout of a site term's Hermitian blocks, for host code and kernels. There is one for each
 * chirality, of n = 2 colours rows. It holds its diagonal, two entries to a complex number, and
 * then its lower triangle column by column, as MILC does. In 16 bits the two scales follow. */
#ifndef QL_WILSON_BLOCKS_H
#define QL_WILSON_BLOCKS_H

#include <quarkline/kernel/arguments.h>

#define BLOCK_NUMBERS(n) ((n) * (n) / 2)
#define BLOCK_INDEX(n, row, column) ((n) / 2 + (column) * (2 * (n) - (column)-3) / 2 + (row)-1)

/* In double precision that is a field of 2 spins and BLOCK_NUMBERS colours. */
#define BLOCK_SITE_NUMBERS(precision, n)                                                           \
    ((precision) == QL_HALF ? (n) * (n) + 2 : 3 * QL_TRIPLES((n) * (n)))

#endif

#include "formats/byte_order.h"

VECTORISED static void swap_64(uint64_t *to, const char *from, size_t count)
{
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        to[i] = load_64(from + i * sizeof *to, true);
}

VECTORISED static void swap_32(uint32_t *to, const char *from, size_t count)
{
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        to[i] = load_32(from + i * sizeof *to, true);
}

void copy_reals(void *to, const char *from, size_t count, ql_precision precision, bool swapped)
{
    if (swapped && precision == QL_DOUBLE)
        swap_64(to, from, count);
    else if (swapped)
        swap_32(to, from, count);
    else if (to != from)
        memcpy(to, from, count * real_bytes(precision));
}

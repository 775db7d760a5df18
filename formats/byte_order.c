#include "formats/byte_order.h"

VECTORISED static void swap_reals(void *to, const char *from, size_t count, ql_precision precision)
{
    if (precision == QL_DOUBLE) {
#pragma omp simd
        for (size_t i = 0; i < count; i++)
            ((uint64_t *)to)[i] = load_64(from + i * sizeof(uint64_t), true);
    } else {
#pragma omp simd
        for (size_t i = 0; i < count; i++)
            ((uint32_t *)to)[i] = load_32(from + i * sizeof(uint32_t), true);
    }
}

void copy_reals(void *to, const char *from, size_t count, ql_precision precision, bool swapped)
{
    if (swapped)
        swap_reals(to, from, count, precision);
    else if (to != from)
        memcpy(to, from, count * real_bytes(precision));
}

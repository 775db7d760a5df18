#include "core/hash.h"

/* Compiled in, so that the library needs no other at run time. */
#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t ql_hash(uint64_t seed, const void *bytes, size_t size)
{
    return XXH64(bytes, size, seed);
}

/* For telling settings apart. */
#ifndef QL_CORE_HASH_H
#define QL_CORE_HASH_H

#include <stddef.h>
#include <stdint.h>

__attribute__((nonnull)) uint64_t ql_hash(uint64_t seed, const void *bytes, size_t size);

#endif

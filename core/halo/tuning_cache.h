/* A tuner's choices from earlier runs: a text file of "KEY CHOICE" lines. It is only ever a help,
 * so whatever cannot be read or written is passed over in silence. */
#ifndef QL_CORE_TUNING_CACHE_H
#define QL_CORE_TUNING_CACHE_H

#include <stddef.h>
#include <stdint.h>

/* Leaves `choice` alone if there is none. */
void ql_tuning_cache_find(const char *name, uint64_t key, char *choice, size_t size);
void ql_tuning_cache_save(const char *name, uint64_t key, const char *choice);

#endif

#ifndef QL_CORE_ERROR_H
#define QL_CORE_ERROR_H

#include <quarkline/plugin/plugin.h>

enum { QL_MESSAGE_BYTES = 2048 };

/* Zeroed host memory, for free(). On failure it leaves a message: return QL_ERROR_MEMORY. */
void *ql_allocate(size_t count, size_t size);

#endif

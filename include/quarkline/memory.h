/* A lattice keeps the work space of finished calls, so that repeated ones allocate nothing. It
 * gives that up by itself when it would otherwise run out. Neither call here is collective. */
#ifndef QUARKLINE_MEMORY_H
#define QUARKLINE_MEMORY_H

#include <quarkline/quarkline.h>

#ifdef __cplusplus
extern "C" {
#endif

/* In bytes, on this rank's device. */
typedef struct {
    size_t used, spare; /* held for the lattice and all that was made on it */
    size_t free, total; /* of the device */
} ql_memory_use;

QL_API ql_memory_use ql_lattice_memory(const ql_lattice *lattice);

/* Returns the spare memory to the device, for others to use. No object is affected. */
QL_API ql_status ql_lattice_release_memory(ql_lattice *lattice);

#ifdef __cplusplus
}
#endif

#endif

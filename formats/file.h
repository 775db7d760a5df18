/* Reading a whole file, and replacing one safely. Failures follow the library's convention. */
#ifndef QL_FORMATS_FILE_H
#define QL_FORMATS_FILE_H

#include <limits.h>
#include <quarkline/errors.h>
#include <quarkline/ranks.h>
#include <stdio.h>

/* A read-only view, of which only the parts that are used get loaded. */
typedef struct {
    const char *path;
    char *bytes;
    size_t size;
} input_file;

ql_status input_open(const char *path, input_file *out);
void input_close(input_file *file);

/* Refuses a file that is not `expected` bytes long, as its header implies. */
ql_status input_check_size(const input_file *file, double expected);

/* Written beside its destination and renamed when complete, so a failure damages nothing. Opening,
 * closing and checking are collective; each rank writes its own parts. */
typedef struct {
    ql_ranks *ranks;
    const char *path;
    char destination[PATH_MAX], draft[PATH_MAX + 32];
    FILE *stream;
    size_t position;
} output_file;

ql_status output_open(ql_ranks *ranks, const char *path, output_file *out);
ql_status output_write(output_file *file, size_t offset, const void *bytes, size_t size);

/* For what every rank knows: rank 0 alone writes it. */
ql_status output_write_once(output_file *file, size_t offset, const void *bytes, size_t size);

/* Keeps the file if `status` is QL_OK on every rank, and discards it otherwise. */
ql_status output_close(output_file *file, ql_status status);

/* Finds out, before long work, whether the result could be saved. */
ql_status output_check(ql_ranks *ranks, const char *path);

#endif

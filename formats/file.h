/* Reading a whole file, and replacing one safely. Failures follow the library's convention. */
#ifndef QL_FORMATS_FILE_H
#define QL_FORMATS_FILE_H

#include <limits.h>
#include <quarkline/plugin/plugin.h>
#include <stdio.h>

/* A private, read-only view: the file itself is never changed. */
typedef struct {
    const char *path;
    char *bytes;
    size_t size;
} input_file;

ql_status input_open(const char *path, input_file *out);
void input_close(input_file *file);

/* Refuses a file that is not `expected` bytes long, as its header implies. */
ql_status input_check_size(const input_file *file, double expected);

/* Reverses each word of 4 or 8 bytes, from `offset` to the end. */
ql_status input_swap_words(input_file *file, size_t offset, size_t word_bytes);

/* Written beside its destination and renamed when complete, so a failure damages nothing. */
typedef struct {
    const char *path;
    char destination[PATH_MAX], draft[PATH_MAX + 32];
    FILE *stream;
} output_file;

ql_status output_open(const char *path, output_file *out);
ql_status output_write(output_file *file, const void *bytes, size_t size);

/* Keeps the file if `status` is QL_OK, and discards it otherwise. Returns the overall status. */
ql_status output_close(output_file *file, ql_status status);

/* Finds out, before long work, whether the result could be saved. */
ql_status output_check(const char *path);

#endif

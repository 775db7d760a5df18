/* LIME, the container of ILDG and SciDAC files: typed records, each padded to 8 bytes. */
#ifndef QL_FORMATS_LIME_H
#define QL_FORMATS_LIME_H

#include "formats/file.h"

enum { LIME_HEADER_BYTES = 144, LIME_BEGINS_MESSAGE = 0x8000, LIME_ENDS_MESSAGE = 0x4000 };

typedef struct {
    const char *type; /* not terminated if it fills its field */
    const char *data; /* NULL for no record */
    size_t bytes;
} lime_record;

bool lime_recognise(const input_file *file);

/* Reads the record at `*offset`, which is less than the file's size, and moves on to the next. */
ql_status lime_next(const input_file *file, size_t *offset, lime_record *out);
bool lime_is(lime_record record, const char *type);

/* Records being gathered for writing. The room is enough for a gauge file's texts. */
typedef struct {
    char bytes[4096];
    size_t used;
} lime_buffer;

/* Only the header: the caller writes the data behind it. */
void lime_add_header(lime_buffer *buffer, const char *type, unsigned flags, uint64_t data_bytes);
void lime_add_text(lime_buffer *buffer, const char *type, unsigned flags, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

#endif

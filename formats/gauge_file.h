/* Gauge configurations in files, recognised by content. */
#ifndef QL_FORMATS_GAUGE_FILE_H
#define QL_FORMATS_GAUGE_FILE_H

#include "formats/file.h"

/* Links as stored, ready for ql_links_import. */
typedef struct {
    const char *format;
    int extents[4];
    int colours;
    const void *links;
    ql_host_layout layout;
    input_file file;
    void *owned; /* whatever else the format allocated */
} gauge_file;

/* Verifies the file's size and checksums. Close the file whatever the status. */
ql_status gauge_file_open(const char *path, gauge_file *out);
void gauge_file_close(gauge_file *file);

/* `format` is "npy" or "milc". */
ql_status gauge_file_write(const char *path, const char *format, const int extents[4],
                           const ql_links *links);

#endif

/* Gauge configurations in files, recognised by content. These calls are collective. */
#ifndef QL_FORMATS_GAUGE_FILE_H
#define QL_FORMATS_GAUGE_FILE_H

#include "formats/stored_field.h"

typedef struct {
    const char *format;
    int colours;
    stored_field links;
    input_file file;
} gauge_file;

/* Reads the header and checks the file's size. Close `file` whatever the status. */
ql_status gauge_file_open(ql_ranks *ranks, const char *path, gauge_file *out);

/* Reads this rank's links as they are stored, and verifies any checksum. */
ql_status gauge_file_read(ql_ranks *ranks, const gauge_file *gauge, ql_block block,
                          host_block *out);

/* `format` is "npy" or "milc". */
ql_status gauge_file_write(ql_ranks *ranks, const char *path, const char *format,
                           const int extents[4], const ql_links *links);

#endif

/* Gauge configurations in files, recognised by content. Calls that take ranks are collective. */
#ifndef QL_FORMATS_GAUGE_FILE_H
#define QL_FORMATS_GAUGE_FILE_H

#include "formats/stored_field.h"

typedef struct gauge_format gauge_format;

typedef enum { WHOLE_MATRIX, TWO_ROWS, QUATERNION } link_encoding;

/* What a header says of a mean of Re tr / N. */
typedef struct {
    bool stored;
    double value, tolerance;
} stored_mean;

typedef struct {
    const gauge_format *format;
    const char *name; /* of the format */
    int colours;
    link_encoding encoding;
    stored_field links;
    bool has_checksum;
    uint32_t checksum[2];
    bool byte_order_unknown; /* the checksum has to tell */
    stored_mean plaquette, link_trace;
    input_file file;
} gauge_file;

/* Reads the header and checks the file's size. Close `file` whatever the status. */
ql_status gauge_file_open(ql_ranks *ranks, const char *path, gauge_file *out);

/* The same for bytes that are already in memory, aligned as by malloc. */
ql_status gauge_file_parse(input_file file, gauge_file *out);

/* Reads this rank's links as whole matrices, and verifies any checksum and link trace. Free
 * `out->copy` whatever the status. */
ql_status gauge_file_read(ql_ranks *ranks, const gauge_file *gauge, ql_block block,
                          host_block *out);

/* Refuses a file whose stored plaquette is not the one measured on its links. */
ql_status gauge_file_verify_plaquette(const gauge_file *gauge, double measured);

/* The formats that can be written, ending with NULL. */
extern const char *const writable_formats[];

/* Whether gauge_file_write needs the plaquette. `format` is one of writable_formats. */
bool gauge_format_stores_plaquette(const char *format);
ql_status gauge_file_write(ql_ranks *ranks, const char *path, const char *format,
                           const int extents[4], const ql_links *links, double plaquette);

#endif

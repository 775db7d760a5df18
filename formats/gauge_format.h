/* What each gauge format provides, and the parts that they share. */
#ifndef QL_FORMATS_GAUGE_FORMAT_H
#define QL_FORMATS_GAUGE_FORMAT_H

#include "formats/gauge_file.h"

typedef struct {
    const int *extents;
    int colours;
    double plaquette, link_trace;
    ql_block block;
    stored_field own; /* the block's links, packed, as the file will hold them */
} gauge_output;

struct gauge_format {
    const char *name;
    bool (*recognise)(const input_file *file);
    ql_status (*read_header)(gauge_file *gauge);
    /* These two are collective, since checksums cover every rank's links. Each may fail on one
     * rank alone once it has nothing more to communicate. */
    ql_status (*read_links)(ql_ranks *ranks, const gauge_file *gauge, ql_block block,
                            host_block *out);
    ql_status (*write)(output_file *file, const gauge_output *out); /* or NULL */
    struct {
        ql_precision precision;
        bool swapped;
        bool with_means;  /* the plaquette and the link trace */
        int only_colours; /* or 0 for any number */
    } written;
};

extern const gauge_format milc_format, ildg_format, nersc_format, npy_format, openqcd_format,
    hirep_format;

ql_status gauge_need_header(const gauge_file *gauge, size_t bytes);

/* Sizes are doubles until they have been checked against the file, so none can overflow. These
 * need the colours, the encoding, and the extents, precision and byte order of `gauge->links`. */
double gauge_volume(const gauge_file *gauge);
double gauge_bytes(const gauge_file *gauge);
size_t gauge_link_reals(const gauge_file *gauge);
ql_status gauge_check_shape(const gauge_file *gauge);

/* Completes `gauge->links`, for sites in lexicographic order at `data`. */
void gauge_place_links(gauge_file *gauge, const char *data);

/* Checks the shape, and that the links fill the file from `start` on; then places them. */
ql_status gauge_ends_with_links(gauge_file *gauge, double start);

/* A mean in a text header, and one stored as a double. */
stored_mean printed_mean(double value);
stored_mean exact_mean(const gauge_file *gauge, double value);

ql_status gauge_verify_checksum(const gauge_file *gauge, const uint32_t *found, int words);

/* Writes the header, and this rank's links in their places behind it. */
ql_status gauge_write_after(output_file *file, const gauge_output *out, const void *header,
                            size_t header_bytes);

#endif

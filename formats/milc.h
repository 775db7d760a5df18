/* MILC's version 5 gauge files: single-precision SU(3) links, in either byte order. */
#ifndef QL_FORMATS_MILC_H
#define QL_FORMATS_MILC_H

#include "formats/gauge_file.h"

bool milc_recognise(const input_file *file);
ql_status milc_open(gauge_file *gauge);

/* These two are collective, since the checksums cover every rank's links. */
ql_status milc_read(ql_ranks *ranks, const gauge_file *gauge, ql_block block, host_block *out);
ql_status milc_write_header(output_file *file, const int extents[4], ql_block block,
                            const void *links, size_t *data_offset);

#endif

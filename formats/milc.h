/* MILC's version 5 gauge files: single-precision SU(3) links, in either byte order. */
#ifndef QL_FORMATS_MILC_H
#define QL_FORMATS_MILC_H

#include "formats/gauge_file.h"

bool milc_recognise(const input_file *file);
ql_status milc_read(gauge_file *gauge);
ql_status milc_write(output_file *file, const int extents[4], const void *links, size_t bytes);

#endif

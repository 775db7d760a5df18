#include "formats/gauge_file.h"

#include "formats/milc.h"
#include "formats/npy.h"

#include <stdlib.h>
#include <string.h>

static ql_status open_npy(gauge_file *gauge)
{
    npy_array array;
    QL_TRY(npy_open(&gauge->file, &array));
    const int *size = array.shape.size;
    char text[NPY_SHAPE_TEXT];
    QL_REQUIRE(array.shape.axes == 7 && size[4] == 4 && size[5] == size[6],
               "%s has shape %s, but links need (T, Z, Y, X, 4, N, N)", gauge->file.path,
               npy_shape_text(&array.shape, text));
    gauge->format = "npy";
    gauge->colours = size[5];
    gauge->links = npy_field(&array, false, 0);
    return QL_OK;
}

static ql_status open_here(const char *path, gauge_file *out)
{
    QL_TRY(input_open(path, &out->file));
    if (npy_recognise(&out->file))
        return open_npy(out);
    QL_REQUIRE(milc_recognise(&out->file),
               "%s is not a gauge file in a known format (MILC or .npy)", path);
    return milc_open(out);
}

ql_status gauge_file_open(ql_ranks *ranks, const char *path, gauge_file *out)
{
    *out = (gauge_file){0};
    return ql_ranks_agree(ranks, open_here(path, out));
}

ql_status gauge_file_read(ql_ranks *ranks, const gauge_file *gauge, ql_block block, host_block *out)
{
    *out = (host_block){0};
    if (!strcmp(gauge->format, "milc"))
        return milc_read(ranks, gauge, block, out);
    return ql_ranks_agree(ranks, stored_field_read(&gauge->links, block, NULL, out));
}

ql_status gauge_file_write(ql_ranks *ranks, const char *path, const char *format,
                           const int extents[4], const ql_links *links)
{
    const bool as_milc = !strcmp(format, "milc");
    const int colours = ql_links_colours(links);
    const ql_block block = ql_lattice_block(ql_links_lattice(links));
    const size_t site_bytes = 4 * (as_milc ? 8UL : 16UL) * colours * colours;
    const npy_shape shape = {7,
                             {extents[3], extents[2], extents[1], extents[0], 4, colours, colours}};
    void *host = malloc(block_volume(block) * site_bytes);
    output_file file = {0};
    size_t start = 0;
    ql_status status = ql_ranks_agree(
        ranks, host ? QL_OK : QL_FAIL(QL_ERROR_MEMORY, "out of memory while writing %s", path));
    if (status == QL_OK)
        status = ql_links_export(links, host,
                                 (ql_host_layout){.precision = as_milc ? QL_SINGLE : QL_DOUBLE});
    if (status == QL_OK)
        status = output_open(ranks, path, &file);
    if (status == QL_OK)
        status = as_milc ? milc_write_header(&file, extents, block, host, &start)
                         : npy_write_header(&file, &shape, &start);
    if (status == QL_OK)
        status = stored_field_write(&file, start, extents, block, site_bytes, host);
    free(host);
    return output_close(&file, status);
}

#include "formats/gauge_file.h"

#include "formats/milc.h"
#include "formats/npy.h"

#include <stdlib.h>
#include <string.h>

static ql_status read_npy(gauge_file *gauge)
{
    npy_array array;
    QL_TRY(npy_read(&gauge->file, &array));
    gauge->owned = array.copy;
    const int *size = array.shape.size;
    char text[NPY_SHAPE_TEXT];
    QL_REQUIRE(array.shape.axes == 7 && size[4] == 4 && size[5] == size[6],
               "%s has shape %s, but links need (T, Z, Y, X, 4, N, N)", gauge->file.path,
               npy_shape_text(&array.shape, text));
    for (int mu = 0; mu < 4; mu++)
        gauge->extents[mu] = size[3 - mu];
    gauge->format = "npy";
    gauge->colours = size[5];
    gauge->links = array.data;
    gauge->layout.precision = array.precision;
    return QL_OK;
}

ql_status gauge_file_open(const char *path, gauge_file *out)
{
    *out = (gauge_file){0};
    QL_TRY(input_open(path, &out->file));
    if (npy_recognise(&out->file))
        return read_npy(out);
    QL_REQUIRE(milc_recognise(&out->file),
               "%s is not a gauge file in a known format (MILC or .npy)", path);
    return milc_read(out);
}

void gauge_file_close(gauge_file *file)
{
    input_close(&file->file);
    free(file->owned);
    file->owned = NULL;
}

static ql_status write_npy(output_file *file, const int extents[4], int colours, const void *links,
                           size_t bytes)
{
    QL_TRY(npy_write_header(
        file,
        &(npy_shape){7, {extents[3], extents[2], extents[1], extents[0], 4, colours, colours}}));
    return output_write(file, links, bytes);
}

ql_status gauge_file_write(const char *path, const char *format, const int extents[4],
                           const ql_links *links)
{
    const bool as_milc = !strcmp(format, "milc");
    const int colours = ql_links_colours(links);
    const size_t bytes = (size_t)extents[0] * extents[1] * extents[2] * extents[3] * 4 * colours *
                         colours * 2 * (as_milc ? sizeof(float) : sizeof(double));
    void *host = malloc(bytes);
    if (!host)
        return QL_FAIL(QL_ERROR_MEMORY, "out of memory while writing %s", path);
    output_file file = {0};
    ql_status status = ql_links_export(
        links, host, (ql_host_layout){.precision = as_milc ? QL_SINGLE : QL_DOUBLE});
    if (status == QL_OK)
        status = output_open(path, &file);
    if (status == QL_OK)
        status = as_milc ? milc_write(&file, extents, host, bytes)
                         : write_npy(&file, extents, colours, host, bytes);
    free(host);
    return output_close(&file, status);
}

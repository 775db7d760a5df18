/* Links as a NumPy array of shape (T, Z, Y, X, 4, N, N). */
#include "formats/gauge_format.h"
#include "formats/npy.h"

static ql_status read_header(gauge_file *gauge)
{
    npy_array array;
    QL_TRY(npy_open(&gauge->file, &array));
    const int *size = array.shape.size;
    char text[NPY_SHAPE_TEXT];
    QL_REQUIRE(array.shape.axes == 7 && size[4] == 4 && size[5] == size[6],
               "%s has shape %s, but links need (T, Z, Y, X, 4, N, N)", gauge->file.path,
               npy_shape_text(&array.shape, text));
    gauge->colours = size[5];
    gauge->links = npy_field(&array, false, 0);
    return gauge_check_shape(gauge);
}

static ql_status read_links(ql_ranks *ranks, const gauge_file *gauge, ql_block block,
                            host_block *out)
{
    (void)ranks;
    return stored_field_read(&gauge->links, block, NULL, out);
}

static ql_status write_links(output_file *file, const gauge_output *out)
{
    const int *extents = out->extents;
    const npy_shape shape = {
        7, {extents[3], extents[2], extents[1], extents[0], 4, out->colours, out->colours}};
    size_t start = 0;
    QL_TRY(npy_write_header(file, &shape, &start));
    return stored_field_write(file, start, extents, out->block, stored_site_bytes(&out->own),
                              out->own.data);
}

const gauge_format npy_format = {.name = "npy",
                                 .recognise = npy_recognise,
                                 .read_header = read_header,
                                 .read_links = read_links,
                                 .write = write_links,
                                 .written = {.precision = QL_DOUBLE}};

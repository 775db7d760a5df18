#include "formats/gauge_format.h"

#include <float.h>
#include <math.h>

ql_status gauge_need_header(const gauge_file *gauge, size_t bytes)
{
    QL_REQUIRE(gauge->file.size >= bytes, "%s is truncated inside its header", gauge->file.path);
    return QL_OK;
}

double gauge_volume(const gauge_file *gauge)
{
    const int *extents = gauge->links.extents;
    return (double)extents[0] * extents[1] * extents[2] * extents[3];
}

size_t gauge_link_reals(const gauge_file *gauge)
{
    const size_t rows = gauge->encoding == WHOLE_MATRIX ? gauge->colours : gauge->colours - 1;
    return 2 * rows * gauge->colours;
}

double gauge_bytes(const gauge_file *gauge)
{
    return gauge_volume(gauge) *
           (double)(4 * gauge_link_reals(gauge) * real_bytes(gauge->links.precision));
}

ql_status gauge_check_shape(const gauge_file *gauge)
{
    const char *path = gauge->file.path;
    for (int mu = 0; mu < 4; mu++) {
        const int extent = gauge->links.extents[mu];
        QL_REQUIRE(extent > 0, "%s is damaged: its extent in %c is %d", path, "xyzt"[mu], extent);
    }
    QL_REQUIRE(gauge->colours >= 1 && gauge->colours <= QL_MAX_COLOURS,
               "%s has links of %d colours: there must be from 1 to %d", path, gauge->colours,
               QL_MAX_COLOURS);
    QL_REQUIRE(gauge->encoding != TWO_ROWS || gauge->colours == 3,
               "%s leaves out a row of each link, which can be rebuilt for 3 colours but not %d",
               path, gauge->colours);
    return QL_OK;
}

void gauge_place_links(gauge_file *gauge, const char *data)
{
    const stored_field given = gauge->links;
    gauge->links = packed_field(data, given.extents, 4 * gauge_link_reals(gauge), given.precision,
                                given.swapped);
}

ql_status gauge_ends_with_links(gauge_file *gauge, double start)
{
    QL_TRY(gauge_check_shape(gauge));
    QL_TRY(input_check_size(&gauge->file, start + gauge_bytes(gauge)));
    gauge_place_links(gauge, gauge->file.bytes + (size_t)start);
    return QL_OK;
}

/* Grid's tolerance for the plaquette. Writers print as few as six digits, and may have measured in
 * single precision or before rounding the links to it. */
stored_mean printed_mean(double value)
{
    return (stored_mean){true, value, 1e-5};
}

/* HiRep's tolerance, and the rounding of a writer that adds the plaquettes up one by one. */
stored_mean exact_mean(const gauge_file *gauge, double value)
{
    return (stored_mean){true, value, 1e-12 + sqrt(6 * gauge_volume(gauge)) * DBL_EPSILON};
}

ql_status gauge_verify_checksum(const gauge_file *gauge, const uint32_t *found, int words)
{
    const uint32_t *stored = gauge->checksum;
    if (!memcmp(found, stored, words * sizeof *found))
        return QL_OK;
    QL_REQUIRE(words == 2, "%s is damaged: its data has the checksum %08x, but it says %08x",
               gauge->file.path, found[0], stored[0]);
    return QL_FAIL(QL_ERROR_ARGUMENT,
                   "%s is damaged: its data has the checksums %08x %08x, but it says %08x %08x",
                   gauge->file.path, found[0], found[1], stored[0], stored[1]);
}

ql_status gauge_write_after(output_file *file, const gauge_output *out, const void *header,
                            size_t header_bytes)
{
    QL_TRY(output_write_once(file, 0, header, header_bytes));
    return stored_field_write(file, header_bytes, out->extents, out->block,
                              stored_site_bytes(&out->own), out->own.data);
}

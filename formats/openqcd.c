/* openQCD's exported configurations. Little-endian: the extents t, x, y, z; three times the
 * plaquette; then for each odd site its eight links, forward and backward along t, x, y, z. */
#include "formats/gauge_format.h"
#include "formats/host_links.h"

enum { PLAQUETTE_AT = 16, HEADER_BYTES = 24, LARGEST_EXTENT = 4096 };

static uint32_t extent(const input_file *file, int mu)
{
    return load_32(file->bytes + (mu + 1) % 4 * sizeof(uint32_t), SWAP_LITTLE_ENDIAN);
}

static bool recognise(const input_file *file)
{
    bool plausible = file->size >= PLAQUETTE_AT;
    for (int mu = 0; mu < 4 && plausible; mu++) {
        const uint32_t sites = extent(file, mu);
        plausible = sites > 0 && sites <= LARGEST_EXTENT && sites % 2 == 0;
    }
    return plausible;
}

static ql_status read_header(gauge_file *gauge)
{
    gauge->colours = 3;
    gauge->links = (stored_field){.precision = QL_DOUBLE, .swapped = SWAP_LITTLE_ENDIAN};
    for (int mu = 0; mu < 4; mu++)
        gauge->links.extents[mu] = (int)extent(&gauge->file, mu);
    QL_TRY(gauge_ends_with_links(gauge, HEADER_BYTES));
    gauge->plaquette =
        exact_mean(gauge, load_double(gauge->file.bytes + PLAQUETTE_AT, SWAP_LITTLE_ENDIAN) / 3);
    return QL_OK;
}

/* An even site's link is the backward one of the odd site that it leads to. */
static size_t locate(const int extents[4], const int x[4], int mu)
{
    int odd[4] = {x[0], x[1], x[2], x[3]};
    const bool backward = (x[0] + x[1] + x[2] + x[3]) % 2 == 0;
    if (backward && ++odd[mu] == extents[mu])
        odd[mu] = 0;
    return site_with_z_fastest(extents, odd) / 2 * 8 + (mu + 1) % 4 * 2 + backward;
}

static ql_status read_links(ql_ranks *ranks, const gauge_file *gauge, ql_block block,
                            host_block *out)
{
    (void)ranks;
    return host_links_read(gauge, locate, block, out);
}

const gauge_format openqcd_format = {.name = "openqcd",
                                     .recognise = recognise,
                                     .read_header = read_header,
                                     .read_links = read_links};

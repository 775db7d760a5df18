/* HiRep's configurations. Big-endian: the colours; the extents t, x, y, z; the plaquette; then each
 * site's links along t, x, y, z. */
#include "formats/gauge_format.h"
#include "formats/host_links.h"

enum { PLAQUETTE_AT = 20, HEADER_BYTES = 28, LARGEST_NUMBER = 4096 };

static uint32_t header_word(const input_file *file, int index)
{
    return load_32(file->bytes + index * sizeof(uint32_t), SWAP_BIG_ENDIAN);
}

static bool recognise(const input_file *file)
{
    bool plausible = file->size >= PLAQUETTE_AT;
    for (int i = 0; i < 5 && plausible; i++)
        plausible = header_word(file, i) > 0 && header_word(file, i) <= LARGEST_NUMBER;
    return plausible;
}

static ql_status read_header(gauge_file *gauge)
{
    const input_file *file = &gauge->file;
    gauge->colours = (int)header_word(file, 0);
    gauge->links = (stored_field){.precision = QL_DOUBLE, .swapped = SWAP_BIG_ENDIAN};
    for (int mu = 0; mu < 4; mu++)
        gauge->links.extents[mu] = (int)header_word(file, 1 + (mu + 1) % 4);
    /* Only its size shows how an SU(2) file holds its links: take the nearer of the two. */
    if (gauge->colours == 2 && (double)file->size < HEADER_BYTES + 0.75 * gauge_bytes(gauge))
        gauge->encoding = QUATERNION;
    QL_TRY(gauge_ends_with_links(gauge, HEADER_BYTES));
    gauge->plaquette = exact_mean(gauge, load_double(file->bytes + PLAQUETTE_AT, SWAP_BIG_ENDIAN));
    return QL_OK;
}

static size_t locate(const int extents[4], const int x[4], int mu)
{
    return 4 * site_with_z_fastest(extents, x) + (mu + 1) % 4;
}

static ql_status read_links(ql_ranks *ranks, const gauge_file *gauge, ql_block block,
                            host_block *out)
{
    (void)ranks;
    return host_links_read(gauge, locate, block, out);
}

const gauge_format hirep_format = {
    .name = "hirep", .recognise = recognise, .read_header = read_header, .read_links = read_links};

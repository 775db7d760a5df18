#include "formats/milc.h"

#include <byteswap.h>
#include <stdlib.h>
#include <string.h>

enum { MAGIC = 20103, SITE_WORDS = 4 * 18, SITE_BYTES = SITE_WORDS * sizeof(float) };
enum { SUM_29, SUM_31, CHECKSUMS };

/* Then, if `order` is not 0, each record's lexicographic index; the checksums; and the links. */
typedef struct {
    uint32_t magic;
    int32_t extents[4];
    char time_stamp[64];
    uint32_t order;
} milc_header;

static uint32_t rotate_left(uint32_t word, unsigned bits)
{
    return word << bits | word >> (-bits % 32);
}

/* Word k of the file is rotated by k mod 29 and k mod 31, so records 29 x 31 apart can be combined
 * first. `records` is NULL for lexicographic order. */
static ql_status add_up(ql_ranks *ranks, const int extents[4], ql_block block,
                        const uint32_t *records, const uint32_t *words, uint32_t sums[CHECKSUMS])
{
    enum { PERIOD = 29 * 31 };
    uint32_t folded[PERIOD][SITE_WORDS] = {0};
    for (size_t site = 0; site < block_volume(block); site++, words += SITE_WORDS) {
        uint32_t *fold =
            folded[(records ? records[site] : block_site(extents, block, site)) % PERIOD];
        for (int k = 0; k < SITE_WORDS; k++)
            fold[k] ^= words[k];
    }
    sums[SUM_29] = sums[SUM_31] = 0;
    for (unsigned k = 0; k < PERIOD * SITE_WORDS; k++) {
        sums[SUM_29] ^= rotate_left(folded[k / SITE_WORDS][k % SITE_WORDS], k % 29);
        sums[SUM_31] ^= rotate_left(folded[k / SITE_WORDS][k % SITE_WORDS], k % 31);
    }
    return ql_ranks_xor(ranks, sums, CHECKSUMS);
}

bool milc_recognise(const input_file *file)
{
    const uint32_t *magic = (const uint32_t *)file->bytes;
    return file->size >= sizeof *magic && (*magic == MAGIC || bswap_32(*magic) == MAGIC);
}

static uint32_t native(const stored_field *links, uint32_t word)
{
    return links->swapped ? bswap_32(word) : word;
}

ql_status milc_open(gauge_file *gauge)
{
    const input_file *file = &gauge->file;
    const milc_header *header = (const milc_header *)file->bytes;
    QL_REQUIRE(file->size >= sizeof *header, "%s is truncated inside its header", file->path);
    stored_field *links = &gauge->links;
    *links = (stored_field){.precision = QL_SINGLE,
                            .swapped = header->magic != MAGIC,
                            .axes = 1,
                            .axis_sizes = {SITE_WORDS / 2},
                            .axis_strides = {2 * sizeof(float)}};
    double volume = 1;
    for (int mu = 0; mu < 4; mu++) {
        links->extents[mu] = (int32_t)native(links, header->extents[mu]);
        QL_REQUIRE(links->extents[mu] > 0, "%s is damaged: its extent in %c is %d", file->path,
                   "xyzt"[mu], links -> extents[mu]);
        links->strides[mu] = mu ? links->strides[mu - 1] * links->extents[mu - 1] : SITE_BYTES;
        volume *= links->extents[mu];
    }
    const double start =
        sizeof *header + sizeof(uint32_t) * (CHECKSUMS + (header->order ? volume : 0));
    QL_TRY(input_check_size(file, start + volume * SITE_BYTES));
    links->data = file->bytes + (size_t)start;
    gauge->format = "milc";
    gauge->colours = 3;
    return QL_OK;
}

/* Checkpoints hold the sites in the order of the ranks that wrote them. */
static ql_status find_records(const gauge_file *gauge, ql_block block, uint32_t **out)
{
    const stored_field *links = &gauge->links;
    const uint32_t *list = (const uint32_t *)(gauge->file.bytes + sizeof(milc_header));
    const size_t volume = (const uint32_t *)links->data - CHECKSUMS - list;
    if (volume == 0)
        return QL_OK;
    uint32_t *records = *out = malloc(block_volume(block) * sizeof *records);
    if (!records)
        return QL_FAIL(QL_ERROR_MEMORY, "out of memory while reading %s", gauge->file.path);
    memset(records, 0xff, block_volume(block) * sizeof *records);
    for (size_t record = 0; record < volume; record++) {
        size_t rest = native(links, list[record]), index = 0, stride = 1;
        bool inside = rest < volume;
        for (int mu = 0; mu < 4; rest /= links->extents[mu], stride *= block.extents[mu++]) {
            const size_t x = rest % links->extents[mu] - block.origin[mu];
            inside &= x < (size_t)block.extents[mu];
            index += x * stride;
        }
        if (inside)
            records[index] = (uint32_t)record;
    }
    for (size_t index = 0; index < block_volume(block); index++)
        QL_REQUIRE(records[index] < volume, "%s is damaged: its list of sites leaves some out",
                   gauge->file.path);
    return QL_OK;
}

static ql_status read_records(ql_ranks *ranks, const gauge_file *gauge, ql_block block,
                              uint32_t **records, host_block *out)
{
    const stored_field *links = &gauge->links;
    const uint32_t *given = (const uint32_t *)links->data - CHECKSUMS;
    const uint32_t stored[CHECKSUMS] = {native(links, given[SUM_29]), native(links, given[SUM_31])};
    uint32_t found[CHECKSUMS];
    QL_TRY(ql_ranks_agree(ranks, find_records(gauge, block, records)));
    QL_TRY(ql_ranks_agree(ranks, stored_field_read(links, block, *records, out)));
    QL_TRY(add_up(ranks, links->extents, block, *records, out->data, found));
    QL_REQUIRE(!memcmp(found, stored, sizeof found),
               "%s is damaged: its data has the checksums %08x %08x, but its header says %08x %08x",
               gauge->file.path, found[SUM_29], found[SUM_31], stored[SUM_29], stored[SUM_31]);
    return QL_OK;
}

ql_status milc_read(ql_ranks *ranks, const gauge_file *gauge, ql_block block, host_block *out)
{
    uint32_t *records = NULL;
    const ql_status status = read_records(ranks, gauge, block, &records, out);
    free(records);
    return status;
}

/* No date stands in the time stamp, so that the same links always make the same file. */
ql_status milc_write_header(output_file *file, const int extents[4], ql_block block,
                            const void *links, size_t *data_offset)
{
    struct {
        milc_header header;
        uint32_t sums[CHECKSUMS];
    } start = {{MAGIC, {extents[0], extents[1], extents[2], extents[3]}, "written by Quarkline", 0},
               {0}};
    QL_TRY(add_up(file->ranks, extents, block, NULL, links, start.sums));
    *data_offset = sizeof start;
    return ql_ranks_own(file->ranks) == 0 ? output_write(file, 0, &start, sizeof start) : QL_OK;
}

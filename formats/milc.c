/* MILC's version 5 gauge files: single-precision SU(3) links, in either byte order. */
#include "formats/gauge_format.h"

#include <stdlib.h>

enum { MAGIC = 20103, SITE_WORDS = 4 * 18, SITE_BYTES = SITE_WORDS * sizeof(float) };
enum { SUM_29, SUM_31, CHECKSUMS };

/* Then, if `order` is not 0, each record's lexicographic index; the checksums; and the links. */
typedef struct {
    uint32_t magic;
    int32_t extents[4];
    char time_stamp[64];
    uint32_t order;
} milc_header;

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
#pragma omp simd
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

static bool recognise(const input_file *file)
{
    return file->size >= sizeof(uint32_t) &&
           (load_32(file->bytes, false) == MAGIC || load_32(file->bytes, true) == MAGIC);
}

static uint32_t native(const stored_field *links, uint32_t word)
{
    return links->swapped ? bswap_32(word) : word;
}

static ql_status read_header(gauge_file *gauge)
{
    const milc_header *header = (const milc_header *)gauge->file.bytes;
    QL_TRY(gauge_need_header(gauge, sizeof *header));
    stored_field *links = &gauge->links;
    *links = (stored_field){.precision = QL_SINGLE, .swapped = header->magic != MAGIC};
    for (int mu = 0; mu < 4; mu++)
        links->extents[mu] = (int32_t)native(links, header->extents[mu]);
    gauge->colours = 3;
    const double listed_sites = header->order ? gauge_volume(gauge) : 0;
    QL_TRY(gauge_ends_with_links(gauge,
                                 sizeof *header + sizeof(uint32_t) * (CHECKSUMS + listed_sites)));
    gauge->has_checksum = true;
    for (int i = 0; i < CHECKSUMS; i++)
        gauge->checksum[i] = native(links, ((const uint32_t *)links->data)[i - CHECKSUMS]);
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
    uint32_t found[CHECKSUMS];
    QL_TRY(ql_ranks_agree(ranks, find_records(gauge, block, records)));
    QL_TRY(ql_ranks_agree(ranks, stored_field_read(links, block, *records, out)));
    QL_TRY(add_up(ranks, links->extents, block, *records, out->data, found));
    return gauge_verify_checksum(gauge, found, CHECKSUMS);
}

static ql_status read_links(ql_ranks *ranks, const gauge_file *gauge, ql_block block,
                            host_block *out)
{
    uint32_t *records = NULL;
    const ql_status status = read_records(ranks, gauge, block, &records, out);
    free(records);
    return status;
}

/* No date stands in the time stamp, so that the same links always make the same file. */
static ql_status write_links(output_file *file, const gauge_output *out)
{
    const int *extents = out->extents;
    struct {
        milc_header header;
        uint32_t sums[CHECKSUMS];
    } start = {{MAGIC, {extents[0], extents[1], extents[2], extents[3]}, "written by Quarkline", 0},
               {0}};
    QL_TRY(add_up(file->ranks, extents, out->block, NULL, (const uint32_t *)out->own.data,
                  start.sums));
    return gauge_write_after(file, out, &start, sizeof start);
}

const gauge_format milc_format = {.name = "milc",
                                  .recognise = recognise,
                                  .read_header = read_header,
                                  .read_links = read_links,
                                  .write = write_links,
                                  .written = {.precision = QL_SINGLE, .only_colours = 3}};

#include "formats/milc.h"

#include <byteswap.h>
#include <stdlib.h>
#include <string.h>

enum { MAGIC = 20103, SITE_BYTES = 4 * 18 * sizeof(float) };

/* Then, if `order` is not 0, each record's lexicographic index; the checksums; and the links. */
typedef struct {
    uint32_t magic;
    int32_t extents[4];
    char time_stamp[64];
    uint32_t order;
} milc_header;

typedef struct {
    uint32_t sum29, sum31;
} milc_checksums;

static uint32_t rotate_left(uint32_t word, unsigned bits)
{
    return word << bits | word >> (-bits % 32);
}

/* Word k is rotated by k mod 29 and k mod 31, so words 29 x 31 apart can be combined first. */
static milc_checksums checksums_of(const uint32_t *words, size_t count)
{
    enum { PERIOD = 29 * 31 * 4 };
    uint32_t folded[PERIOD] = {0};
    for (size_t start = 0; start < count; start += PERIOD)
        for (size_t k = 0; k < PERIOD && start + k < count; k++)
            folded[k] ^= words[start + k];
    milc_checksums sums = {0, 0};
    for (unsigned k = 0; k < PERIOD; k++) {
        sums.sum29 ^= rotate_left(folded[k], k % 29);
        sums.sum31 ^= rotate_left(folded[k], k % 31);
    }
    return sums;
}

bool milc_recognise(const input_file *file)
{
    const uint32_t *magic = (const uint32_t *)file->bytes;
    return file->size >= sizeof *magic && (*magic == MAGIC || bswap_32(*magic) == MAGIC);
}

/* Checkpoints hold the sites in the order of the ranks that wrote them. */
static ql_status read_site_list(gauge_file *gauge, const uint32_t *list, size_t volume)
{
    int64_t *positions = gauge->owned = malloc(volume * sizeof *positions);
    if (!positions)
        return QL_FAIL(QL_ERROR_MEMORY, "out of memory while reading %s", gauge->file.path);
    memset(positions, -1, volume * sizeof *positions);
    for (size_t record = 0; record < volume; record++) {
        QL_REQUIRE(list[record] < volume && positions[list[record]] < 0,
                   "%s is damaged: its list of sites does not name each one once",
                   gauge->file.path);
        positions[list[record]] = (int64_t)record;
    }
    gauge->layout.order = QL_ORDER_CUSTOM;
    gauge->layout.positions = positions;
    return QL_OK;
}

ql_status milc_read(gauge_file *gauge)
{
    input_file *file = &gauge->file;
    const milc_header *header = (const milc_header *)file->bytes;
    QL_REQUIRE(file->size >= sizeof *header, "%s is truncated inside its header", file->path);
    const bool swapped = header->magic != MAGIC, listed = header->order != 0;
    double volume = 1;
    for (int mu = 0; mu < 4; mu++) {
        gauge->extents[mu] = swapped ? (int32_t)bswap_32(header->extents[mu]) : header->extents[mu];
        QL_REQUIRE(gauge->extents[mu] > 0, "%s is damaged: its extent in %c is %d", file->path,
                   "xyzt"[mu], gauge -> extents[mu]);
        volume *= gauge->extents[mu];
    }
    QL_TRY(input_check_size(file, sizeof *header + sizeof(milc_checksums) +
                                      volume * (SITE_BYTES + (listed ? sizeof(uint32_t) : 0))));
    if (swapped)
        QL_TRY(input_swap_words(file, sizeof *header, sizeof(uint32_t)));
    const uint32_t *list = (const uint32_t *)(header + 1);
    const milc_checksums *stored = (const milc_checksums *)(list + (listed ? (size_t)volume : 0));
    const milc_checksums found = checksums_of((const uint32_t *)(stored + 1),
                                              (size_t)volume * SITE_BYTES / sizeof(uint32_t));
    QL_REQUIRE(found.sum29 == stored->sum29 && found.sum31 == stored->sum31,
               "%s is damaged: its data has the checksums %08x %08x, but its header says %08x %08x",
               file->path, found.sum29, found.sum31, stored->sum29, stored->sum31);
    gauge->format = "milc";
    gauge->colours = 3;
    gauge->links = stored + 1;
    gauge->layout.precision = QL_SINGLE;
    return listed ? read_site_list(gauge, list, (size_t)volume) : QL_OK;
}

/* No date stands in the time stamp, so that the same links always make the same file. */
ql_status milc_write(output_file *file, const int extents[4], const void *links, size_t bytes)
{
    const milc_header header = {
        MAGIC, {extents[0], extents[1], extents[2], extents[3]}, "written by Quarkline", 0};
    const milc_checksums sums = checksums_of(links, bytes / sizeof(uint32_t));
    QL_TRY(output_write(file, &header, sizeof header));
    QL_TRY(output_write(file, &sums, sizeof sums));
    return output_write(file, links, bytes);
}

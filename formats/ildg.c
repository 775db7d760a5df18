/* ILDG and SciDAC files: big-endian links in a LIME record, described by the records around it. */
#include "formats/gauge_format.h"
#include "formats/host_links.h"
#include "formats/lime.h"
#include "formats/xml.h"

#include <zlib.h>

#define XML "<?xml version=\"1.0\" encoding=\"UTF-8\"?>"
enum { SUM_A, SUM_B, CHECKSUMS };

typedef enum {
    SCIDAC_FILE,
    USER_FILE,
    SCIDAC_RECORD,
    USER_RECORD,
    ILDG_FORMAT,
    ILDG_NAME,
    XLF_INFO,
    GRID_FORMAT,
    ILDG_DATA,
    SCIDAC_DATA,
    CHECKSUM,
    KINDS
} record_kind;

static const char *const types[KINDS] = {[SCIDAC_FILE] = "scidac-private-file-xml",
                                         [USER_FILE] = "scidac-file-xml",
                                         [SCIDAC_RECORD] = "scidac-private-record-xml",
                                         [USER_RECORD] = "scidac-record-xml",
                                         [ILDG_FORMAT] = "ildg-format",
                                         [ILDG_NAME] = "ildg-data-lfn",
                                         [XLF_INFO] = "xlf-info",
                                         [GRID_FORMAT] = "grid-format",
                                         [ILDG_DATA] = "ildg-binary-data",
                                         [SCIDAC_DATA] = "scidac-binary-data",
                                         [CHECKSUM] = "scidac-checksum"};

/* The links, and the records that go with them. */
typedef struct {
    const char *path;
    lime_record of[KINDS], links;
} record_set;

static header_value find_in(const record_set *set, record_kind kind, const char *parent,
                            const char *name)
{
    return xml_find(set->path, parent, name, set->of[kind].data, set->of[kind].bytes);
}

static header_value find(const record_set *set, record_kind kind, const char *name)
{
    return find_in(set, kind, NULL, name);
}

/* Four objects of a colour matrix's size. Each writer has its own name for the type. */
static bool describes_links(const record_set *set)
{
    int count = 0, colours = 0, bytes = 0;
    if (header_integers(find(set, SCIDAC_RECORD, "datacount"), 1, &count) != QL_OK ||
        header_integers(find(set, SCIDAC_RECORD, "colors"), 1, &colours) != QL_OK ||
        header_integers(find(set, SCIDAC_RECORD, "typesize"), 1, &bytes) != QL_OK)
        return false;
    const double reals = 2.0 * colours * colours;
    return count == 4 && (bytes == reals * sizeof(float) || bytes == reals * sizeof(double));
}

/* Takes the first field of links, and checks that every record of the file is whole. */
static ql_status find_records(const input_file *file, record_set *set)
{
    bool past_links = false;
    for (size_t offset = 0; offset < file->size;) {
        lime_record record;
        QL_TRY(lime_next(file, &offset, &record));
        record_kind kind = 0;
        while (kind < KINDS && !lime_is(record, types[kind]))
            kind++;
        const bool is_data = kind == ILDG_DATA || kind == SCIDAC_DATA;
        past_links |= set->links.data && (is_data || kind == SCIDAC_RECORD || kind == GRID_FORMAT);
        if (kind == KINDS || past_links || (set->links.data && set->of[kind].data))
            continue;
        set->of[kind] = record;
        if (kind == SCIDAC_RECORD)
            set->of[CHECKSUM] = set->of[USER_RECORD] = (lime_record){0}; /* an earlier field's */
        if (is_data && (set->of[ILDG_FORMAT].data || describes_links(set) ||
                        (kind == ILDG_DATA && !set->of[SCIDAC_RECORD].data)))
            set->links = record;
    }
    QL_REQUIRE(set->links.data,
               "%s is a LIME file with no record of gauge links: it is truncated, or holds "
               "another kind of field",
               file->path);
    return QL_OK;
}

static ql_status read_ildg_format(const record_set *set, gauge_file *gauge)
{
    static const char *const extents[] = {"lx", "ly", "lz", "lt"};
    for (int mu = 0; mu < 4; mu++)
        QL_TRY(header_integers(find(set, ILDG_FORMAT, extents[mu]), 1, &gauge->links.extents[mu]));
    const header_value bits = find(set, ILDG_FORMAT, "precision");
    if (strcmp(bits.text, "32") != 0 && strcmp(bits.text, "64") != 0)
        return header_refuse(bits, "32 or 64");
    gauge->links.precision = strcmp(bits.text, "32") ? QL_DOUBLE : QL_SINGLE;
    const header_value field = find(set, ILDG_FORMAT, "field"),
                       rows = find(set, ILDG_FORMAT, "rows");
    const char *rest =
        header_number_after(field.text[0] ? field.text : "su3gauge", "su", &gauge->colours);
    if (!rest || strcmp(rest, "gauge") != 0)
        return header_refuse(field, "su3gauge, or the same for another SU(N)");
    int stored_rows = gauge->colours;
    if (rows.text[0])
        QL_TRY(header_integers(rows, 1, &stored_rows));
    if (stored_rows == gauge->colours - 1)
        gauge->encoding = TWO_ROWS;
    return QL_OK;
}

static ql_status read_scidac_format(const record_set *set, gauge_file *gauge)
{
    QL_REQUIRE(set->of[SCIDAC_RECORD].data, "%s is damaged: it has no %s record", set->path,
               types[ILDG_FORMAT]);
    gauge->name = "scidac";
    /* Grid may write a field without the records that should begin the file. */
    const header_value extents = set->of[SCIDAC_FILE].data ? find(set, SCIDAC_FILE, "dims")
                                                           : find(set, GRID_FORMAT, "dimension");
    QL_TRY(header_integers(extents, 4, gauge->links.extents));
    const header_value precision = find(set, SCIDAC_RECORD, "precision");
    if (strcmp(precision.text, "f") != 0 && strcmp(precision.text, "d") != 0)
        return header_refuse(precision, "F or D");
    gauge->links.precision = strcmp(precision.text, "f") ? QL_DOUBLE : QL_SINGLE;
    return header_integers(find(set, SCIDAC_RECORD, "colors"), 1, &gauge->colours);
}

/* These records are free text, and writers put 0 for what they have not measured. */
static void take_mean(header_value text, stored_mean *mean)
{
    double value = 0;
    if (!mean->stored && header_real(text, &value) == QL_OK && value != 0)
        *mean = printed_mean(value);
}

static ql_status read_checks(const record_set *set, gauge_file *gauge)
{
    const lime_record xlf = set->of[XLF_INFO];
    take_mean(find_in(set, USER_RECORD, "usqcdInfo", "plaq"), &gauge->plaquette);
    take_mean(find_in(set, USER_RECORD, "usqcdInfo", "linktr"), &gauge->link_trace);
    take_mean(find(set, GRID_FORMAT, "plaquette"), &gauge->plaquette);
    take_mean(find(set, GRID_FORMAT, "link_trace"), &gauge->link_trace);
    take_mean(header_find_line(set->path, "plaquette", xlf.data, xlf.bytes), &gauge->plaquette);
    take_mean(find(set, XLF_INFO, "plaquette"), &gauge->plaquette);
    gauge->has_checksum = set->of[CHECKSUM].data;
    QL_REQUIRE(gauge->has_checksum || !set->of[SCIDAC_RECORD].data,
               "%s is truncated or damaged: the checksum that ends a SciDAC record is missing",
               set->path);
    if (!gauge->has_checksum)
        return QL_OK;
    QL_TRY(header_hexadecimal(find(set, CHECKSUM, "suma"), &gauge->checksum[SUM_A]));
    return header_hexadecimal(find(set, CHECKSUM, "sumb"), &gauge->checksum[SUM_B]);
}

static ql_status read_header(gauge_file *gauge)
{
    record_set set = {.path = gauge->file.path};
    QL_TRY(find_records(&gauge->file, &set));
    const header_value volumes = find(&set, SCIDAC_FILE, "volfmt");
    QL_REQUIRE(!volumes.text[0] || !strcmp(volumes.text, "0"),
               "%s is one volume of a SciDAC field in many files: join them with QIO first",
               set.path);
    gauge->links.swapped = SWAP_BIG_ENDIAN;
    QL_TRY((set.of[ILDG_FORMAT].data ? read_ildg_format : read_scidac_format)(&set, gauge));
    QL_TRY(gauge_check_shape(gauge));
    QL_REQUIRE((double)set.links.bytes == gauge_bytes(gauge),
               "%s is damaged: the size of its links is %zu bytes, but its header calls for %.0f",
               set.path, set.links.bytes, gauge_bytes(gauge));
    gauge_place_links(gauge, set.links.data);
    return read_checks(&set, gauge);
}

/* The CRC of each site's bytes is rotated by the site's index mod 29, and mod 31. */
static ql_status add_up(ql_ranks *ranks, const int extents[4], ql_block block,
                        const stored_field *own, uint32_t sums[CHECKSUMS])
{
    const size_t site_bytes = stored_site_bytes(own);
    uint32_t a = 0, b = 0;
#pragma omp parallel for reduction(^ : a, b)
    for (size_t row = 0; row < stored_rows(own); row++) {
        const Bytef *bytes = (const Bytef *)stored_row(own, row);
        const size_t first = block_site(extents, block, row * block.extents[0]);
        for (size_t site = first; site < first + block.extents[0]; site++, bytes += site_bytes) {
            const uint32_t crc = crc32_z(0, bytes, site_bytes);
            a ^= rotate_left(crc, site % 29);
            b ^= rotate_left(crc, site % 31);
        }
    }
    sums[SUM_A] = a;
    sums[SUM_B] = b;
    return ql_ranks_xor(ranks, sums, CHECKSUMS);
}

static ql_status read_links(ql_ranks *ranks, const gauge_file *gauge, ql_block block,
                            host_block *out)
{
    if (gauge->has_checksum) {
        const stored_field own = stored_block(&gauge->links, block);
        uint32_t found[CHECKSUMS];
        QL_TRY(add_up(ranks, gauge->links.extents, block, &own, found));
        QL_TRY(gauge_verify_checksum(gauge, found, CHECKSUMS));
    }
    return host_links_read(gauge, NULL, block, out);
}

/* QIO wants its own records, in this order; Grid wants a logical file name. */
static void describe(lime_buffer *head, const gauge_output *out)
{
    const int *l = out->extents, n = out->colours;
    lime_add_text(head, types[SCIDAC_FILE], LIME_BEGINS_MESSAGE,
                  XML "<scidacFile><version>1.1</version><spacetime>4</spacetime>"
                      "<dims>%d %d %d %d </dims><volfmt>0</volfmt></scidacFile>",
                  l[0], l[1], l[2], l[3]);
    lime_add_text(head, types[USER_FILE], LIME_ENDS_MESSAGE,
                  XML "<title>Gauge configuration written by Quarkline</title>");
    lime_add_text(head, types[SCIDAC_RECORD], LIME_BEGINS_MESSAGE,
                  XML "<scidacRecord><version>1.1</version><date>unknown</date>"
                      "<recordtype>0</recordtype><datatype>USQCD_D%d_ColorMatrix</datatype>"
                      "<precision>D</precision><colors>%d</colors><typesize>%d</typesize>"
                      "<datacount>4</datacount></scidacRecord>",
                  n, n, 16 * n * n);
    lime_add_text(head, types[USER_RECORD], 0,
                  XML "<usqcdInfo><version>1.0</version><plaq>%.10f</plaq><linktr>%.10f</linktr>"
                      "<info>Quarkline</info></usqcdInfo>",
                  out->plaquette, out->link_trace);
    lime_add_text(head, types[ILDG_FORMAT], 0,
                  XML "<ildgFormat xmlns=\"http://www.lqcd.org/ildg\"><version>1.0</version>"
                      "<field>su%dgauge</field><precision>64</precision>"
                      "<lx>%d</lx><ly>%d</ly><lz>%d</lz><lt>%d</lt></ildgFormat>",
                  n, l[0], l[1], l[2], l[3]);
    lime_add_text(head, types[ILDG_NAME], 0, "lfn://unregistered");
}

static ql_status write_links(output_file *file, const gauge_output *out)
{
    const int *l = out->extents;
    const size_t bytes = stored_site_bytes(&out->own) * l[0] * l[1] * l[2] * l[3];
    uint32_t sums[CHECKSUMS];
    QL_TRY(add_up(file->ranks, out->extents, out->block, &out->own, sums));
    lime_buffer head = {0}, tail = {0};
    describe(&head, out);
    lime_add_header(&head, types[ILDG_DATA], 0, bytes);
    lime_add_text(&tail, types[CHECKSUM], LIME_ENDS_MESSAGE,
                  XML "<scidacChecksum><version>1.0</version><suma>%x</suma><sumb>%x</sumb>"
                      "</scidacChecksum>",
                  sums[SUM_A], sums[SUM_B]);
    QL_TRY(gauge_write_after(file, out, head.bytes, head.used));
    return output_write_once(file, head.used + bytes, tail.bytes, tail.used);
}

const gauge_format ildg_format = {
    .name = "ildg",
    .recognise = lime_recognise,
    .read_header = read_header,
    .read_links = read_links,
    .write = write_links,
    .written = {.precision = QL_DOUBLE, .swapped = SWAP_BIG_ENDIAN, .with_means = true}};

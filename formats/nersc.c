/* The NERSC archive format: lines of "KEY = value", then the links with two or all of their rows.
 */
#include "formats/gauge_format.h"
#include "formats/header_text.h"
#include "formats/host_links.h"

#define BEGIN "BEGIN_HEADER"
#define END "END_HEADER"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
enum { MAX_HEADER_BYTES = 1 << 20 };

static bool has_word(const input_file *file, size_t at, const char *word)
{
    return at + strlen(word) <= file->size && !strncasecmp(file->bytes + at, word, strlen(word));
}

static size_t skip(const input_file *file, size_t at, const char *characters)
{
    while (at < file->size && file->bytes[at] && strchr(characters, file->bytes[at]))
        at++;
    return at;
}

static bool recognise(const input_file *file)
{
    return has_word(file, skip(file, 0, BYTE_ORDER_MARK BLANKS), BEGIN);
}

/* Just past the line that ends the header. */
static ql_status find_end(const input_file *file, size_t *out)
{
    for (size_t at = 0; at < file->size && at < MAX_HEADER_BYTES; at++) {
        if (!has_word(file, at, "\n") && !has_word(file, at, "\r"))
            continue;
        const size_t word = skip(file, at + 1, " \t");
        if (!has_word(file, word, END))
            continue;
        *out = skip(file, word + strlen(END), " \t");
        *out += has_word(file, *out, "\r");
        *out += has_word(file, *out, "\n");
        return QL_OK;
    }
    return QL_FAIL(QL_ERROR_ARGUMENT, "%s is truncated or damaged: its header has no " END,
                   file->path);
}

typedef struct {
    const input_file *file;
    size_t bytes;
} nersc_header;

static header_value find(nersc_header header, const char *key)
{
    return header_find_line(header.file->path, key, header.file->bytes, header.bytes);
}

static ql_status read_data_type(header_value type, gauge_file *gauge)
{
    char whole[48];
    const char *rest = header_number_after(type.text, "4d_su", &gauge->colours);
    snprintf(whole, sizeof whole, "_gauge_%dx%d", gauge->colours, gauge->colours);
    if (rest && !strcmp(rest, "_gauge"))
        gauge->encoding = TWO_ROWS;
    else if (!rest || strcmp(rest, whole) != 0)
        return header_refuse(type, "4D_SU3_GAUGE or 4D_SU3_GAUGE_3x3");
    return QL_OK;
}

/* MILC leaves the line out, for IEEE32BIG. With no order named, MILC means big-endian and Grid
 * little-endian. */
static ql_status read_floating_point(header_value type, gauge_file *gauge)
{
    int bits = 32;
    const char *order = type.text[0] ? header_number_after(type.text, "ieee", &bits) : "big";
    if (!order || (bits != 32 && bits != 64) ||
        (*order && strcmp(order, "big") != 0 && strcmp(order, "little") != 0))
        return header_refuse(type, "IEEE32 or IEEE64, and then BIG, LITTLE or nothing");
    gauge->links.precision = bits == 64 ? QL_DOUBLE : QL_SINGLE;
    gauge->links.swapped = strcmp(order, "little") ? SWAP_BIG_ENDIAN : SWAP_LITTLE_ENDIAN;
    gauge->byte_order_unknown = !*order;
    return QL_OK;
}

static ql_status read_mean(header_value text, stored_mean *out)
{
    if (!text.text[0])
        return QL_OK;
    *out = printed_mean(0);
    return header_real(text, &out->value);
}

static ql_status read_header(gauge_file *gauge)
{
    static const char *const dimensions[] = {"DIMENSION_1", "DIMENSION_2", "DIMENSION_3",
                                             "DIMENSION_4"};
    const input_file *file = &gauge->file;
    nersc_header header = {file, 0};
    QL_TRY(find_end(file, &header.bytes));
    QL_TRY(read_data_type(find(header, "DATATYPE"), gauge));
    QL_TRY(read_floating_point(find(header, "FLOATING_POINT"), gauge));
    for (int mu = 0; mu < 4; mu++)
        QL_TRY(header_integers(find(header, dimensions[mu]), 1, &gauge->links.extents[mu]));
    QL_TRY(read_mean(find(header, "PLAQUETTE"), &gauge->plaquette));
    QL_TRY(read_mean(find(header, "LINK_TRACE"), &gauge->link_trace));
    const header_value checksum = find(header, "CHECKSUM");
    gauge->has_checksum = checksum.text[0];
    if (gauge->has_checksum || gauge->byte_order_unknown)
        QL_TRY(header_hexadecimal(checksum, gauge->checksum));
    /* Blank lines may follow the header, but the links may begin with bytes that look blank. */
    const double by_size = (double)file->size - gauge_bytes(gauge);
    const bool padded =
        by_size > (double)header.bytes && by_size <= (double)skip(file, header.bytes, BLANKS);
    return gauge_ends_with_links(gauge, padded ? by_size : (double)header.bytes);
}

VECTORISED static uint32_t add_words(const char *words, size_t count, bool swapped)
{
    uint32_t sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < count; i++)
        sum += load_32(words + i * sizeof sum, swapped);
    return sum;
}

/* The sum of the 32-bit words of every number that is stored. */
static ql_status add_up(ql_ranks *ranks, const stored_field *own, uint32_t *out)
{
    const size_t row_words = own->extents[0] * stored_site_bytes(own) / sizeof *out;
    uint32_t sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (size_t row = 0; row < stored_rows(own); row++)
        sum += add_words(stored_row(own, row), row_words, own->swapped);
    double total = sum; /* exact on up to 2^21 ranks */
    QL_TRY(ql_ranks_sum(ranks, &total, 1));
    *out = (uint32_t)(uint64_t)total;
    return QL_OK;
}

static ql_status read_links(ql_ranks *ranks, const gauge_file *gauge, ql_block block,
                            host_block *out)
{
    gauge_file ordered = *gauge;
    if (gauge->has_checksum) {
        uint32_t found = 0;
        stored_field own = stored_block(&gauge->links, block);
        QL_TRY(add_up(ranks, &own, &found));
        if (found != gauge->checksum[0] && gauge->byte_order_unknown) {
            ordered.links.swapped = own.swapped = !own.swapped;
            QL_TRY(add_up(ranks, &own, &found));
        }
        QL_TRY(gauge_verify_checksum(gauge, &found, 1));
    }
    return host_links_read(&ordered, NULL, block, out);
}

/* MILC needs one space on each side of "=", and Grid a sequence number. */
static ql_status write_links(output_file *file, const gauge_output *out)
{
    uint32_t checksum = 0;
    QL_TRY(add_up(file->ranks, &out->own, &checksum));
    const int *extents = out->extents, n = out->colours;
    char header[2048];
    const int bytes =
        snprintf(header, sizeof header,
                 BEGIN "\nHDR_VERSION = 1.0\nDATATYPE = 4D_SU%d_GAUGE_%dx%d\nSTORAGE_FORMAT = 1.0\n"
                       "DIMENSION_1 = %d\nDIMENSION_2 = %d\nDIMENSION_3 = %d\nDIMENSION_4 = %d\n"
                       "LINK_TRACE = %.10f\nPLAQUETTE = %.10f\n"
                       "BOUNDARY_1 = PERIODIC\nBOUNDARY_2 = PERIODIC\n"
                       "BOUNDARY_3 = PERIODIC\nBOUNDARY_4 = PERIODIC\n"
                       "CHECKSUM = %08x\nENSEMBLE_ID = unknown\nSEQUENCE_NUMBER = 0\n"
                       "CREATOR = Quarkline\nFLOATING_POINT = IEEE64BIG\n" END "\n",
                 n, n, n, extents[0], extents[1], extents[2], extents[3], out->link_trace,
                 out->plaquette, checksum);
    return gauge_write_after(file, out, header, bytes);
}

const gauge_format nersc_format = {
    .name = "nersc",
    .recognise = recognise,
    .read_header = read_header,
    .read_links = read_links,
    .write = write_links,
    .written = {.precision = QL_DOUBLE, .swapped = SWAP_BIG_ENDIAN, .with_means = true}};

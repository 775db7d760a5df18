#include "tests/support/gauge_files.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

enum { TEXT_BYTES = 1024 };

/* Room is doubled as it fills, and begins at TEXT_BYTES. */
static size_t room_for(size_t size)
{
    size_t room = TEXT_BYTES;
    while (room <= size)
        room *= 2;
    return room;
}

void append_bytes(file_bytes *file, const void *bytes, size_t size)
{
    if (!file->bytes || room_for(file->size + size) > room_for(file->size)) {
        char *larger = allocate(room_for(file->size + size), 1);
        file->bytes = file->bytes ? memcpy(larger, file->bytes, file->size) : larger;
    }
    if (size > 0)
        memcpy(file->bytes + file->size, bytes, size);
    file->size += size;
}

static file_bytes joined(file_bytes head, file_bytes tail)
{
    append_bytes(&head, tail.bytes, tail.size);
    return head;
}

file_bytes printed(const char *format, ...)
{
    file_bytes text = {allocate(TEXT_BYTES, 1), 0};
    va_list arguments;
    va_start(arguments, format);
    text.size = vsnprintf(text.bytes, TEXT_BYTES, format, arguments);
    va_end(arguments);
    cr_assert_lt(text.size, TEXT_BYTES);
    return text;
}

file_bytes edited(file_bytes file, const char *old, const char *new_text)
{
    const char *at = memmem(file.bytes, file.size, old, strlen(old));
    cr_assert(at, "no '%s' to replace", old);
    file_bytes out = {0};
    append_bytes(&out, file.bytes, at - file.bytes);
    append_bytes(&out, new_text, strlen(new_text));
    append_bytes(&out, at + strlen(old), file.bytes + file.size - at - strlen(old));
    return out;
}

void save_file(const char *path, file_bytes file)
{
    write_file(path, file.bytes, file.size);
}

static void append_integer(file_bytes *file, uint64_t value, int bytes, bool little_endian)
{
    unsigned char digits[8];
    for (int i = 0; i < bytes; i++)
        digits[i] = value >> 8 * (little_endian ? i : bytes - 1 - i);
    append_bytes(file, digits, bytes);
}

static void append_real(file_bytes *file, double value, number_style style)
{
    const union {
        float real;
        uint32_t word;
    } narrow = {(float)value};
    const union {
        double real;
        uint64_t word;
    } wide = {value};
    append_integer(file, style.bits == 32 ? narrow.word : wide.word, style.bits / 8,
                   style.little_endian);
}

static void append_link(file_bytes *file, gauge_sample sample, int site, int mu, number_style style)
{
    const matrix u = sample.links[4 * site + mu];
    const double q[] = {creal(u.e[0][0]), cimag(u.e[1][0]), creal(u.e[1][0]), cimag(u.e[0][0])};
    for (int k = 0; k < 2 * style.rows * sample.colours; k++) {
        const number entry = u.e[k / 2 / sample.colours][k / 2 % sample.colours];
        append_real(file, style.rows == 1 ? q[k] : k % 2 ? cimag(entry) : creal(entry), style);
    }
}

gauge_sample random_gauge(box lattice, int colours)
{
    matrix *links = random_links(lattice, 0.4);
    for (int i = 0; colours == 2 && i < 4 * volume_of(lattice); i++) {
        const double norm = hypot(cabs(links[i].e[0][0]), cabs(links[i].e[0][1]));
        const number a = links[i].e[0][0] / norm, b = links[i].e[0][1] / norm;
        links[i] = (matrix){{{a, b}, {-conj(b), conj(a)}}};
    }
    return (gauge_sample){lattice, colours, links};
}

double sample_plaquette(gauge_sample sample)
{
    double sum = 0;
    for (int site = 0; site < volume_of(sample.lattice); site++)
        for (int mu = 1; mu <= 4; mu++)
            for (int nu = 1; nu < mu; nu++)
                sum += creal(trace(path_product(sample.lattice, sample.links, site, 4,
                                                (int[]){mu, nu, -mu, -nu})));
    return sum / 6 / sample.colours / volume_of(sample.lattice);
}

double sample_link_trace(gauge_sample sample)
{
    double sum = 0;
    for (int i = 0; i < 4 * volume_of(sample.lattice); i++)
        sum += creal(trace(sample.links[i]));
    return sum / 4 / sample.colours / volume_of(sample.lattice);
}

double distance_from(gauge_sample sample, const char *path)
{
    const int *l = sample.lattice.extent, n = sample.colours;
    const number *found = load_array(
        path, printed("(%d, %d, %d, %d, 4, %d, %d)", l[3], l[2], l[1], l[0], n, n).bytes, NULL);
    double largest = 0;
    for (int i = 0; i < 4 * n * n * volume_of(sample.lattice); i++)
        largest = fmax(largest, cabs(found[i] - sample.links[i / n / n].e[i / n % n][i % n]));
    return largest;
}

file_bytes link_bytes(gauge_sample sample, number_style style)
{
    file_bytes file = {0};
    for (int i = 0; i < 4 * volume_of(sample.lattice); i++)
        append_link(&file, sample, i / 4, i % 4, style);
    return file;
}

static uint32_t word_at(file_bytes big_endian, size_t index)
{
    uint32_t word = 0;
    for (int i = 0; i < 4; i++)
        word = word << 8 | (unsigned char)big_endian.bytes[4 * index + i];
    return word;
}

static void add_rotated(uint32_t sums[2], uint32_t word, size_t index)
{
    for (int i = 0; i < 2; i++) {
        const uint64_t shifted = (uint64_t)word << index % (29 + 2 * i);
        sums[i] ^= (uint32_t)(shifted | shifted >> 32);
    }
}

uint32_t nersc_checksum(gauge_sample sample, number_style style)
{
    const file_bytes links = link_bytes(sample, (number_style){style.bits, false, style.rows});
    uint32_t sum = 0;
    for (size_t i = 0; i < links.size / 4; i++)
        sum += word_at(links, i);
    return sum;
}

const char *scidac_checksum(gauge_sample sample, number_style style)
{
    const file_bytes links = link_bytes(sample, style);
    const size_t volume = volume_of(sample.lattice), site_bytes = links.size / volume;
    uint32_t sums[2] = {0};
    for (size_t site = 0; site < volume; site++) {
        uint32_t crc = ~0U;
        for (size_t bit = 0; bit < 8 * site_bytes; bit++) {
            const unsigned char byte = links.bytes[site * site_bytes + bit / 8];
            crc = crc >> 1 ^ ((crc ^ byte >> bit % 8) & 1 ? 0xedb88320 : 0);
        }
        add_rotated(sums, ~crc, site);
    }
    return printed("<suma>%x</suma><sumb>%x</sumb>", sums[0], sums[1]).bytes;
}

file_bytes nersc_file(gauge_sample sample, number_style style, const char *floating_point)
{
    const int *l = sample.lattice.extent, n = sample.colours;
    return joined(
        printed("BEGIN_HEADER\nDATATYPE = 4D_SU%d_GAUGE%s\nDIMENSION_1 = %d\nDIMENSION_2 = %d\n"
                "DIMENSION_3 = %d\nDIMENSION_4 = %d\nCHECKSUM = %x\nLINK_TRACE = %.10f\n"
                "PLAQUETTE = %.10f\n%s = %s\nEND_HEADER\n",
                n, style.rows == n ? printed("_%dx%d", n, n).bytes : "", l[0], l[1], l[2], l[3],
                nersc_checksum(sample, style), sample_link_trace(sample), sample_plaquette(sample),
                floating_point ? "FLOATING_POINT" : "CREATOR",
                floating_point ? floating_point : ""),
        link_bytes(sample, style));
}

void append_lime_record(file_bytes *file, const char *type, file_bytes data)
{
    static const char zeros[128];
    append_integer(file, 0x456789ab00010000, 8, false);
    append_integer(file, data.size, 8, false);
    append_bytes(file, type, strlen(type));
    append_bytes(file, zeros, 128 - strlen(type));
    append_bytes(file, data.bytes, data.size);
    append_bytes(file, zeros, -data.size % 8);
}

file_bytes lime_file(gauge_sample sample, number_style style, bool ildg, bool scidac)
{
    const int *l = sample.lattice.extent, n = sample.colours;
    file_bytes file = {0};
    if (scidac) {
        append_lime_record(&file, "scidac-private-file-xml",
                           printed("<scidacFile><dims>%d %d %d %d </dims><volfmt>0</volfmt>"
                                   "</scidacFile>",
                                   l[0], l[1], l[2], l[3]));
        append_lime_record(&file, "scidac-private-record-xml",
                           printed("<scidacRecord><precision>%c</precision><colors>%d</colors>"
                                   "<typesize>%d</typesize><datacount>4</datacount></scidacRecord>",
                                   style.bits == 32 ? 'F' : 'D', n, n * n * style.bits / 4));
        append_lime_record(&file, "scidac-record-xml",
                           printed("<usqcdInfo><plaq>%e</plaq><linktr>%e</linktr></usqcdInfo>",
                                   sample_plaquette(sample), sample_link_trace(sample)));
    } else {
        append_lime_record(&file, "xlf-info",
                           printed("plaquette = %f\n beta = 6\n", sample_plaquette(sample)));
    }
    if (ildg)
        append_lime_record(&file, "ildg-format",
                           printed("<?xml version=\"1.0\"?><ildgFormat xmlns=\"http://www.lqcd.org/"
                                   "ildg\"><field>su%dgauge</field>%s<precision>%d</precision>"
                                   "<lx>%d</lx><ly>%d</ly><lz>%d</lz><lt>%d</lt></ildgFormat>",
                                   n, style.rows < n ? "<rows>2</rows>" : "", style.bits, l[0],
                                   l[1], l[2], l[3]));
    append_lime_record(&file, ildg ? "ildg-binary-data" : "scidac-binary-data",
                       link_bytes(sample, style));
    append_lime_record(
        &file, "scidac-checksum",
        printed("<scidacChecksum>%s</scidacChecksum>", scidac_checksum(sample, style)));
    return file;
}

/* A checkpoint lists its sites; this one has them backward. */
file_bytes milc_file(gauge_sample sample, bool little_endian, bool checkpoint)
{
    const int volume = volume_of(sample.lattice);
    file_bytes file = {0}, links = {0};
    append_integer(&file, 20103, 4, little_endian);
    for (int i = 0; i < 4 + 16; i++)
        append_integer(&file, i < 4 ? sample.lattice.extent[i] : 0, 4, little_endian);
    append_integer(&file, checkpoint, 4, little_endian);
    for (int record = 0; record < volume; record++) {
        const int site = checkpoint ? volume - 1 - record : record;
        if (checkpoint)
            append_integer(&file, site, 4, little_endian);
        for (int mu = 0; mu < 4; mu++)
            append_link(&links, sample, site, mu, (number_style){32, false, 3});
    }
    uint32_t sums[2] = {0};
    for (size_t k = 0; k < links.size / 4; k++)
        add_rotated(sums, word_at(links, k), k);
    for (size_t k = 0; k < 2 + links.size / 4; k++)
        append_integer(&file, k < 2 ? sums[k] : word_at(links, k - 2), 4, little_endian);
    return file;
}

static const int time_first[4] = {3, 0, 1, 2};

/* The site that comes at `index` when the directions run as listed, slowest first. */
static int site_in_order(box lattice, const int directions[4], int index)
{
    int site = 0;
    for (int i = 3; i >= 0; index /= lattice.extent[directions[i--]])
        site = neighbour(lattice, site, directions[i], index % lattice.extent[directions[i]]);
    return site;
}

file_bytes openqcd_file(gauge_sample sample)
{
    const number_style style = {64, true, 3};
    file_bytes file = {0};
    for (int i = 0; i < 4; i++)
        append_integer(&file, sample.lattice.extent[time_first[i]], 4, true);
    append_real(&file, 3 * sample_plaquette(sample), style);
    for (int index = 0; index < volume_of(sample.lattice); index++) {
        const int site = site_in_order(sample.lattice, time_first, index);
        for (int i = 0; i < 8 && parity_of(sample.lattice, site); i++) {
            const int mu = time_first[i / 2];
            append_link(&file, sample, neighbour(sample.lattice, site, mu, -(i % 2)), mu, style);
        }
    }
    return file;
}

file_bytes hirep_file(gauge_sample sample, int rows)
{
    const number_style style = {64, false, rows};
    file_bytes file = {0};
    append_integer(&file, sample.colours, 4, false);
    for (int i = 0; i < 4; i++)
        append_integer(&file, sample.lattice.extent[time_first[i]], 4, false);
    append_real(&file, sample_plaquette(sample), style);
    for (int i = 0; i < 4 * volume_of(sample.lattice); i++)
        append_link(&file, sample, site_in_order(sample.lattice, time_first, i / 4),
                    time_first[i % 4], style);
    return file;
}

file_bytes fortran_npy_file(gauge_sample sample, number_style style)
{
    const int *l = sample.lattice.extent, n = sample.colours, volume = volume_of(sample.lattice);
    const file_bytes header =
        printed("{'descr': '%cc%d', 'fortran_order': True, 'shape': (%d, %d, %d, %d, 4, %d, %d)}",
                style.little_endian ? '<' : '>', style.bits / 4, l[3], l[2], l[1], l[0], n, n);
    file_bytes file = printed("\x93NUMPY\x01%c%c%c%-117s\n", 0, 118, 0, header.bytes);
    for (int i = 0; i < 4 * n * n * volume; i++) {
        const int site = site_in_order(sample.lattice, (int[]){0, 1, 2, 3}, i % volume);
        const int k = i / volume;
        const number entry = sample.links[4 * site + k % 4].e[k / 4 % n][k / 4 / n];
        append_real(&file, creal(entry), style);
        append_real(&file, cimag(entry), style);
    }
    return file;
}

const gauge_case *every_gauge_file(gauge_sample u)
{
    const double single = 3e-7, rebuilt = 1e-14;
    const gauge_case cases[] = {
        {"milc", milc_file(u, true, false), single},
        {"milc", milc_file(u, false, true), single},
        {"ildg", lime_file(u, (number_style){64, false, 3}, true, false), 0},
        {"scidac", lime_file(u, (number_style){32, false, 3}, false, true), single},
        {"nersc", nersc_file(u, (number_style){32, false, 2}, NULL), single},
        {"nersc", nersc_file(u, (number_style){64, true, 3}, "IEEE64"), 0},
        {"openqcd", openqcd_file(u), 0},
        {"hirep", hirep_file(u, 3), 0},
        {"npy", fortran_npy_file(u, (number_style){64, false, 3}), 0},
        {"npy", fortran_npy_file(u, (number_style){32, true, 3}), single},
        {"milc", milc_file(u, false, false), single},
        {"milc", milc_file(u, true, true), single},
        {"ildg", lime_file(u, (number_style){32, false, 3}, true, true), single},
        {"ildg", lime_file(u, (number_style){64, false, 2}, true, false), rebuilt},
        {"scidac", lime_file(u, (number_style){64, false, 3}, false, true), 0},
        {"nersc", nersc_file(u, (number_style){64, false, 2}, "IEEE64BIG"), rebuilt},
        {"nersc", nersc_file(u, (number_style){32, false, 3}, "IEEE32"), single},
        {"nersc", nersc_file(u, (number_style){32, true, 2}, "IEEE32LITTLE"), single},
        {0}};
    return memcpy(allocate(1, sizeof cases), cases, sizeof cases);
}

/* Gauge files made byte by byte from their definitions, with no code of the product's. */
#ifndef QL_TEST_GAUGE_FILES_H
#define QL_TEST_GAUGE_FILES_H

#include "tests/support/command.h"

typedef struct {
    char *bytes;
    size_t size;
} file_bytes;

typedef struct {
    box lattice;
    int colours; /* 3, or 2 for the top left of each matrix */
    const matrix *links;
} gauge_sample;

typedef struct {
    int bits;
    bool little_endian;
    int rows; /* that are stored; 1 stands for HiRep's quaternions */
} number_style;

gauge_sample random_gauge(box lattice, int colours);
double sample_plaquette(gauge_sample sample);
double sample_link_trace(gauge_sample sample);

/* The links alone, with x fastest. */
file_bytes link_bytes(gauge_sample sample, number_style style);
uint32_t nersc_checksum(gauge_sample sample, number_style style);
const char *scidac_checksum(gauge_sample sample, number_style style); /* "<suma>...</sumb>" */

/* `floating_point` is NULL to leave that line out. */
file_bytes nersc_file(gauge_sample sample, number_style style, const char *floating_point);
file_bytes lime_file(gauge_sample sample, number_style style, bool ildg, bool scidac);
file_bytes milc_file(gauge_sample sample, bool little_endian, bool checkpoint);
file_bytes openqcd_file(gauge_sample sample);
file_bytes hirep_file(gauge_sample sample, int rows);
file_bytes fortran_npy_file(gauge_sample sample, number_style style);

typedef struct {
    const char *format;
    file_bytes file;
    double tolerance;
} gauge_case;

/* An SU(3) sample in each format and variant. The list ends with a NULL format, and its first
 * DISTINCT_READERS take every route from a file to a rank's block. */
enum { DISTINCT_READERS = 9 };
const gauge_case *every_gauge_file(gauge_sample u);

void append_bytes(file_bytes *file, const void *bytes, size_t size);
void append_lime_record(file_bytes *file, const char *type, file_bytes data);
file_bytes printed(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* A copy with the first `old` text replaced. */
file_bytes edited(file_bytes file, const char *old, const char *new_text);
void save_file(const char *path, file_bytes file);

/* The largest difference between the sample and a .npy file of links. */
double distance_from(gauge_sample sample, const char *path);

#endif

/* A lattice field inside a file, of which each rank reads or writes only its own block. */
#ifndef QL_FORMATS_STORED_FIELD_H
#define QL_FORMATS_STORED_FIELD_H

#include "formats/byte_order.h"
#include "formats/file.h"

enum { MAX_SITE_AXES = 3 };

typedef struct {
    const char *data;
    ql_precision precision;
    bool swapped; /* the other byte order */
    int extents[4];
    size_t strides[4]; /* in bytes, like the next */
    int axes;          /* within a site, slowest first */
    int axis_sizes[MAX_SITE_AXES];
    size_t axis_strides[MAX_SITE_AXES];
} stored_field;

/* Packed, lexicographic and in this machine's byte order. */
typedef struct {
    const void *data;
    void *copy; /* for free(); NULL if the file itself serves */
    ql_precision precision;
} host_block;

/* Makes room for `reals` numbers on each of the block's sites. */
ql_status host_block_allocate(ql_block block, size_t reals, ql_precision precision,
                              host_block *out);

size_t block_volume(ql_block block);

/* Where site `index` of the block lies in the lattice, in lexicographic order. */
size_t block_site(const int extents[4], ql_block block, size_t index);

/* Sites packed in lexicographic order, each of `reals` numbers. */
stored_field packed_field(const void *data, const int extents[4], size_t reals,
                          ql_precision precision, bool swapped);

/* The part of `field` that `block` covers. */
stored_field stored_block(const stored_field *field, ql_block block);

/* A row is a line of sites along x. They are counted with y fastest. */
size_t stored_rows(const stored_field *field);
const char *stored_row(const stored_field *field, size_t row);
size_t stored_site_bytes(const stored_field *field);

/* `records`, if not NULL, gives the place in the file of each of the block's sites. */
ql_status stored_field_read(const stored_field *field, ql_block block, const uint32_t *records,
                            host_block *out);

/* Writes a block's sites into a lexicographic field that starts at `offset`. */
ql_status stored_field_write(output_file *file, size_t offset, const int extents[4], ql_block block,
                             size_t site_bytes, const void *data);

#endif

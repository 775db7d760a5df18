#include "formats/stored_field.h"

#include <stdlib.h>
#include <sys/mman.h>

size_t block_volume(ql_block block)
{
    return (size_t)block.extents[0] * block.extents[1] * block.extents[2] * block.extents[3];
}

static size_t offset_of_site(const size_t strides[4], ql_block block, size_t index)
{
    size_t offset = 0;
    for (int mu = 0; mu < 4; index /= block.extents[mu++])
        offset += (block.origin[mu] + index % block.extents[mu]) * strides[mu];
    return offset;
}

size_t block_site(const int extents[4], ql_block block, size_t index)
{
    const size_t row = extents[0], plane = row * extents[1];
    return offset_of_site((size_t[]){1, row, plane, plane * extents[2]}, block, index);
}

stored_field packed_field(const void *data, const int extents[4], size_t reals,
                          ql_precision precision, bool swapped)
{
    stored_field field = {.data = data,
                          .precision = precision,
                          .swapped = swapped,
                          .axes = 1,
                          .axis_sizes = {(int)(reals / 2)},
                          .axis_strides = {2 * real_bytes(precision)}};
    size_t stride = reals * real_bytes(precision);
    for (int mu = 0; mu < 4; stride *= extents[mu++]) {
        field.extents[mu] = extents[mu];
        field.strides[mu] = stride;
    }
    return field;
}

stored_field stored_block(const stored_field *field, ql_block block)
{
    stored_field part = *field;
    part.data += offset_of_site(field->strides, block, 0);
    memcpy(part.extents, block.extents, sizeof part.extents);
    return part;
}

size_t stored_rows(const stored_field *field)
{
    return (size_t)field->extents[1] * field->extents[2] * field->extents[3];
}

const char *stored_row(const stored_field *field, size_t row)
{
    const ql_block rows = {.extents = {1, field->extents[1], field->extents[2], field->extents[3]}};
    return field->data + offset_of_site(field->strides, rows, row);
}

size_t stored_site_bytes(const stored_field *field)
{
    size_t bytes = 2 * real_bytes(field->precision);
    for (int axis = 0; axis < field->axes; axis++)
        bytes *= field->axis_sizes[axis];
    return bytes;
}

/* The memory is written once, so with small pages their faults would be most of the cost. */
ql_status host_block_allocate(ql_block block, size_t reals, ql_precision precision, host_block *out)
{
    enum { LINE_BYTES = 64, HUGE_PAGE_BYTES = 2 << 20 };
    const size_t bytes = block_volume(block) * reals * real_bytes(precision);
    const bool large = bytes >= HUGE_PAGE_BYTES;
    void *memory = NULL;
    *out = (host_block){0};
    if (posix_memalign(&memory, large ? HUGE_PAGE_BYTES : LINE_BYTES, bytes) != 0)
        return QL_FAIL(QL_ERROR_MEMORY, "out of host memory: a file needs %zu bytes", bytes);
    if (large)
        madvise(memory, bytes, MADV_HUGEPAGE);
    *out = (host_block){memory, memory, precision};
    return QL_OK;
}

static void copy_rows(char *to, const stored_field *part)
{
    const size_t row_bytes = part->extents[0] * stored_site_bytes(part);
#pragma omp parallel for
    for (size_t row = 0; row < stored_rows(part); row++)
        copy_reals(to + row * row_bytes, stored_row(part, row),
                   row_bytes / real_bytes(part->precision), part->precision, part->swapped);
}

static void copy_records(char *to, const stored_field *field, const uint32_t *records, size_t count)
{
    const size_t site_bytes = stored_site_bytes(field);
#pragma omp parallel for
    for (size_t site = 0; site < count; site++)
        copy_reals(to + site * site_bytes, field->data + records[site] * site_bytes,
                   site_bytes / real_bytes(field->precision), field->precision, field->swapped);
}

/* Fortran order: t is the fastest direction, and a site's numbers lie far apart. A few time slices
 * at once use up each cache line that is read. */
static void transpose_row(char *to, const stored_field *part, size_t row, int slices)
{
    const size_t number_bytes = 2 * real_bytes(part->precision),
                 site_bytes = stored_site_bytes(part);
    const size_t slice_bytes = site_bytes * part->extents[0] * part->extents[1] * part->extents[2];
    const char *first = stored_row(part, row);
    to += row * part->extents[0] * site_bytes;
    for (size_t number = 0; number < site_bytes / number_bytes; number++, to += number_bytes) {
        const char *from = first;
        size_t rest = number;
        for (int axis = part->axes - 1; axis >= 0; rest /= part->axis_sizes[axis--])
            from += rest % part->axis_sizes[axis] * part->axis_strides[axis];
        for (int x = 0; x < part->extents[0]; x++, from += part->strides[0])
            for (int t = 0; t < slices; t++) {
                char *into = to + x * site_bytes + t * slice_bytes;
                if (part->precision == QL_DOUBLE)
                    memcpy(into, from + t * part->strides[3], 2 * sizeof(double));
                else
                    memcpy(into, from + t * part->strides[3], 2 * sizeof(float));
            }
    }
}

static void transpose(char *to, const stored_field *part)
{
    enum { SLICES = 8 };
    const int slices = part->extents[3];
    const size_t rows = stored_rows(part) / slices;
#pragma omp parallel for
    for (size_t row = 0; row < rows; row++)
        for (int t = 0; t < slices; t += SLICES)
            transpose_row(to, part, row + t * rows, slices - t < SLICES ? slices - t : SLICES);
    const size_t reals = stored_site_bytes(part) / real_bytes(part->precision);
    const stored_field copy =
        packed_field(to, part->extents, reals, part->precision, part->swapped);
    copy_rows(to, &copy);
}

ql_status stored_field_read(const stored_field *field, ql_block block, const uint32_t *records,
                            host_block *out)
{
    const stored_field part = stored_block(field, block);
    const size_t site_bytes = stored_site_bytes(field), real = real_bytes(field->precision);
    const bool c_order = field->axis_strides[field->axes - 1] == 2 * real;
    const bool unbroken = !memcmp(block.extents, field->extents, 3 * sizeof(int));
    *out = (host_block){part.data, NULL, field->precision};
    if (!records && !field->swapped && c_order && unbroken && (uintptr_t)part.data % real == 0)
        return QL_OK;
    QL_TRY(host_block_allocate(block, site_bytes / real, field->precision, out));
    if (records)
        copy_records(out->copy, field, records, block_volume(block));
    else if (c_order)
        copy_rows(out->copy, &part);
    else
        transpose(out->copy, &part);
    return QL_OK;
}

ql_status stored_field_write(output_file *file, size_t offset, const int extents[4], ql_block block,
                             size_t site_bytes, const void *data)
{
    size_t run = block.extents[0]; /* of sites that follow each other in the file */
    for (int mu = 0; mu < 3 && block.extents[mu] == extents[mu]; mu++)
        run *= block.extents[mu + 1];
    for (size_t site = 0; site < block_volume(block); site += run)
        QL_TRY(output_write(file, offset + block_site(extents, block, site) * site_bytes,
                            (const char *)data + site * site_bytes, run * site_bytes));
    return QL_OK;
}

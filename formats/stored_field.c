#include "formats/stored_field.h"

#include <byteswap.h>
#include <stdlib.h>
#include <string.h>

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

static void copy_site(char *to, const char *from, const stored_field *field, size_t numbers,
                      size_t number_bytes)
{
    if (field->axis_strides[field->axes - 1] == number_bytes) {
        memcpy(to, from, numbers * number_bytes);
        return;
    }
    for (size_t number = 0; number < numbers; number++) {
        size_t offset = 0, rest = number;
        for (int axis = field->axes - 1; axis >= 0; rest /= field->axis_sizes[axis--])
            offset += rest % field->axis_sizes[axis] * field->axis_strides[axis];
        memcpy(to + number * number_bytes, from + offset, number_bytes);
    }
}

static void swap_words(void *words, size_t count, ql_precision precision)
{
    for (size_t i = 0; i < count; i++) {
        if (precision == QL_DOUBLE)
            ((uint64_t *)words)[i] = bswap_64(((uint64_t *)words)[i]);
        else
            ((uint32_t *)words)[i] = bswap_32(((uint32_t *)words)[i]);
    }
}

ql_status stored_field_read(const stored_field *field, ql_block block, const uint32_t *records,
                            host_block *out)
{
    const size_t number_bytes = field->precision == QL_DOUBLE ? 16 : 8,
                 volume = block_volume(block);
    size_t numbers = 1;
    for (int axis = 0; axis < field->axes; axis++)
        numbers *= field->axis_sizes[axis];
    const size_t site_bytes = numbers * number_bytes;
    *out = (host_block){field->data, NULL};
    if (!records && !field->swapped && field->axis_strides[field->axes - 1] == number_bytes &&
        !memcmp(block.extents, field->extents, sizeof block.extents))
        return QL_OK;
    char *copy = malloc(volume * site_bytes);
    if (!copy)
        return QL_FAIL(QL_ERROR_MEMORY, "out of host memory: cannot read %zu bytes",
                       volume * site_bytes);
    for (size_t site = 0; site < volume; site++)
        copy_site(copy + site * site_bytes,
                  field->data + (records ? records[site] * site_bytes
                                         : offset_of_site(field->strides, block, site)),
                  field, numbers, number_bytes);
    if (field->swapped)
        swap_words(copy, 2 * volume * numbers, field->precision);
    *out = (host_block){copy, copy};
    return QL_OK;
}

ql_status stored_field_write(output_file *file, size_t offset, const int extents[4], ql_block block,
                             size_t site_bytes, const void *data)
{
    const size_t row = block.extents[0];
    for (size_t site = 0; site < block_volume(block); site += row)
        QL_TRY(output_write(file, offset + block_site(extents, block, site) * site_bytes,
                            (const char *)data + site * site_bytes, row * site_bytes));
    return QL_OK;
}

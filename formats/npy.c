#include "formats/npy.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define MAGIC "\x93NUMPY"
#define OWN_ORDER (SWAP_BIG_ENDIAN ? '<' : '>')
enum { MAGIC_BYTES = 6, MAX_HEADER_BYTES = 65535, ALIGNMENT = 64 };

typedef struct {
    char type[16];
    bool fortran_order;
    size_t data_offset;
} npy_header;

bool npy_recognise(const input_file *file)
{
    return file->size >= MAGIC_BYTES && !memcmp(file->bytes, MAGIC, MAGIC_BYTES);
}

const char *npy_shape_text(const npy_shape *shape, char text[NPY_SHAPE_TEXT])
{
    char *end = text + sprintf(text, "(");
    for (int axis = 0; axis < shape->axes; axis++)
        end += sprintf(end, axis ? ", %d" : "%d", shape->size[axis]);
    sprintf(end, shape->axes == 1 ? ",)" : ")");
    return text;
}

/* What follows "'key':" in the header's Python dictionary, or an empty string. */
static const char *value_of(const char *text, const char *key)
{
    const char *at = strstr(text, key);
    at = at ? strchr(at, ':') : NULL;
    return at ? at + 1 + strspn(at + 1, " \t\r\n") : "";
}

static bool parse_shape(const char *text, npy_shape *shape)
{
    if (*text++ != '(')
        return false;
    for (shape->axes = 0; shape->axes <= NPY_MAX_AXES; shape->axes++) {
        text += strspn(text, " \t\r\n,L"); /* Python 2 wrote 4L */
        if (!isdigit((unsigned char)*text) || shape->axes == NPY_MAX_AXES)
            break;
        const long size = strtol(text, (char **)&text, 10);
        if (size > INT_MAX)
            return false;
        shape->size[shape->axes] = (int)size;
    }
    return *text == ')';
}

static ql_status read_header(const input_file *file, npy_header *header, npy_shape *shape)
{
    const unsigned char *bytes = (const unsigned char *)file->bytes;
    QL_REQUIRE(npy_recognise(file), "%s is not a .npy file%s", file->path,
               file->size > 1 && !memcmp(bytes, "PK", 2) ? " but an archive; use numpy.save" : "");
    QL_REQUIRE(file->size >= 12, "%s is truncated inside its header", file->path);
    QL_REQUIRE(bytes[6] >= 1 && bytes[6] <= 3, "%s has the unknown .npy version %d", file->path,
               bytes[6]);
    const size_t start = bytes[6] == 1 ? 10 : 12;
    size_t length = 0;
    for (size_t at = start; at > 8; at--)
        length = length << 8 | bytes[at - 1];
    header->data_offset = start + length;
    QL_REQUIRE(header->data_offset <= file->size, "%s is truncated inside its header", file->path);
    char text[MAX_HEADER_BYTES + 1];
    snprintf(text, sizeof text, "%.*s", (int)(length < sizeof text ? length : 0),
             file->bytes + start);
    const char *order = value_of(text, "fortran_order");
    header->fortran_order = !strncmp(order, "True", 4);
    QL_REQUIRE(sscanf(value_of(text, "descr"), "%*1['\"]%15[^'\"]", header->type) == 1 &&
                   (header->fortran_order || !strncmp(order, "False", 5)) &&
                   parse_shape(value_of(text, "shape"), shape),
               "%s has a .npy header that does not describe a plain array", file->path);
    return QL_OK;
}

ql_status npy_open(const input_file *file, npy_array *out)
{
    *out = (npy_array){0};
    npy_header header;
    QL_TRY(read_header(file, &header, &out->shape));
    const bool is_double = !strcmp(header.type + 1, "c16");
    QL_REQUIRE(strchr("<>=", header.type[0]) && (is_double || !strcmp(header.type + 1, "c8")),
               "%s has dtype '%s', but complex128 or complex64 is needed", file->path, header.type);
    out->precision = is_double ? QL_DOUBLE : QL_SINGLE;
    const size_t number_bytes = 2 * real_bytes(out->precision);
    double count = 1;
    for (int axis = 0; axis < out->shape.axes; axis++)
        count *= out->shape.size[axis];
    char text[NPY_SHAPE_TEXT];
    QL_REQUIRE(count > 0, "%s is empty: its shape is %s", file->path,
               npy_shape_text(&out->shape, text));
    QL_REQUIRE(header.data_offset % (number_bytes / 2) == 0,
               "%s has a .npy header that is not padded to align the data", file->path);
    QL_TRY(input_check_size(file, (double)header.data_offset + count * (double)number_bytes));
    out->swapped = header.type[0] != '=' && header.type[0] != OWN_ORDER;
    out->data = file->bytes + header.data_offset;
    size_t stride = number_bytes;
    for (int i = 0; i < out->shape.axes; i++) {
        const int axis = header.fortran_order ? i : out->shape.axes - 1 - i;
        out->strides[axis] = stride;
        stride *= out->shape.size[axis];
    }
    return QL_OK;
}

stored_field npy_field(const npy_array *array, bool batched, int index)
{
    const int *size = array->shape.size + batched;
    const size_t *strides = array->strides + batched;
    stored_field field = {.data = array->data + index * array->strides[0],
                          .precision = array->precision,
                          .swapped = array->swapped,
                          .axes = array->shape.axes - batched - 4};
    for (int mu = 0; mu < 4; mu++) {
        field.extents[mu] = size[3 - mu];
        field.strides[mu] = strides[3 - mu];
    }
    for (int axis = 0; axis < field.axes; axis++) {
        field.axis_sizes[axis] = size[4 + axis];
        field.axis_strides[axis] = strides[4 + axis];
    }
    return field;
}

ql_status npy_write_header(output_file *file, const npy_shape *shape, size_t *data_offset)
{
    enum { START = 10 };
    char header[2 * NPY_SHAPE_TEXT] = MAGIC "\x01", text[NPY_SHAPE_TEXT];
    int end =
        START + sprintf(header + START, "{'descr': '%cc16', 'fortran_order': False, 'shape': %s, }",
                        OWN_ORDER, npy_shape_text(shape, text));
    while ((end + 1) % ALIGNMENT)
        header[end++] = ' ';
    header[end++] = '\n';
    header[8] = (char)((end - START) % 256);
    header[9] = (char)((end - START) / 256);
    *data_offset = (size_t)end;
    return output_write_once(file, 0, header, *data_offset);
}

/* NumPy's .npy files of complex numbers. */
#ifndef QL_FORMATS_NPY_H
#define QL_FORMATS_NPY_H

#include "formats/stored_field.h"

enum { NPY_MAX_AXES = 10, NPY_SHAPE_TEXT = 256 };

typedef struct {
    int axes;
    int size[NPY_MAX_AXES];
} npy_shape;

typedef struct {
    npy_shape shape;
    size_t strides[NPY_MAX_AXES]; /* in bytes */
    ql_precision precision;
    bool swapped;
    const char *data; /* lasts as long as the file is open */
} npy_array;

bool npy_recognise(const input_file *file);

/* Reads the header and checks the file's size. */
ql_status npy_open(const input_file *file, npy_array *out);

/* Field `index` of an array whose axes are an optional batch, then t, z, y, x, then a site's. */
stored_field npy_field(const npy_array *array, bool batched, int index);

/* Starts a file of complex128, whose numbers go at `data_offset`. Only rank 0 writes. */
ql_status npy_write_header(output_file *file, const npy_shape *shape, size_t *data_offset);

/* As Python prints it: "(8, 4, 4, 4, 3)". Returns `text`. */
const char *npy_shape_text(const npy_shape *shape, char text[NPY_SHAPE_TEXT]);

#endif

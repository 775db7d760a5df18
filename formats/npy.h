/* NumPy's .npy files of complex numbers. */
#ifndef QL_FORMATS_NPY_H
#define QL_FORMATS_NPY_H

#include "formats/file.h"

enum { NPY_MAX_AXES = 10, NPY_SHAPE_TEXT = 256 };

typedef struct {
    int axes;
    int size[NPY_MAX_AXES];
} npy_shape;

/* In C order and this machine's byte order, whatever the file had. */
typedef struct {
    npy_shape shape;
    ql_precision precision;
    const char *data; /* lasts as long as the file is open and `copy` is not freed */
    void *copy;       /* for free(); NULL unless the data had to move */
} npy_array;

bool npy_recognise(const input_file *file);
ql_status npy_read(input_file *file, npy_array *out);

/* Starts a file of complex128; its numbers follow through output_write. */
ql_status npy_write_header(output_file *file, const npy_shape *shape);

/* As Python prints it: "(8, 4, 4, 4, 3)". Returns `text`. */
const char *npy_shape_text(const npy_shape *shape, char text[NPY_SHAPE_TEXT]);

#endif

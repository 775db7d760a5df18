/* Statements of the form `field += weight * product of fields`, written one after another. They are
 * gathered into as few launches as their order allows, and a field's edges are shared only when a
 * statement reads it across ranks. */
#ifndef QL_STAGGERED_PRODUCTS_H
#define QL_STAGGERED_PRODUCTS_H

#include "plugins/staggered/arguments.h"

#include <quarkline/plugin/forces.h>

typedef struct {
    ql_matrices matrices;
    bool is_zero;                  /* whatever its memory holds; products with it are left out */
    int shared_within;             /* as in ql_share_within, up to 2 */
    int written_in, read_aside_in; /* the latest launches to do so */
} matrix_field;

/* The first failure is kept, and nothing runs after it. */
typedef struct {
    ql_status status;
    ql_matrix_pool pool;
    unsigned split;
    int launch; /* the one being gathered, counted from 1 */
    product_arguments arguments;
    ql_matrices to_share[2][3 * PRODUCT_TERMS]; /* within one crossing, and within more */
    int share_count[2];
} product_queue;

typedef struct {
    matrix_field *field;
    bool adjoint;
    int steps, legs[3]; /* to a site that has a ghost */
} field_factor;

void queue_open(product_queue *queue, ql_lattice *lattice);

/* Runs what is left, waits, and frees the scratch fields. */
ql_status queue_close(product_queue *queue);

/* Views of links, to read or to write afresh. */
void queue_read_links(const ql_links *links, matrix_field out[4]);
void queue_write_links(product_queue *queue, ql_links *links, matrix_field out[4]);

/* Before any is taken: lets links that are written later serve as the first scratch fields. */
void queue_borrow(product_queue *queue, const ql_links *links);

/* Scratch fields start as zero. */
void queue_take(product_queue *queue, int count, matrix_field *out);
void queue_give_back(product_queue *queue, int count, matrix_field *fields);

/* `out` is none of the factors. */
void queue_add_product(product_queue *queue, matrix_field *out, double weight, int count,
                       const field_factor *factors);
void queue_add(product_queue *queue, matrix_field *out, double weight, matrix_field *in);

/* Brings the fields' memory up to date for another kernel, which may also change it. */
void queue_settle(product_queue *queue, int count, matrix_field *fields, ql_matrices *out);

/* The same for a kernel that only writes. */
void queue_overwrite(product_queue *queue, int count, matrix_field *fields, ql_matrices *out);

/* Runs such a kernel of this plugin. */
void queue_run(product_queue *queue, const char *kernel, const void *arguments, double *totals);

#endif

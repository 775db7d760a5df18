/* Fat and long links, and their derivatives. A gradient G in links A means that some real number
 * changes by the sum of Re tr(G^+ dA). */
#ifndef QL_STAGGERED_SMEAR_H
#define QL_STAGGERED_SMEAR_H

#include "plugins/staggered/products.h"

ql_status check_path_weights(ql_path_weights weights);

void add_fat_links(product_queue *queue, matrix_field fat[4], matrix_field links[4],
                   ql_path_weights weights);
void add_long_links(product_queue *queue, matrix_field lines[4], matrix_field links[4],
                    double weight);

/* Each adds to `out` the gradient in the links, given that in what is made of them. */
void add_fat_gradient(product_queue *queue, matrix_field out[4], matrix_field links[4],
                      ql_path_weights weights, matrix_field fat_gradient[4]);
void add_long_gradient(product_queue *queue, matrix_field out[4], matrix_field links[4],
                       matrix_field long_gradient[4]);

#endif

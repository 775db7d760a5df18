#include "plugins/staggered/products.h"

void queue_open(product_queue *queue, ql_lattice *lattice)
{
    *queue = (product_queue){
        .pool.lattice = lattice, .split = ql_split_directions(lattice), .launch = 1};
    queue->arguments.prefetches = ql_parity_bytes(lattice, sizeof(ql_number[3][3])) > 2 << 20;
    queue->status = ql_lattice_steps(lattice, 1, &queue->arguments.steps);
}

void queue_run(product_queue *queue, const char *kernel, const void *arguments, double *totals)
{
    if (queue->status == QL_OK)
        ql_run_on_links(queue->pool.lattice, QL_OWN_KERNELS, kernel, arguments, totals);
}

static void flush(product_queue *queue)
{
    if (!queue->arguments.count)
        return;
    for (int far = 0; far < 2; far++)
        for (int *left = &queue->share_count[far]; *left > 0;) {
            const int count = *left < 4 ? *left : 4;
            *left -= count;
            if (queue->status == QL_OK)
                queue->status = ql_share_within(queue->pool.lattice, &queue->to_share[far][*left],
                                                count, far + 1);
        }
    queue_run(queue, "sum_products", &queue->arguments, NULL);
    queue->arguments.count = 0;
    queue->launch++;
}

ql_status queue_close(product_queue *queue)
{
    flush(queue);
    if (queue->status == QL_OK)
        queue->status = ql_wait(queue->pool.lattice);
    ql_matrix_pool_free(&queue->pool);
    return queue->status;
}

void queue_read_links(const ql_links *links, matrix_field out[4])
{
    ql_matrices along[4];
    ql_links_read(links, along);
    for (int mu = 0; mu < 4; mu++)
        out[mu] = (matrix_field){.matrices = along[mu]};
}

void queue_write_links(product_queue *queue, ql_links *links, matrix_field out[4])
{
    ql_matrices along[4] = {0};
    if (queue->status == QL_OK)
        queue->status = ql_links_write(links, along);
    for (int mu = 0; mu < 4; mu++)
        out[mu] = (matrix_field){.matrices = along[mu], .is_zero = true};
}

void queue_borrow(product_queue *queue, const ql_links *links)
{
    if (queue->status == QL_OK)
        queue->status = ql_links_share(links, &queue->pool.links[0]);
    ql_links_read(links, queue->pool.fields);
}

void queue_take(product_queue *queue, int count, matrix_field *out)
{
    for (int i = 0; i < count; i++) {
        out[i] = (matrix_field){.is_zero = true};
        if (queue->status == QL_OK)
            queue->status = ql_matrix_pool_take(&queue->pool, &out[i].matrices);
    }
}

void queue_give_back(product_queue *queue, int count, matrix_field *fields)
{
    flush(queue);
    for (int i = 0; i < count; i++)
        ql_matrix_pool_give_back(&queue->pool, fields[i].matrices);
}

/* Sites run in any order, so no launch may write what it also reads from another site. */
static bool must_wait(const product_queue *queue, const matrix_field *out, int count,
                      const field_factor *factors)
{
    bool waits = queue->arguments.count == PRODUCT_TERMS || out->read_aside_in == queue->launch;
    for (int i = 0; i < count; i++)
        waits |= factors[i].steps > 0 && factors[i].field->written_in == queue->launch;
    return waits;
}

static product_factor prepare_factor(product_queue *queue, const field_factor *factor)
{
    matrix_field *field = factor->field;
    product_factor prepared = {field->matrices, factor->adjoint, factor->steps, {0}};
    int crossings = 0;
    for (int i = 0; i < factor->steps; i++) {
        prepared.legs[i] = factor->legs[i];
        field->read_aside_in = queue->launch;
        crossings += crossings < 2 && queue->split >> factor->legs[i] % QL_BACKWARD & 1;
    }
    if (crossings > field->shared_within) {
        queue->to_share[crossings - 1][queue->share_count[crossings - 1]++] = field->matrices;
        field->shared_within = crossings;
    }
    return prepared;
}

static void append(product_queue *queue, matrix_field *out, double weight, int count,
                   const field_factor *factors)
{
    if (must_wait(queue, out, count, factors))
        flush(queue);
    product_term *term = &queue->arguments.terms[queue->arguments.count++];
    const bool continues =
        term > queue->arguments.terms && term[-1].out.on[0] == out->matrices.on[0];
    if (continues)
        term[-1].stores = false;
    *term = (product_term){.out = out->matrices,
                           .weight = weight,
                           .loads = !continues && !out->is_zero,
                           .clears = out->is_zero,
                           .stores = true,
                           .count = count};
    for (int i = 0; i < count; i++)
        term->factors[i] = prepare_factor(queue, &factors[i]);
    out->is_zero = false;
    out->shared_within = 0;
    out->written_in = queue->launch;
}

void queue_add_product(product_queue *queue, matrix_field *out, double weight, int count,
                       const field_factor *factors)
{
    bool is_zero = weight == 0;
    for (int i = 0; i < count; i++)
        is_zero |= factors[i].field->is_zero;
    if (!is_zero)
        append(queue, out, weight, count, factors);
}

void queue_add(product_queue *queue, matrix_field *out, double weight, matrix_field *in)
{
    queue_add_product(queue, out, weight, 1, &(field_factor){.field = in});
}

void queue_overwrite(product_queue *queue, int count, matrix_field *fields, ql_matrices *out)
{
    flush(queue);
    for (int i = 0; i < count; i++) {
        fields[i].is_zero = false;
        fields[i].shared_within = 0;
        out[i] = fields[i].matrices;
    }
}

void queue_settle(product_queue *queue, int count, matrix_field *fields, ql_matrices *out)
{
    for (int i = 0; i < count; i++)
        if (fields[i].is_zero)
            append(queue, &fields[i], 0, 0, NULL);
    queue_overwrite(queue, count, fields, out);
}

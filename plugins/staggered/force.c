/* A force is a gradient in the links that the hop crosses, carried back through each step that made
 * them. The momenta change only at the end, so a failure leaves them alone. */
#include "plugins/staggered/force.h"

#include "plugins/staggered/smear.h"

enum { COLUMN_FIELDS = QL_MAX_BATCH / 3 };

/* gradient_mu(x) += s(x) sum_k weight_k X_k(x) X_k(x + distance mu)^+ */
typedef struct {
    matrix_field *gradient;
    int distance;
    const double *weights;
    int stride; /* from one vector's weight to the next */
} coupling;

/* Three vectors make a matrix, so that their outer products are one matrix product. Without a
 * coupling they go in as they are. False if every weight is zero. */
static bool make_columns(product_queue *queue, matrix_field out[COLUMN_FIELDS],
                         column_arguments batch, int first, const coupling *weighted)
{
    bool any = false;
    for (int k = 0; k < batch.count; k++) {
        const double weight = weighted ? weighted->weights[(first + k) * weighted->stride] : 1;
        batch.weights[QL_EVEN][k] = weight;
        batch.weights[QL_ODD][k] = weighted ? -weight : 1;
        any |= weight != 0;
    }
    if (any) {
        queue_overwrite(queue, COLUMN_FIELDS, out, batch.out);
        queue_run(queue, "vectors_to_columns", &batch, NULL);
    }
    return any;
}

static void add_outer_products(product_queue *queue, ql_force_vectors vectors, int coupling_count,
                               const coupling *couplings)
{
    matrix_field plain[COLUMN_FIELDS], weighted[COLUMN_FIELDS];
    queue_take(queue, COLUMN_FIELDS, plain);
    queue_take(queue, COLUMN_FIELDS, weighted);
    const int total = ql_field_get_shape(vectors.even).count;
    for (int first = 0; first < total; first += QL_MAX_BATCH) {
        column_arguments batch = {.count =
                                      total - first < QL_MAX_BATCH ? total - first : QL_MAX_BATCH};
        for (int k = 0; k < batch.count; k++) {
            batch.vectors[QL_EVEN].of[k] = ql_field_vector(vectors.even, first + k, QL_EVEN);
            batch.vectors[QL_ODD].of[k] = ql_field_vector(vectors.odd, first + k, QL_ODD);
        }
        make_columns(queue, plain, batch, first, NULL);
        for (const coupling *c = couplings; c < couplings + coupling_count; c++) {
            if (!make_columns(queue, weighted, batch, first, c))
                continue;
            for (int mu = 0; mu < 4; mu++)
                for (int i = 0; 3 * i < batch.count; i++)
                    queue_add_product(
                        queue, &c->gradient[mu], 1, 2,
                        (field_factor[]){{.field = &weighted[i]},
                                         {&plain[i], true, c->distance, {mu, mu, mu}}});
        }
    }
    queue_give_back(queue, COLUMN_FIELDS, plain);
    queue_give_back(queue, COLUMN_FIELDS, weighted);
}

static ql_status kick_and_close(product_queue *queue, ql_links *momenta, const ql_links *links,
                                matrix_field gradient[4], double dt)
{
    ql_kick_arguments kick = {.dt = dt};
    queue_settle(queue, 4, gradient, kick.gradient);
    if (queue->status == QL_OK)
        queue->status = ql_run_kick(QL_OWN_KERNELS, "staggered_kick", momenta, links, kick);
    return queue_close(queue);
}

ql_status staggered_one_link_force(ql_links *momenta, const ql_links *links,
                                   ql_force_vectors vectors, const double *weights, double dt)
{
    QL_TRY(ql_check_step("the staggered force", momenta, links, dt));
    product_queue queue;
    matrix_field gradient[4];
    queue_open(&queue, ql_links_lattice(links));
    queue_take(&queue, 4, gradient);
    add_outer_products(&queue, vectors, 1, &(coupling){gradient, 1, weights, 1});
    return kick_and_close(&queue, momenta, links, gradient, dt);
}

static void undo_second_level(product_queue *queue, matrix_field gradient[4],
                              const ql_hisq_links *links, ql_force_vectors vectors,
                              const ql_hisq_weights *weights)
{
    matrix_field w[4], fat[4], lines[4];
    queue_read_links(links->projected, w);
    queue_take(queue, 4, fat);
    queue_take(queue, 4, lines);
    const coupling couplings[] = {{fat, 1, &weights->fat, 3},
                                  {gradient, 1, &weights->one_link, 3},
                                  {lines, 3, &weights->three_links, 3}};
    add_outer_products(queue, vectors, 3, couplings);
    add_long_gradient(queue, gradient, w, lines);
    queue_give_back(queue, 4, lines);
    add_fat_gradient(queue, gradient, w, links->second, fat);
    queue_give_back(queue, 4, fat);
}

static ql_status undo_projection(product_queue *queue, matrix_field gradient[4],
                                 const ql_hisq_links *links)
{
    projection_arguments arguments = {.filter = links->filter};
    double failures[QL_MAX_SUMS] = {0};
    ql_links_read(links->smeared, arguments.links);
    queue_settle(queue, 4, gradient, arguments.gradient);
    queue_run(queue, "unproject_gradient", &arguments, failures);
    QL_TRY(queue->status);
    QL_TRY(ql_wait(queue->pool.lattice));
    QL_REQUIRE(failures[0] == 0, "%.0f smeared links are singular: the HISQ force needs a filter",
               failures[0]);
    return QL_OK;
}

ql_status staggered_hisq_force(ql_links *momenta, ql_hisq_links links, ql_force_vectors vectors,
                               const ql_hisq_weights *weights, double dt)
{
    const ql_links *given[] = {links.thin, links.smeared, links.projected};
    for (int i = 0; i < 3; i++)
        QL_TRY(ql_check_step("the HISQ force", momenta, given[i], dt));
    QL_TRY(check_path_weights(links.first));
    QL_TRY(check_path_weights(links.second));
    QL_REQUIRE(isfinite(links.filter) && links.filter >= 0,
               "the force filter is %g: it must be finite and not negative", links.filter);
    product_queue queue;
    matrix_field smeared_gradient[4], thin_gradient[4], thin[4];
    queue_open(&queue, ql_links_lattice(momenta));
    queue_take(&queue, 4, smeared_gradient);
    undo_second_level(&queue, smeared_gradient, &links, vectors, weights);
    queue.status = undo_projection(&queue, smeared_gradient, &links);
    queue_read_links(links.thin, thin);
    queue_take(&queue, 4, thin_gradient);
    add_fat_gradient(&queue, thin_gradient, thin, links.first, smeared_gradient);
    return kick_and_close(&queue, momenta, links.thin, thin_gradient, dt);
}

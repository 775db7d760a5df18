/* With S_nu(B) the two staples of direction nu round a middle B, the fat link of A is
 *     c1 A + sum_nu S_nu(c3 A + sum_rho S_rho(c5 A + c7 S_sigma(A)) + Lepage term)
 * where mu, nu, rho and sigma all differ. Smearing works from the inside out, and its derivative
 * from the outside in. */
#include "plugins/staggered/smear.h"

enum { FORWARD, BACKWARD, WAYS };

/* For the fat links of one direction. */
typedef struct {
    product_queue *queue;
    matrix_field *links;
    ql_path_weights weights;
    int mu;
    matrix_field inner[3]; /* by the place of sigma among the other directions */
    /* The Lepage term steps twice the same way, so with it each way has a middle of its own. */
    matrix_field middles[WAYS];
    int middle_count;
} smearing;

ql_status check_path_weights(ql_path_weights w)
{
    QL_REQUIRE(
        isfinite(w.one_link + w.naik + w.three_staple + w.five_staple + w.seven_staple + w.lepage),
        "a smearing weight is not finite");
    return QL_OK;
}

static int other_direction(int mu, int place)
{
    return place + (place >= mu);
}

/* Out along `across` by the first field, along `along` by the second and back by the third. */
static void add_detour(product_queue *queue, matrix_field *out, double weight,
                       matrix_field *const fields[3], int along, int across, int way)
{
    const int back = QL_BACKWARD + across;
    const field_factor factors[WAYS][3] = {{{fields[0], false, 0, {0}},
                                            {fields[1], false, 1, {across}},
                                            {fields[2], true, 1, {along}}},
                                           {{fields[0], true, 1, {back}},
                                            {fields[1], false, 1, {back}},
                                            {fields[2], false, 2, {back, along}}}};
    queue_add_product(queue, out, weight, 3, factors[way]);
}

static void add_staple(const smearing *s, matrix_field *out, double weight, matrix_field *middle,
                       int nu, int way)
{
    add_detour(s->queue, out, weight, (matrix_field *[]){&s->links[nu], middle, &s->links[nu]},
               s->mu, nu, way);
}

/* S_nu is its own adjoint, so this also gives the gradient in a middle. */
static void add_staples(const smearing *s, matrix_field *out, double weight, matrix_field *middle,
                        int nu)
{
    for (int way = 0; way < WAYS; way++)
        add_staple(s, out, weight, middle, nu, way);
}

/* Adds the gradient in the two sides of one staple, given the gradient in the staple. */
static void add_side_gradient(const smearing *s, matrix_field out[4], double weight,
                              matrix_field *gradient, matrix_field *middle, int nu, int way)
{
    matrix_field *const fields[] = {way == FORWARD ? gradient : middle, &s->links[nu],
                                    way == FORWARD ? middle : gradient};
    for (int side = 0; side < WAYS; side++)
        add_detour(s->queue, &out[nu], weight, fields, nu, s->mu, side);
}

static void begin(smearing *s, product_queue *queue, matrix_field links[4], ql_path_weights weights)
{
    *s = (smearing){.queue = queue,
                    .links = links,
                    .weights = weights,
                    .middle_count = weights.lepage != 0 ? WAYS : 1};
    queue_take(queue, 3, s->inner);
    queue_take(queue, s->middle_count, s->middles);
}

static void end(smearing *s)
{
    queue_give_back(s->queue, 3, s->inner);
    queue_give_back(s->queue, s->middle_count, s->middles);
}

static void make_inner(smearing *s)
{
    matrix_field *thin = &s->links[s->mu];
    for (int place = 0; place < 3; place++) {
        s->inner[place].is_zero = true;
        queue_add(s->queue, &s->inner[place], s->weights.five_staple, thin);
        add_staples(s, &s->inner[place], s->weights.seven_staple, thin,
                    other_direction(s->mu, place));
    }
}

static void make_middles(smearing *s, int outer)
{
    matrix_field *thin = &s->links[s->mu];
    s->middles[FORWARD].is_zero = s->middles[BACKWARD].is_zero = true;
    queue_add(s->queue, &s->middles[FORWARD], s->weights.three_staple, thin);
    for (int place = 0; place < 3; place++)
        if (place != outer)
            add_staples(s, &s->middles[FORWARD], 1, &s->inner[3 - outer - place],
                        other_direction(s->mu, place));
    if (s->middle_count == 1)
        return;
    queue_add(s->queue, &s->middles[BACKWARD], 1, &s->middles[FORWARD]);
    for (int way = BACKWARD; way >= FORWARD; way--)
        add_staple(s, &s->middles[way], s->weights.lepage, thin, other_direction(s->mu, outer),
                   way);
}

void add_fat_links(product_queue *queue, matrix_field fat[4], matrix_field links[4],
                   ql_path_weights weights)
{
    smearing s;
    begin(&s, queue, links, weights);
    for (s.mu = 0; s.mu < 4; s.mu++) {
        make_inner(&s);
        for (int outer = 0; outer < 3; outer++) {
            make_middles(&s, outer);
            for (int way = 0; way < WAYS; way++)
                add_staple(&s, &fat[s.mu], 1, &s.middles[way % s.middle_count],
                           other_direction(s.mu, outer), way);
        }
        queue_add(queue, &fat[s.mu], weights.one_link, &links[s.mu]);
    }
    end(&s);
}

/* The gradients in the parts of one direction's fat links. */
typedef struct {
    matrix_field inner[3], middles[WAYS];
    matrix_field common; /* in what the two middles have in common */
} part_gradients;

static void undo_outer_staples(smearing *s, matrix_field out[4], part_gradients *parts,
                               matrix_field *gradient, int outer)
{
    const int nu = other_direction(s->mu, outer);
    matrix_field *thin = &s->links[s->mu];
    make_middles(s, outer);
    parts->middles[FORWARD].is_zero = parts->middles[BACKWARD].is_zero = parts->common.is_zero =
        true;
    for (int way = 0; way < WAYS; way++)
        add_staple(s, s->middle_count == 1 ? &parts->common : &parts->middles[way], 1, gradient, nu,
                   1 - way);
    for (int way = 0; way < WAYS; way++)
        queue_add(s->queue, &parts->common, 1, &parts->middles[way]);
    for (int way = 0; way < WAYS; way++) {
        add_side_gradient(s, out, 1, gradient, &s->middles[way % s->middle_count], nu, way);
        add_side_gradient(s, out, s->weights.lepage, &parts->middles[way], thin, nu, way);
    }
    for (int way = 0; way < WAYS; way++)
        add_staple(s, &out[s->mu], s->weights.lepage, &parts->middles[way], nu, 1 - way);
    queue_add(s->queue, &out[s->mu], s->weights.three_staple, &parts->common);
}

/* Undoes `weight` S_nu(middle), whose gradient is given. */
static void undo_staples(const smearing *s, matrix_field out[4], matrix_field *middle_gradient,
                         double weight, matrix_field *gradient, matrix_field *middle, int nu)
{
    for (int way = 0; way < WAYS; way++)
        add_side_gradient(s, out, weight, gradient, middle, nu, way);
    add_staples(s, middle_gradient, weight, gradient, nu);
}

void add_fat_gradient(product_queue *queue, matrix_field out[4], matrix_field links[4],
                      ql_path_weights weights, matrix_field fat_gradient[4])
{
    smearing s;
    part_gradients parts;
    begin(&s, queue, links, weights);
    queue_take(queue, 3, parts.inner);
    queue_take(queue, WAYS, parts.middles);
    queue_take(queue, 1, &parts.common);
    for (s.mu = 0; s.mu < 4; s.mu++) {
        make_inner(&s);
        for (int outer = 0; outer < 3; outer++) {
            undo_outer_staples(&s, out, &parts, &fat_gradient[s.mu], outer);
            for (int place = 0; place < 3; place++)
                if (place != outer)
                    undo_staples(&s, out, &parts.inner[3 - outer - place], 1, &parts.common,
                                 &s.inner[3 - outer - place], other_direction(s.mu, place));
        }
        for (int place = 0; place < 3; place++) {
            undo_staples(&s, out, &out[s.mu], weights.seven_staple, &parts.inner[place],
                         &links[s.mu], other_direction(s.mu, place));
            queue_add(queue, &out[s.mu], weights.five_staple, &parts.inner[place]);
            parts.inner[place].is_zero = true;
        }
        queue_add(queue, &out[s.mu], weights.one_link, &fat_gradient[s.mu]);
    }
    queue_give_back(queue, 3, parts.inner);
    queue_give_back(queue, WAYS, parts.middles);
    queue_give_back(queue, 1, &parts.common);
    end(&s);
}

void add_long_links(product_queue *queue, matrix_field lines[4], matrix_field links[4],
                    double weight)
{
    for (int mu = 0; mu < 4; mu++) {
        matrix_field *a = &links[mu];
        queue_add_product(
            queue, &lines[mu], weight, 3,
            (field_factor[]){{a, false, 0, {0}}, {a, false, 1, {mu}}, {a, false, 2, {mu, mu}}});
    }
}

/* A link is the first, second or third of a line. No ghost lies two steps back, so the gradient is
 * first carried one step forward, as K(x) = A(x - mu)^+ G(x - mu). */
void add_long_gradient(product_queue *queue, matrix_field out[4], matrix_field links[4],
                       matrix_field long_gradient[4])
{
    matrix_field carried[4];
    queue_take(queue, 4, carried);
    for (int mu = 0; mu < 4; mu++)
        queue_add_product(queue, &carried[mu], 1, 2,
                          (field_factor[]){{&links[mu], true, 1, {QL_BACKWARD + mu}},
                                           {&long_gradient[mu], false, 1, {QL_BACKWARD + mu}}});
    for (int mu = 0; mu < 4; mu++) {
        const field_factor before = {&links[mu], true, 1, {QL_BACKWARD + mu}};
        const field_factor next = {&links[mu], true, 1, {mu}},
                           last = {&links[mu], true, 2, {mu, mu}};
        queue_add_product(queue, &out[mu], 1, 2,
                          (field_factor[]){before, {&carried[mu], false, 1, {QL_BACKWARD + mu}}});
        queue_add_product(queue, &out[mu], 1, 2, (field_factor[]){{.field = &carried[mu]}, next});
        queue_add_product(queue, &out[mu], 1, 3,
                          (field_factor[]){{.field = &long_gradient[mu]}, last, next});
    }
    queue_give_back(queue, 4, carried);
}

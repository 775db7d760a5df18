#include "cli/bench/costs.h"

#include <string.h>

#define CLOVER_TYPE .wilson_type = true, .clover = true, .products = CLOVER_PRODUCTS

const bench_action bench_actions[] = {
    {"wilson", "wilson", .wilson_type = true},
    {"clover", "clover", CLOVER_TYPE},
    {"hisq", "hisq", .long_links = true, .products = HISQ_PRODUCTS},
    {"staggered", "staggered", .products = 0},
    {"twisted-mass", "wilson", .wilson_type = true, .is_variant = true, .twisted_mass = 0.05},
    {"twisted-clover", "clover", CLOVER_TYPE, .is_variant = true, .twisted_mass = 0.05},
    {"exp-clover", "exp-clover", CLOVER_TYPE, .is_variant = true},
    {"asqtad", "asqtad", .long_links = true, .is_variant = true, .products = ASQTAD_PRODUCTS},
    {0}};

const bench_action *bench_action_named(const char *name)
{
    const bench_action *action = bench_actions;
    while (action->name && strcmp(action->name, name) != 0)
        action++;
    return action->name ? action : NULL;
}

bench_cost vector_cost(bench_stencil stencil, double passes)
{
    const double reals = passes * (stencil.action->wilson_type ? 8 : 2) * stencil.dimension;
    return (bench_cost){2 * reals, reals * storage_bytes(stencil.vectors)};
}

/* A batch shares what belongs to the operator. */
static double shared_bytes(bench_stencil stencil, double reals)
{
    return reals * storage_bytes(stencil.links) / stencil.batch;
}

/* An SU(3) matrix needs only two of its rows, but a smeared link all three. */
bench_cost hop_cost(bench_stencil stencil)
{
    const double d = stencil.dimension, vectors = vector_cost(stencil, 2).bytes;
    if (stencil.action->long_links)
        return (bench_cost){1146, vectors + shared_bytes(stencil, 16 * 18)};
    const double link = stencil.real ? d * d : d == 3 ? 12 : 2 * d * d;
    const double flops =
        stencil.action->wilson_type ? (stencil.real ? 64 : 128) * d * d + 56 * d : 570;
    return (bench_cost){flops, vectors + shared_bytes(stencil, 8 * link)};
}

/* Two Hermitian blocks of 2d rows. */
static bench_cost hop_and_blocks(bench_stencil stencil)
{
    const double d = stencil.dimension;
    return add_cost(hop_cost(stencil), stencil.action->clover,
                    (bench_cost){64 * d * d - 24 * d, shared_bytes(stencil, 8 * d * d)});
}

bench_cost operator_cost(bench_stencil stencil)
{
    return add_cost(hop_and_blocks(stencil), 1, vector_cost(stencil, 1));
}

bench_cost schur_cost(bench_stencil stencil)
{
    return add_cost(hop_and_blocks(stencil), 1, operator_cost(stencil));
}

bench_cost matrix_cost(int dimension, double products, double matrices)
{
    const double d = dimension;
    return (bench_cost){products * (8 * d - 2) * d * d, matrices * 16 * d * d};
}

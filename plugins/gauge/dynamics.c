#include "plugins/gauge/dynamics.h"

#include "plugins/gauge/arguments.h"
#include "plugins/gauge/paths.h"

#include <stdlib.h>

static ql_status move(const char *kernel, ql_links *out, const ql_links *in,
                      motion_arguments *arguments)
{
    QL_TRY(ql_links_write(out, arguments->out));
    ql_links_read(in, arguments->in);
    ql_run_on_links(ql_links_lattice(out), QL_OWN_KERNELS, kernel, arguments, NULL);
    return ql_wait(ql_links_lattice(out));
}

ql_status gauge_rescale(ql_links *out, const ql_links *in, double factor, const double turns[4])
{
    QL_REQUIRE_SU3("rescaling", out, in);
    motion_arguments arguments = {0};
    for (int mu = 0; mu < 4; mu++) {
        QL_REQUIRE(isfinite(factor) && isfinite(turns[mu]), "a factor or a phase is not finite");
        const ql_number phase = ql_half_turns(turns[mu]);
        arguments.factors[mu] = (ql_number){factor * phase.re, factor * phase.im};
    }
    return move("rescale_links", out, in, &arguments);
}

ql_status gauge_update(ql_links *links, const ql_links *momenta, double dt,
                       ql_exponential exponential)
{
    QL_TRY(ql_check_step("the link update", momenta, links, dt));
    QL_REQUIRE(exponential <= QL_EXPONENTIAL_ORDER_8, "unknown exponential %d", (int)exponential);
    motion_arguments arguments = {.dt = dt, .exact = exponential == QL_EXPONENTIAL_EXACT};
    ql_links_read(momenta, arguments.momenta);
    return move("move_links", links, links, &arguments);
}

/* `length` steps of the loop from step `first` on, or back from it if `way` is -1. */
static gauge_path part_of(const ql_loop *loop, int first, int way, int length)
{
    gauge_path path = {.weight = loop->weight, .length = length};
    for (int k = 0; k < length; k++) {
        const int step = way * loop->steps[(first + way * k + loop->length) % loop->length];
        path.legs[k] = step > 0 ? step - 1 : QL_BACKWARD - step - 1;
    }
    return path;
}

ql_status gauge_loop_traces(const ql_links *links, int count, const ql_loop *loops, double *traces)
{
    QL_REQUIRE_SU3("a loop's trace", links);
    path_walker walker;
    ql_status status = path_walker_open(links, &walker);
    for (int i = 0; i < count && status == QL_OK; i++) {
        const gauge_path path = part_of(&loops[i], 0, 1, loops[i].length);
        status = trace_path(&walker, &path, &traces[2 * i]);
    }
    ql_matrix_pool_free(&walker.pool);
    return status == QL_OK ? ql_wait(ql_links_lattice(links)) : status;
}

/* Each use of a link along mu makes a staple: the other way round the loop, from x to x + mu.
 * Counts them, and lists them unless `staples` is NULL. */
static size_t find_staples(int count, const ql_loop *loops, int mu, gauge_path *staples)
{
    size_t found = 0;
    for (const ql_loop *loop = loops; loop < loops + count; loop++)
        for (int k = 0; k < loop->length && loop->weight != 0; k++) {
            const int way = loop->steps[k] > 0 ? -1 : 1;
            if (abs(loop->steps[k]) != mu + 1)
                continue;
            if (staples)
                staples[found] = part_of(loop, k + way, way, loop->length - 1);
            found++;
        }
    return found;
}

static ql_status sum_staples(path_walker *walker, int count, const ql_loop *loops, int mu,
                             ql_matrices *out)
{
    const size_t staple_count = find_staples(count, loops, mu, NULL);
    gauge_path *staples = calloc(staple_count + 1, sizeof *staples);
    if (!staples)
        return QL_FAIL(QL_ERROR_MEMORY, "out of host memory for %zu staples", staple_count);
    find_staples(count, loops, mu, staples);
    /* The vote lets another rank's failure to allocate be heard before any exchange. */
    ql_status status = ql_wait(walker->pool.lattice);
    if (status == QL_OK)
        status = sum_paths(walker, staples, staple_count, out);
    free(staples);
    return status;
}

ql_status gauge_force(ql_links *momenta, const ql_links *links, int count, const ql_loop *loops,
                      double dt)
{
    QL_TRY(ql_check_step("the gauge force", momenta, links, dt));
    path_walker walker;
    ql_kick_arguments kick = {.dt = -dt};
    ql_status status = path_walker_open(links, &walker);
    for (int mu = 0; mu < 4 && status == QL_OK; mu++)
        status = sum_staples(&walker, count, loops, mu, &kick.gradient[mu]);
    if (status == QL_OK)
        status = ql_run_kick(QL_OWN_KERNELS, "gauge_kick", momenta, links, kick);
    ql_matrix_pool_free(&walker.pool);
    return status;
}

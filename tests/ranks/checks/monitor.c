/* One rank dawdles, and the other's profile has to say where it waited. */
#include "tests/ranks/checks/world.h"

#include <quarkline/monitor.h>
#include <unistd.h>

static const double DELAY = 0.1;

static void dawdle(void *context, int iterations, double residual)
{
    (void)residual;
    if (((const world *)context)->rank == 1 && iterations == 2)
        usleep((useconds_t)(2e6 * DELAY));
}

static void count_line(void *lines, ql_log_level level, const char *line)
{
    (void)level;
    (void)line;
    ++*(int *)lines;
}

RANK_CHECK(monitor)
{
    int lines = 0;
    ql_log_set_callback(count_line, &lines);
    ql_log_set_level(QL_LOG_INFO);
    ql_profile_enable(w->rank == 1);
    ql_lattice *lattice = NULL;
    ql_links *links = NULL;
    ql_operator *op = NULL;
    ql_solver *solver = NULL;
    ql_field *x = NULL, *b = NULL;
    OK(ql_lattice_create_on(w->partition, w->shape.extent, QL_DEVICE_AUTO, &lattice));
    OK(ql_links_create(lattice, 3, &links));
    OK(ql_operator_create(lattice, "staggered",
                          (ql_setting[]){{"links", .links = links}, {"mass", .value = {1}}, {0}},
                          &op));
    OK(ql_solver_create(op, &(ql_solver_options){.progress = dawdle, .progress_context = (void *)w},
                        &solver));
    OK(ql_field_create(lattice, ql_operator_field_shape(op), &b));
    OK(ql_field_create(lattice, ql_operator_field_shape(op), &x));
    OK(ql_field_import(b, 0, random_numbers(3UL * volume_of(w->shape)), (ql_host_layout){0}));

    ql_profile before, between, after;
    OK(ql_lattice_profile(lattice, &before));
    dawdle((void *)w, 2, 0);
    OK(ql_operator_apply(op, false, x, b));
    OK(ql_lattice_profile(lattice, &between));
    OK(ql_solve(solver, x, b, (ql_residual){1e-10, 0}, &(ql_solve_result){0}));
    OK(ql_lattice_profile(lattice, &after));
    /* A call starts with a vote; within a solve, the next thing is a hop. Means are over two. */
    CHECK(between.mean_seconds[QL_PHASE_REDUCTIONS] - before.mean_seconds[QL_PHASE_REDUCTIONS] >
          DELAY / 2);
    CHECK(after.mean_seconds[QL_PHASE_HALO_WAIT] - between.mean_seconds[QL_PHASE_HALO_WAIT] >
          DELAY / 2);
    CHECK(after.most_seconds[QL_PHASE_OUTSIDE] >= 2 * DELAY);
    CHECK(after.ranks == 2 && same_everywhere(after.most_seconds, sizeof after.most_seconds));
    CHECK((lines > 0) == (w->rank == 0));
    ql_field_destroy(x);
    ql_field_destroy(b);
    ql_solver_destroy(solver);
    ql_operator_destroy(op);
    ql_links_destroy(links);
    ql_lattice_destroy(lattice);
    ql_log_set_level(QL_LOG_OFF);
}

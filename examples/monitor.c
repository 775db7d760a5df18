/* Solves for a Wilson quark and shows how it went: the log, the residual history and the profile.
 * With the argument "mpi", it runs on all the ranks that mpirun starts. */
#include <quarkline/contract.h>
#include <quarkline/gauge.h>
#include <quarkline/monitor.h>
#include <quarkline/ranks.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void check(ql_status status)
{
    if (status != QL_OK) {
        fprintf(stderr, "monitor: %s\n", ql_last_error());
        exit(EXIT_FAILURE);
    }
}

static void write_line(void *stream, ql_log_level level, const char *line)
{
    fprintf(stream, "%s %s\n", level == QL_LOG_WARNING ? "[warning]" : "[solver]", line);
}

static void show_history(const ql_solver *solver)
{
    const ql_history_step *steps = NULL;
    size_t count = 0;
    check(ql_solver_history(solver, &steps, &count));
    for (size_t i = 0; i < count; i += 5)
        printf("iteration %3d: %.2e\n", steps[i].iterations, steps[i].residual);
}

int main(int argc, char **argv)
{
    ql_log_set_callback(write_line, stdout);
    ql_log_set_level(QL_LOG_INFO);
    ql_profile_enable(true);

    ql_partition partition = {0};
    if (argc > 1 && !strcmp(argv[1], "mpi"))
        check(ql_ranks_create(NULL, &partition.ranks));
    ql_lattice *lattice = NULL;
    ql_links *links = NULL;
    check(ql_lattice_create_on(partition, (int[]){4, 4, 4, 8}, QL_DEVICE_AUTO, &lattice));
    check(ql_links_create(lattice, 3, &links));
    check(ql_gauge_heat_bath(links, (ql_heat_bath){.beta = 6.0, .seed = 1}));

    ql_operator *op = NULL;
    ql_solver *solver = NULL;
    const ql_setting settings[] = {{"links", .links = links}, {"mass", .value = {0.1}}, {0}};
    check(ql_operator_create(lattice, "wilson", settings, &op));
    check(ql_solver_create(op, &(ql_solver_options){.keep_history = true}, &solver));

    ql_field *x = NULL, *b = NULL;
    ql_solve_result result;
    check(ql_field_create(lattice, ql_operator_field_shape(op), &x));
    check(ql_field_create(lattice, ql_operator_field_shape(op), &b));
    check(ql_source_fill(b, (ql_source){0}));
    check(ql_solve(solver, x, b, (ql_residual){.l2 = 1e-10}, &result));

    /* Every rank takes part in reading the profile, and one prints. */
    ql_profile profile;
    char table[QL_PROFILE_TEXT];
    check(ql_lattice_profile(lattice, &profile));
    ql_profile_describe(&profile, table);
    if (ql_ranks_own(partition.ranks) == 0) {
        show_history(solver);
        fputs(table, stdout);
    }

    ql_field_destroy(x);
    ql_field_destroy(b);
    ql_solver_destroy(solver);
    ql_operator_destroy(op);
    ql_links_destroy(links);
    ql_lattice_destroy(lattice);
    ql_ranks_destroy(partition.ranks);
    return result.converged ? EXIT_SUCCESS : EXIT_FAILURE;
}

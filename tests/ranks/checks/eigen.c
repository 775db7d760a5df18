/* Low modes on many ranks, against the naive operator on the whole lattice. */
#include "tests/ranks/checks/world.h"

#include "core/lattice.h"
#include "tests/interfaces/eigen_replay.h"

#include <mpi.h>
#include <quarkline/eigen.h>
#include <string.h>

static void sum_over_ranks(double *values, int count)
{
    MPI_Allreduce(MPI_IN_PLACE, values, count, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

static void check_milc_calls(const world *w)
{
    ql_block block;
    int rest = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rest);
    for (int mu = 0; mu < 4; rest /= w->partition.grid[mu++]) {
        block.extents[mu] = w->shape.extent[mu] / w->partition.grid[mu];
        block.origin[mu] = rest % w->partition.grid[mu] * block.extents[mu];
    }
    MPI_Comm communicator = MPI_COMM_WORLD;
    qudaSetMPICommHandle(&communicator);
    qudaInit((QudaInitArgs_t){QUDA_SILENT, {w->shape.extent, w->partition.grid, 0}});
    eigen_replay replay = replay_start(w->shape, block, 2, sum_over_ranks);
    replay_eigensolve(&replay, QL_ODD, naive_eigenvalues(&replay.naive));
    replay_multigrid(&replay);
    qudaFinalize();
}

static int solve(const naive_operator *naive, ql_lattice *lattice, ql_operator *op)
{
    const number *expected = random_numbers(vector_length(naive));
    const ql_block block = ql_lattice_block(lattice);
    number *host = own_part(naive->lattice, block, false, naive_apply(naive, false, expected),
                            3 * sizeof *host);
    ql_field *x = NULL, *b = NULL;
    ql_solver *solver = NULL;
    ql_solve_result result;
    OK(ql_field_create(lattice, ql_operator_field_shape(op), &x));
    OK(ql_field_create(lattice, ql_operator_field_shape(op), &b));
    OK(ql_field_import(b, 0, host, (ql_host_layout){0}));
    OK(ql_solver_create(op, &(ql_solver_options){.expected_sources = 30}, &solver));
    OK(ql_solve(solver, x, b, (ql_residual){1e-11, 0}, &result));
    OK(ql_field_export(x, 0, host, (ql_host_layout){0}));
    box own;
    memcpy(own.extent, block.extents, sizeof own.extent);
    BELOW(relative_error(3UL * volume_of(own), host,
                         own_part(naive->lattice, block, false, expected, 3 * sizeof *host)),
          1e-8);
    CHECK(result.converged && same_everywhere(&result.iterations, sizeof result.iterations));
    ql_solver_destroy(solver);
    ql_field_destroy(x);
    ql_field_destroy(b);
    return result.iterations;
}

/* A rank that has room for work vectors but none for a basis ends the learning, not the solves. */
static void check_learning(const world *w, bool short_of_memory)
{
    const matrix *thin = random_links(w->shape, 0.8);
    const naive_operator naive = {
        w->shape, 1, 0.02, with_phases(w->shape, thin, "milc", (double[]){0, 0, 0, 1}), NULL};
    ql_lattice *lattice = NULL;
    ql_links *links = NULL;
    ql_operator *op = NULL;
    OK(ql_lattice_create_on(w->partition, w->shape.extent,
                            short_of_memory ? QL_DEVICE_CPU : QL_DEVICE_AUTO, &lattice));
    OK(ql_links_create(lattice, 3, &links));
    OK(ql_links_import(links,
                       own_part(w->shape, ql_lattice_block(lattice), false, thin, 4 * sizeof *thin),
                       (ql_host_layout){0}));
    OK(ql_operator_create(lattice, "staggered",
                          (ql_setting[]){{"links", .links = links}, {"mass", .value = {0.01}}, {0}},
                          &op));
    ql_solver *packs_links = NULL;
    OK(ql_solver_create(op, NULL, &packs_links));
    ql_solver_destroy(packs_links);
    if (short_of_memory && w->rank == 1)
        lattice->device->memory_bytes = 40000;
    const int first = solve(&naive, lattice, op);
    int last = 0;
    for (int repeat = 0; repeat < (short_of_memory ? 1 : 3); repeat++)
        last = solve(&naive, lattice, op);
    CHECK(short_of_memory ? ql_operator_low_modes(op, QL_EVEN) == 0 : last < 0.6 * first);
    ql_operator_destroy(op);
    ql_links_destroy(links);
    ql_lattice_destroy(lattice);
}

RANK_CHECK(eigen)
{
    check_milc_calls(w);
    check_learning(w, false);
    check_learning(w, true);
}

/* MILC's calls, on the blocks and rank orders that MILC uses, against the naive operator. */
#include "tests/ranks/checks/world.h"

#include <math.h>
#include <mpi.h>
#include <quda_milc_interface.h>

/* Stand-ins for an application's QMP, with a topology in which t runs fastest. */
static int qmp_is_declared, position[4];

int QMP_logical_topology_is_declared(void)
{
    return qmp_is_declared;
}

const int *QMP_get_logical_coordinates(void)
{
    return position;
}

static ql_block place_rank(const world *w)
{
    ql_block block;
    int rest = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rest);
    for (int i = 0; i < 4; i++) {
        const int mu = qmp_is_declared ? 3 - i : i, parts = w->partition.grid[mu];
        position[mu] = rest % parts;
        rest /= parts;
        block.extents[mu] = w->shape.extent[mu] / parts;
        block.origin[mu] = position[mu] * block.extents[mu];
    }
    return block;
}

static void solve_with_twist(const world *w, ql_block block, const matrix *thin, double twist)
{
    const box shape = w->shape;
    naive_operator op = {shape, 1, 0,
                         with_phases(shape, thin, "milc", (double[]){twist, twist, twist, twist}),
                         NULL};
    op.long_links = long_links(shape, op.links, -1. / 24);
    const int parity = twist != 1, ranks = ql_ranks_count(w->partition.ranks);
    const size_t length = vector_length(&op), own = length / ranks, site = 3 * sizeof(number);
    const number *x = on_parity(&op, parity, random_numbers(length));
    const number *expected = own_part(shape, block, true, x, site);
    void *fat = own_part(shape, block, true, op.links, 4 * sizeof(matrix));
    void *naik = own_part(shape, block, true, op.long_links, 4 * sizeof(matrix));
    void *b = own_part(shape, block, true, naive_schur(&op, false, 1, x), site);
    void *solutions[] = {allocate(own, sizeof(number)), allocate(own, sizeof(number)),
                         allocate(own, sizeof(number))};
    const QudaInvertArgs_t args = {.max_iter = 1000, .evenodd = parity, .mixed_precision = 2};
    double residuals[2], fermilab[2];
    int iterations = 0;
    qudaInvert(2, 2, 0.5, args, 1e-12, 0, fat, naik, b, solutions[2], residuals, fermilab,
               &iterations);
    qudaMultishiftInvert(2, 2, 2, (double[]){1, 0.5}, args, (double[]){1e-12, 1e-8},
                         (double[]){0, 0}, fat, naik, b, solutions, residuals, fermilab,
                         &iterations);
    BELOW(relative_error(own, solutions[2], expected), 1e-10);
    BELOW(relative_error(own, solutions[0], expected), 1e-10);
}

RANK_CHECK(milc)
{
    const matrix *thin = random_links(w->shape, 1);
    double expected = 0, plaquette[3];
    for (int i = 0; i < 3 * volume_of(w->shape); i++)
        expected += creal(
            trace(path_product(w->shape, thin, i / 3, 4, (int[]){1 + i % 3, 4, -1 - i % 3, -4})));
    for (qmp_is_declared = 0; qmp_is_declared < 2; qmp_is_declared++) {
        const ql_block block = place_rank(w);
        MPI_Comm communicator = MPI_COMM_WORLD;
        qudaSetMPICommHandle(&communicator);
        qudaInit((QudaInitArgs_t){QUDA_SILENT, {w->shape.extent, w->partition.grid, 0}});
        /* The second twist changes the links of only some ranks, and nothing signals it. */
        solve_with_twist(w, block, thin, 1);
        solve_with_twist(w, block, thin, 0.4);
        const matrix *phased = with_phases(w->shape, thin, "milc", (double[]){0, 0, 0, 1});
        QudaMILCSiteArg_t site = {.site =
                                      own_part(w->shape, block, true, phased, 4 * sizeof(matrix)),
                                  .size = 4 * sizeof(matrix)};
        qudaPlaquettePhased(2, plaquette, &site, 1);
        BELOW(fabs(plaquette[2] - expected / (9 * volume_of(w->shape))), 1e-14);
        site.site = allocate(volume_of(w->shape), site.size);
        CHECK(qudaMomAction(2, &site) == -16.0 * volume_of(w->shape));
        qudaFinalize();
    }
}

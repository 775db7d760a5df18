/* Forces, trajectories and gauge measurements, against the same on one rank. */
#include "tests/interfaces/milc_caller.h"
#include "tests/ranks/checks/world.h"

#include <math.h>
#include <mpi.h>
#include <quarkline/gauge.h>
#include <quarkline/staggered.h>
#include <string.h>

enum { VECTORS = 4, LOOPS = QL_SYMANZIK_LOOPS + 3 };
enum { THIN, MOMENTA, SMEARED, PROJECTED, FIELDS };

static void list_loops(box shape, ql_loop loops[LOOPS])
{
    ql_loop *more = loops + ql_gauge_symanzik_loops(3, (double[]){2, -0.2, 0.1}, loops);
    more[0] = (ql_loop){0.3, 16, {1, 2, 3, 4, 1, 2, 3, 4, -1, -1, -2, -2, -3, -3, -4, -4}};
    more[1] = (ql_loop){-0.2, 18, {4, 4, 4, 4, 4, 1, 1, 1, 1, -4, -4, -4, -4, -4, -1, -1, -1, -1}};
    more[2] = (ql_loop){.weight = 0.1, .length = shape.extent[3]};
    memset(more[2].steps, -4, shape.extent[3]);
}

/* Gives this rank's links afterwards. */
static const matrix *take_step(const world *w, ql_partition partition, ql_block *block,
                               double traces[2 * LOOPS])
{
    ql_lattice *lattice = NULL;
    ql_links *links[FIELDS];
    ql_field *x = NULL;
    seed_random(3);
    OK(ql_lattice_create_on(partition, w->shape.extent, QL_DEVICE_AUTO, &lattice));
    *block = ql_lattice_block(lattice);
    for (int i = 0; i < FIELDS; i++) {
        const matrix *whole = i == MOMENTA ? random_momenta(w->shape) : random_links(w->shape, 0.6);
        OK(ql_links_create(lattice, 3, &links[i]));
        OK(ql_links_import(links[i], own_part(w->shape, *block, false, whole, 4 * sizeof *whole),
                           (ql_host_layout){0}));
    }
    OK(ql_field_create(lattice, (ql_field_shape){1, 3, VECTORS, QL_ALL_SITES, QL_DOUBLE}, &x));
    for (int k = 0; k < VECTORS; k++)
        OK(ql_field_import(x, k,
                           own_part(w->shape, *block, false,
                                    random_numbers(3UL * volume_of(w->shape)), 3 * sizeof(number)),
                           (ql_host_layout){0}));
    ql_loop loops[LOOPS];
    list_loops(w->shape, loops);
    const ql_path_weights weights = {0.6, 0, 0.06, 0.015, 0.003, 0.05};
    const ql_hisq_links hisq = {links[THIN], links[SMEARED], links[PROJECTED],
                                weights,     weights,        5e-5};
    const ql_force_vectors vectors = {x, x};
    OK(ql_gauge_force(links[MOMENTA], links[THIN], LOOPS, loops, 0.1));
    OK(ql_gauge_update(links[THIN], links[MOMENTA], 0.1, QL_EXPONENTIAL_EXACT));
    OK(ql_staggered_smear(links[THIN], weights, links[SMEARED], NULL));
    OK(ql_gauge_rescale(links[PROJECTED], links[SMEARED], 1, NULL));
    OK(ql_staggered_project(links[PROJECTED]));
    OK(ql_staggered_hisq_force(links[MOMENTA], hisq, vectors,
                               (const ql_hisq_weights *)random_numbers(2UL * VECTORS), 0.1));
    OK(ql_staggered_one_link_force(links[MOMENTA], links[THIN], vectors,
                                   (const double *)random_numbers(VECTORS), 0.1));
    OK(ql_gauge_update(links[THIN], links[MOMENTA], 0.1, QL_EXPONENTIAL_ORDER_8));
    OK(ql_gauge_loop_traces(links[THIN], LOOPS, loops, traces));
    matrix *result = allocate(volume_of(w->shape), 4 * sizeof *result);
    OK(ql_links_export(links[THIN], result, (ql_host_layout){0}));
    if (partition.ranks) {
        /* A loop that only one rank takes would leave it waiting for edges. */
        CHECK(ql_gauge_force(links[MOMENTA], links[THIN], LOOPS - w->rank, loops, 0.1) ==
              QL_ERROR_ARGUMENT);
        CHECK(ql_staggered_smear(links[THIN], (ql_path_weights){.lepage = w->rank}, links[SMEARED],
                                 NULL) == QL_ERROR_ARGUMENT);
    }
    for (int i = 0; i < FIELDS; i++)
        ql_links_destroy(links[i]);
    ql_field_destroy(x);
    ql_lattice_destroy(lattice);
    return result;
}

RANK_CHECK(dynamics)
{
    ql_block block;
    double expected_traces[2 * LOOPS], traces[2 * LOOPS];
    const matrix *expected = take_step(w, (ql_partition){0}, &block, expected_traces);
    const matrix *found = take_step(w, w->partition, &block, traces);
    const int *own = block.extents;
    BELOW(relative_error(36UL * own[0] * own[1] * own[2] * own[3], found,
                         own_part(w->shape, block, false, expected, 4 * sizeof *expected)),
          1e-14);
    BELOW(relative_error(LOOPS, traces, expected_traces), 1e-14);
}

static milc_caller milc_trajectory(const world *w, const int grid[4], int rank)
{
    ql_block block;
    for (int mu = 0; mu < 4; rank /= grid[mu++]) {
        block.extents[mu] = w->shape.extent[mu] / grid[mu];
        block.origin[mu] = rank % grid[mu] * block.extents[mu];
    }
    MPI_Comm communicator = MPI_COMM_WORLD;
    qudaSetMPICommHandle(&communicator);
    qudaInit((QudaInitArgs_t){QUDA_SILENT, {w->shape.extent, grid, 0}});
    seed_random(4);
    const matrix *links = random_links(w->shape, 0.4);
    milc_caller c = caller_start(w->shape, block, 2, links, random_momenta(w->shape));
    caller_trajectory(&c, 1, 0.1);
    return c;
}

RANK_CHECK(milc_dynamics)
{
    milc_caller whole = milc_trajectory(w, (int[]){1, 1, 1, 1}, 0);
    const double action = caller_gauge_action(&whole) + qudaMomAction(2, &whole.site);
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    milc_caller part = milc_trajectory(w, w->partition.grid, rank);
    BELOW(fabs((caller_gauge_action(&part) + qudaMomAction(2, &part.site)) / action - 1), 1e-11);
    BELOW(relative_error(36UL * part.volume, caller_pack(&part, caller_links(&part), 72),
                         caller_pack(&part, caller_links(&whole), 72)),
          1e-12);
    CHECK(caller_other_bytes_are_untouched(&part));
    qudaFinalize();
}

/* The plaquette and the Polyakov loop, with a number of colours that has no kernels of its own. */
RANK_CHECK(five_colours)
{
    const size_t site_bytes = 4 * sizeof(number[5][5]);
    const number *whole = random_numbers(4UL * 25 * volume_of(w->shape));
    double found[2][5];
    for (int run = 0; run < 2; run++) {
        ql_lattice *lattice = NULL;
        ql_links *links = NULL;
        ql_plaquette plaquette;
        OK(ql_lattice_create_on(run ? w->partition : (ql_partition){0}, w->shape.extent,
                                QL_DEVICE_AUTO, &lattice));
        OK(ql_links_create(lattice, 5, &links));
        OK(ql_links_import(links,
                           own_part(w->shape, ql_lattice_block(lattice), false, whole, site_bytes),
                           (ql_host_layout){0}));
        OK(ql_gauge_polyakov_loop(links, 0, found[run]));
        OK(ql_gauge_polyakov_loop(links, 3, found[run] + 2));
        OK(ql_gauge_plaquette(links, &plaquette));
        found[run][4] = plaquette.all;
        ql_links_destroy(links);
        ql_lattice_destroy(lattice);
    }
    for (int i = 0; i < 5; i++)
        BELOW(fabs(found[1][i] / found[0][i] - 1), 1e-11);
}

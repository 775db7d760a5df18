/* Shifts, smearing and gauge fixing, against their naive twins on the whole lattice. */
#include "tests/ranks/checks/world.h"

#include "tests/interfaces/measure_replay.h"

#include <mpi.h>
#include <quarkline/covariant.h>

static void check_milc_calls(const world *w)
{
    MPI_Comm communicator = MPI_COMM_WORLD;
    int rest = 0, position[4];
    MPI_Comm_rank(communicator, &rest);
    for (int mu = 0; mu < 4; rest /= w->partition.grid[mu++])
        position[mu] = rest % w->partition.grid[mu];
    qudaSetMPICommHandle(&communicator);
    qudaInit((QudaInitArgs_t){QUDA_SILENT, {w->shape.extent, w->partition.grid, 0}});
    for (int precision = 1; precision <= 2; precision++)
        replay_measurements(w->shape, w->partition.grid, position, precision);
    qudaFinalize();
}

static void check_batches(const world *w, ql_lattice *lattice, ql_field_shape shape, bool two_link)
{
    const naive_bundle bundle = random_bundle(w->shape, shape.spins, shape.colours);
    const ql_block block = ql_lattice_block(lattice);
    const size_t site = sizeof(number) * shape.spins * shape.colours;
    const size_t own = (size_t)block.extents[0] * block.extents[1] * block.extents[2] *
                       block.extents[3] * shape.spins * shape.colours;
    const number *v = random_numbers(bundle_length(&bundle));
    number *host = own_part(w->shape, block, false, v, site);
    const ql_host_layout plain = {0};
    ql_links *links = NULL;
    ql_field *field = NULL;
    OK(ql_links_create(lattice, shape.colours, &links));
    OK(ql_links_import(links,
                       own_part(w->shape, block, false, bundle.links,
                                4 * sizeof(number) * shape.colours * shape.colours),
                       plain));
    OK(ql_field_create(lattice, shape, &field));
    OK(ql_field_import(field, shape.count - 1, host, plain));
    ql_gaussian_smearing how = {.width = 1.4, .steps = w->rank == 1 ? -1 : 3, .two_link = two_link};
    CHECK(ql_covariant_smear(links, how, field) != QL_OK && strstr(ql_last_error(), "negative"));
    how.steps = 3 + w->rank;
    CHECK(ql_covariant_smear(links, how, field) != QL_OK && strstr(ql_last_error(), "disagree"));
    how.steps = 3;
    OK(ql_covariant_smear(links, how, field));
    OK(ql_field_export(field, shape.count - 1, host, plain));
    const number *expected = naive_smear(&bundle, 1 + two_link, how.width, how.steps, -1, v);
    BELOW(relative_error(own, host, own_part(w->shape, block, false, expected, site)),
          shape.precision == QL_DOUBLE ? 1e-14 : 5e-7);
    ql_field_destroy(field);
    ql_links_destroy(links);
}

RANK_CHECK(measure)
{
    ql_lattice *lattice = NULL;
    OK(ql_lattice_create_on(w->partition, w->shape.extent, QL_DEVICE_AUTO, &lattice));
    for (int two_link = 0; two_link < 2; two_link++) {
        check_batches(w, lattice, (ql_field_shape){4, 3, 2, QL_ALL_SITES, QL_SINGLE}, two_link);
        check_batches(w, lattice, (ql_field_shape){1, 3, 14, QL_ALL_SITES, QL_DOUBLE}, two_link);
        check_batches(w, lattice, (ql_field_shape){2, 4, 1, QL_ALL_SITES, QL_DOUBLE}, two_link);
    }
    ql_lattice_destroy(lattice);
    check_milc_calls(w);
}

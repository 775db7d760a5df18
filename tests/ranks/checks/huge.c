/* One process plays the last rank of a job far too large to start. MPI's profiling interface lets
 * these three functions stand in for MPI's own. */
#include "tests/ranks/checks/world.h"

#include <Random123/philox.h>
#include <mpi.h>
#include <quarkline/contract.h>

static const int *played_grid; /* NULL when MPI tells the truth */
static MPI_Comm played;

static int played_count(void)
{
    return played_grid[0] * played_grid[1] * played_grid[2] * played_grid[3];
}

/* The library asks about the whole job first, and then about its node. */
int MPI_Comm_rank(MPI_Comm comm, int *rank)
{
    if (played_grid && played == MPI_COMM_NULL)
        played = comm;
    if (!played_grid || comm != played)
        return PMPI_Comm_rank(comm, rank);
    *rank = played_count() - 1;
    return MPI_SUCCESS;
}

int MPI_Comm_size(MPI_Comm comm, int *size)
{
    if (!played_grid || comm != played)
        return PMPI_Comm_size(comm, size);
    *size = played_count();
    return MPI_SUCCESS;
}

/* Making a lattice gathers the ranks' places in the grid. */
int MPI_Allgather(const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf,
                  int recvcount, MPI_Datatype recvtype, MPI_Comm comm)
{
    if (!played_grid)
        return PMPI_Allgather(sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, comm);
    int(*places)[4] = recvbuf;
    CHECK(recvcount == sizeof *places);
    for (int rank = 0; rank < played_count(); rank++)
        for (int mu = 0, rest = rank; mu < 4; rest /= played_grid[mu++])
            places[rank][mu] = rest % played_grid[mu];
    return MPI_SUCCESS;
}

static void check_sources(box shape, ql_lattice *lattice)
{
    const ql_block block = ql_lattice_block(lattice);
    const box own = {{block.extents[0], block.extents[1], block.extents[2], block.extents[3]}};
    const int *size = shape.extent, volume = volume_of(own);
    number(*found)[3] = allocate(volume, sizeof *found);
    ql_field *field = NULL;
    OK(ql_field_create(lattice, (ql_field_shape){1, 3, 1, QL_ALL_SITES, QL_DOUBLE}, &field));
    OK(ql_source_fill(field,
                      (ql_source){.kind = QL_SOURCE_POINT,
                                  .origin = {size[0] - 1, size[1] - 1, size[2] - 1, size[3] - 1}}));
    OK(ql_field_export(field, 0, found, (ql_host_layout){0}));
    CHECK(found[volume - 1][0] == 1 && dot_product(3UL * volume, *found, *found) == 1);

    OK(ql_source_fill(field, (ql_source){.kind = QL_SOURCE_Z2_VOLUME, .seed = 9}));
    OK(ql_field_export(field, 0, found, (ql_host_layout){0}));
    uint64_t index = 0;
    for (int site = 0; site < volume; site++) {
        index = 0;
        for (int mu = 3; mu >= 0; mu--)
            index = index * size[mu] + block.origin[mu] + coordinate(own, site, mu);
        const philox4x32_ctr_t counter = {
            {(uint32_t)index, (uint32_t)(index >> 32), 0, 0xff000001}};
        CHECK(found[site][0] == (philox4x32(counter, (philox4x32_key_t){{9}}).v[0] & 1 ? -1 : 1));
    }
    CHECK(index + 1 == (uint64_t)size[0] * size[1] * size[2] * size[3] && index > INT32_MAX);
    ql_field_destroy(field);
}

RANK_CHECK(last_of_many)
{
    ql_partition partition = w->partition;
    ql_lattice *lattice = NULL;
    played_grid = partition.grid;
    played = MPI_COMM_NULL;
    OK(ql_ranks_create(NULL, &partition.ranks));
    CHECK(ql_ranks_own(partition.ranks) == played_count() - 1);
    OK(ql_lattice_create_on(partition, w->shape.extent, QL_DEVICE_AUTO, &lattice));
    check_sources(w->shape, lattice);
    ql_lattice_destroy(lattice);
    ql_ranks_destroy(partition.ranks);
    played_grid = NULL;
}

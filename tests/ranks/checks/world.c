/* Usage: rank_checks CHECK LATTICE GRID */
#include "tests/ranks/checks/world.h"

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct {
    const char *name;
    void (*run)(const world *);
} checks[64];
static int check_count;

void offer_check(const char *name, void (*run)(const world *))
{
    checks[check_count].name = name;
    checks[check_count++].run = run;
}

void give_up(const char *file, int line, const char *what, double value)
{
    fprintf(stderr, "%s:%d: %s (%g); last error: %s\n", file, line, what, value, ql_last_error());
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    abort();
}

void check_below(double value, double limit, const char *file, int line, const char *what)
{
    if (!(value < limit))
        give_up(file, line, what, value);
}

void *own_part(box shape, ql_block block, bool even_odd, const void *whole, size_t site_bytes)
{
    box own;
    memcpy(own.extent, block.extents, sizeof own.extent);
    char *part = allocate(volume_of(own), site_bytes);
    for (int index = 0; index < volume_of(own); index++) {
        int site = 0;
        for (int mu = 0; mu < 4; mu++)
            site = neighbour(shape, site, mu, block.origin[mu] + coordinate(own, index, mu));
        const int position =
            even_odd ? (index + parity_of(shape, site) * volume_of(own)) / 2 : index;
        memcpy(part + position * site_bytes, (const char *)whole + site * site_bytes, site_bytes);
    }
    return part;
}

bool same_everywhere(const void *bytes, size_t size)
{
    void *first = memcpy(allocate(size, 1), bytes, size);
    MPI_Bcast(first, (int)size, MPI_BYTE, 0, MPI_COMM_WORLD);
    return !memcmp(first, bytes, size);
}

static void parse(const char *text, int out[4])
{
    for (int mu = 0; mu < 4; mu++, text++)
        out[mu] = (int)strtol(text, (char **)&text, 10);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    CHECK(argc == 4);
    world w = {0};
    parse(argv[2], w.shape.extent);
    parse(argv[3], w.partition.grid);
    /* A communicator in the reverse order shows that the library uses the one that it is given. */
    MPI_Comm reversed;
    MPI_Comm_rank(MPI_COMM_WORLD, &w.rank);
    MPI_Comm_split(MPI_COMM_WORLD, 0, -w.rank, &reversed);
    MPI_Comm_rank(reversed, &w.rank);
    OK(ql_ranks_create(&reversed, &w.partition.ranks));
    CHECK(ql_ranks_own(w.partition.ranks) == w.rank);
    for (int i = 0; i < check_count; i++)
        if (!strcmp(argv[1], checks[i].name)) {
            checks[i].run(&w);
            if (w.rank == 0)
                puts("passed");
        }
    ql_ranks_destroy(w.partition.ranks);
    MPI_Finalize();
    return EXIT_SUCCESS;
}

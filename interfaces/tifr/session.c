#include "interfaces/tifr/session.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

static tifr_session session;
static struct {
    int grid[4], gpu;
    bool grid_is_fixed, started;
} job = {.grid = {1, 1, 1, 1}};

void comm_set_gridsize_(const int grid[4])
{
    shim_begin("comm_set_gridsize");
    if (job.grid_is_fixed)
        return;
    for (int mu = 0; mu < 4; mu++)
        if (grid[mu] < 1)
            shim_fail("grid(%d) is %d; it must be positive", mu + 1, grid[mu]);
    memcpy(job.grid, grid, sizeof job.grid);
    job.grid_is_fixed = true;
}

/* Asks the application's MPI, if it has one, so that building needs none. */
static bool mpi_is_running(void)
{
    int (*initialized)(int *) = dlsym(RTLD_DEFAULT, "MPI_Initialized");
    int started = 0;
    if (initialized)
        initialized(&started);
    return started;
}

/* A job of many ranks that gives no grid would otherwise solve many small lattices. */
static void join_ranks(void)
{
    const int *grid = job.grid;
    const double wanted = (double)grid[0] * grid[1] * grid[2] * grid[3];
    if (wanted == 1 && !mpi_is_running())
        return;
    const ql_status status = ql_ranks_create(NULL, &session.ranks);
    if (wanted > 1) /* one rank can do with a library that has no MPI */
        shim_check(status);
    if (ql_ranks_count(session.ranks) != wanted)
        shim_fail("the grid is %dx%dx%dx%d, but the number of ranks is %d; comm_set_gridsize must "
                  "set it first",
                  grid[0], grid[1], grid[2], grid[3], ql_ranks_count(session.ranks));
    if (wanted == 1) {
        ql_ranks_destroy(session.ranks);
        session.ranks = NULL;
    }
}

static void start(const char *call, int dev)
{
    shim_begin(call);
    if (job.started)
        return;
    if (dev < -1)
        tifr_refuse("dev", dev, "the number of a GPU, or -1");
    join_ranks();
    job.gpu = dev;
    job.started = job.grid_is_fixed = true;
}

void init_quda_(const int *dev)
{
    start("init_quda", *dev);
}

void init_quda_device_(const int *dev)
{
    start("init_quda_device", *dev);
}

void init_quda_memory_(void)
{
    tifr_enter("init_quda_memory");
}

static void drop_lattice(void)
{
    flush_chrono_quda_(&(int){-1});
    free_gauge_quda_();
    free_clover_quda_();
    ql_links_destroy(session.momenta);
    ql_field_destroy(session.solutions);
    shim_destroy_lattice(session.ranks, session.lattice);
    free(session.staging);
    session = (tifr_session){.ranks = session.ranks};
}

void end_quda_(void)
{
    if (!job.started)
        return;
    drop_lattice();
    ql_ranks_destroy(session.ranks);
    session.ranks = NULL;
    job.started = job.grid_is_fixed = false;
}

tifr_session *tifr_enter(const char *call)
{
    shim_begin(call);
    if (!job.started)
        shim_fail("init_quda has not been called");
    return &session;
}

static void make_lattice(const int local[4])
{
    ql_partition partition = {.ranks = session.ranks, .gpu = job.gpu < 0 ? NULL : &job.gpu};
    int extents[4];
    session.volume = 1;
    for (int mu = 0; mu < 4; mu++) {
        if (local[mu] > INT_MAX / job.grid[mu])
            shim_fail("x(%d) is %d, which is too large", mu + 1, local[mu]);
        session.extents[mu] = local[mu];
        session.grid[mu] = partition.grid[mu] = job.grid[mu];
        session.volume *= (size_t)local[mu];
        extents[mu] = local[mu] * job.grid[mu];
    }
    shim_check(ql_lattice_create_on(partition, extents, QL_DEVICE_AUTO, &session.lattice));
    session.staging = shim_allocate(session.volume, 24 * sizeof(double));
}

tifr_session *tifr_enter_with_gauge(const char *call, const quda_gauge_param *g)
{
    tifr_enter(call);
    tifr_check_gauge_param(g);
    const int *old = session.extents;
    if (memcmp(g->x, old, sizeof g->x) == 0)
        return &session;
    if (session.lattice && g->use_resident_gauge)
        shim_fail("x is %dx%dx%dx%d, but the resident fields have %dx%dx%dx%d", g->x[0], g->x[1],
                  g->x[2], g->x[3], old[0], old[1], old[2], old[3]);
    drop_lattice();
    shim_begin(call);
    make_lattice(g->x);
    return &session;
}

tifr_session *tifr_enter_with_invert(const char *call, const quda_invert_param *p)
{
    if (!tifr_enter(call)->lattice)
        shim_fail("no links are resident: load_gauge_quda must come first");
    tifr_check_invert_param(p);
    return &session;
}

void tifr_forget_operator(tifr_session *of)
{
    ql_operator_destroy(of->cached.op);
    of->cached.op = NULL;
}

void tifr_replace_links(ql_links **place, ql_links *links)
{
    if (*place != links)
        ql_links_destroy(*place);
    *place = links;
}

void tifr_replace_field(ql_field **place, ql_field *field)
{
    if (*place != field)
        ql_field_destroy(*place);
    *place = field;
}

/* The device never reads the caller's arrays itself, so there is nothing to lock. */
void register_pinned_quda_(void *array, const int64_t *bytes)
{
    (void)array;
    (void)bytes;
}

void unregister_pinned_quda_(void *array)
{
    (void)array;
}

/* It chose a way to pack halos, which the library tunes. */
void set_kernel_pack_t_(const int *pack)
{
    (void)pack;
}

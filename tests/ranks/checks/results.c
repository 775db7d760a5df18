/* The same work on one rank and on many, under each policy. */
#include "tests/ranks/checks/world.h"

#include <dlfcn.h>
#include <math.h>
#include <mpi.h>
#include <quarkline/gauge.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BATCH = 3, MOST_RESULTS = 64 };

typedef struct {
    int count;
    struct {
        void *data;
        size_t site_bytes, numbers; /* the first is 0 for numbers that belong to no site */
        double tolerance;
    } items[MOST_RESULTS];
} results;

typedef struct {
    box shape;
    ql_lattice *lattice;
    ql_block block;
    size_t volume;
    results *found;
} job;

static void *record(const job *j, size_t site_bytes, size_t numbers, double tolerance)
{
    CHECK(j->found->count < MOST_RESULTS);
    numbers = site_bytes ? j->volume * site_bytes / sizeof(number) : numbers;
    void *data = allocate(numbers, sizeof(number));
    j->found->items[j->found->count++] =
        (__typeof__(j->found->items[0])){data, site_bytes, numbers, tolerance};
    return data;
}

static void record_last_vector(const job *j, const ql_field *field, ql_field_shape shape,
                               double tolerance)
{
    OK(ql_field_export(field, shape.count - 1,
                       record(j, sizeof(number) * 3 * shape.spins, 0, tolerance),
                       (ql_host_layout){0}));
}

static void make_pair(const job *j, ql_field_shape shape, ql_field **in, ql_field **out)
{
    OK(ql_field_create(j->lattice, shape, in));
    OK(ql_field_create(j->lattice, shape, out));
    for (int index = 0; index < shape.count; index++) {
        const number *whole = random_numbers(3UL * shape.spins * volume_of(j->shape));
        OK(ql_field_import(
            *in, index,
            own_part(j->shape, j->block, false, whole, sizeof(number) * 3 * shape.spins),
            (ql_host_layout){0}));
    }
}

static void use_operator(const job *j, ql_operator *op)
{
    const double tolerances[] = {1e-14, 1e-6, 1e-4};
    ql_field_shape shape = ql_operator_field_shape(op);
    ql_field *in = NULL, *out = NULL;
    for (int variant = 0; variant < 6; variant++) {
        shape.precision = variant % 3;
        shape.count = variant / 3 ? BATCH : 1;
        make_pair(j, shape, &in, &out);
        OK(ql_operator_apply(op, variant % 2, out, in));
        record_last_vector(j, out, shape, tolerances[shape.precision]);
        ql_field_destroy(in);
        ql_field_destroy(out);
    }
    shape.precision = QL_DOUBLE;
    make_pair(j, shape, &in, &out);
    ql_solver *solver = NULL;
    ql_solve_result outcomes[BATCH];
    OK(ql_solver_create(op, NULL, &solver));
    OK(ql_solve(solver, out, in, (ql_residual){1e-11, 1e-10}, outcomes));
    CHECK(outcomes[0].converged && outcomes[BATCH - 1].converged &&
          same_everywhere(&outcomes[1].residual, sizeof(ql_residual)));
    record_last_vector(j, out, shape, 1e-10);
    ql_solver_destroy(solver);
    ql_field_destroy(in);
    ql_field_destroy(out);
}

static void work(job *j, bool with_gauge)
{
    j->block = ql_lattice_block(j->lattice);
    j->volume = (size_t)j->block.extents[0] * j->block.extents[1] * j->block.extents[2] *
                j->block.extents[3];
    seed_random(7);
    ql_links *links = NULL;
    OK(ql_links_create(j->lattice, 3, &links));
    OK(ql_links_import(
        links, own_part(j->shape, j->block, false, random_links(j->shape, 1), 4 * sizeof(matrix)),
        (ql_host_layout){0}));
    const char *actions[] = {"wilson", "staggered", "hisq"};
    for (int i = 0; i < 3; i++) {
        ql_operator *op = NULL;
        const ql_setting settings[] = {{"links", .links = links},
                                       {"mass", .value = {2}},
                                       {"boundary", .value = {0.3, -0.2, 0.7, 1}},
                                       {0}};
        OK(ql_operator_create(j->lattice, actions[i], settings, &op));
        use_operator(j, op);
        const char *pinned = getenv("QUARKLINE_HALO_POLICY");
        CHECK(!pinned || !strncmp(ql_operator_halo_policy(op), pinned, strlen(pinned)));
        ql_operator_destroy(op);
    }
    if (with_gauge) {
        OK(ql_gauge_heat_bath(links, (ql_heat_bath){5.7, 3, 0, 1}));
        OK(ql_links_export(links, record(j, 4 * sizeof(matrix), 0, 1e-300), (ql_host_layout){0}));
        OK(ql_gauge_plaquette(links, record(j, 0, 2, 1e-13)));
        for (int mu = 0; mu < 4; mu++)
            OK(ql_gauge_polyakov_loop(links, mu, record(j, 0, 1, 1e-11)));
    }
    ql_links_destroy(links);
    ql_lattice_destroy(j->lattice);
}

/* A call of the CUDA driver that fails unless a context is current; NULL on a CPU. */
static int (*ask_for_memory)(size_t *unused, size_t *total);

/* An MPI that is given a GPU's memory may call the driver itself. */
int MPI_Start(MPI_Request *request)
{
    CHECK(!ask_for_memory || ask_for_memory(&(size_t){0}, &(size_t){0}) == 0);
    return PMPI_Start(request);
}

RANK_CHECK(results)
{
    static results alone, first, again;
    job j = {.shape = w->shape, .found = &alone};
    OK(ql_lattice_create(w->shape.extent, QL_DEVICE_AUTO, &j.lattice));
    const bool on_gpu = ql_lattice_device(j.lattice) == QL_DEVICE_CUDA;
    if (on_gpu)
        CHECK(*(void **)&ask_for_memory =
                  dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuMemGetInfo_v2"));
    work(&j, true);
    const char *schedules[] = {"overlap", "wait", "overlap-by-face"};
    const char *routes[2][2] = {{"shared", "direct"}, {"staged", "mapped"}};
    for (int policy = 0; policy < 6; policy++) {
        char name[64];
        snprintf(name, sizeof name, "%s,%s", schedules[policy / 2], routes[on_gpu][policy % 2]);
        setenv("QUARKLINE_HALO_POLICY", name, 1);
        j.found = policy ? &again : &first;
        again.count = 0;
        OK(ql_lattice_create_on(w->partition, w->shape.extent, QL_DEVICE_AUTO, &j.lattice));
        const char *device = ql_lattice_device_description(j.lattice);
        CHECK(strncmp(device, "emulated GPU ", 13) != 0 || device[13] == '0' + w->rank % 4);
        work(&j, policy == 0);
        for (int i = 0; i < again.count; i++)
            CHECK(!memcmp(again.items[i].data, first.items[i].data,
                          first.items[i].numbers * sizeof(number)));
    }
    for (int i = 0; i < alone.count; i++) {
        const size_t site_bytes = alone.items[i].site_bytes;
        const void *expected =
            site_bytes ? own_part(w->shape, j.block, false, alone.items[i].data, site_bytes)
                       : alone.items[i].data;
        BELOW(relative_error(first.items[i].numbers, first.items[i].data, expected),
              alone.items[i].tolerance);
    }
}

/* Things that go wrong on rank 1 alone. */
#include "tests/ranks/checks/world.h"

#include <dlfcn.h>
#include <math.h>
#include <mpi.h>
#include <quarkline/contract.h>
#include <quarkline/gauge.h>
#include <quarkline/staggered.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* ---- Failing the n-th allocation that Quarkline itself asks for ---- */

static long allocations_until_failure;

static bool should_fail(const void *caller)
{
    Dl_info module;
    return allocations_until_failure > 0 && dladdr(caller, &module) &&
           strstr(module.dli_fname, "libquarkline") && --allocations_until_failure == 0;
}

#ifdef SANITIZED
#define REAL(name) __asm__("__interceptor_" name)
#else
#define REAL(name) __asm__("__libc_" name)
#endif
void *real_calloc(size_t count, size_t size) REAL("calloc");
void *real_realloc(void *memory, size_t size) REAL("realloc");
void *real_memalign(size_t alignment, size_t size) REAL("memalign");
void *failing_calloc(size_t count, size_t size) __asm__("calloc");
void *failing_realloc(void *memory, size_t size) __asm__("realloc");
int failing_memalign(void **out, size_t alignment, size_t size) __asm__("posix_memalign");

void *failing_calloc(size_t count, size_t size)
{
    return should_fail(__builtin_return_address(0)) ? NULL : real_calloc(count, size);
}

void *failing_realloc(void *memory, size_t size)
{
    return should_fail(__builtin_return_address(0)) ? NULL : real_realloc(memory, size);
}

int failing_memalign(void **out, size_t alignment, size_t size)
{
    *out = should_fail(__builtin_return_address(0)) ? NULL : real_memalign(alignment, size);
    return !*out;
}

/* ---- A whole job, one call at a time ---- */

typedef struct {
    const world *w;
    ql_lattice *lattice;
    ql_links *links;
    ql_operator *op;
    ql_solver *solver;
    ql_field *x, *b, *shifted;
    number *host;
    ql_solve_result results[4];
} job;

enum { CALLS = 14 };

static ql_status make_call(job *j, int call)
{
    const ql_field_shape pair = {1, 3, 2, QL_ALL_SITES, QL_DOUBLE};
    const ql_residual targets[] = {{1e-9, 0}, {1e-9, 0}};
    switch (call) {
    case 0:
        return ql_lattice_create_on(j->w->partition, j->w->shape.extent, QL_DEVICE_AUTO,
                                    &j->lattice);
    case 1:
        return ql_links_create(j->lattice, 3, &j->links);
    case 2:
        return ql_gauge_heat_bath(j->links, (ql_heat_bath){6, 1, 0, 0});
    case 3:
        return ql_gauge_polyakov_loop(j->links, 0, (double[2]){0});
    case 4:
        return ql_operator_create(
            j->lattice, "hisq",
            (ql_setting[]){{"links", .links = j->links}, {"mass", .value = {3}}, {0}}, &j->op);
    case 5:
        return ql_solver_create(j->op, NULL, &j->solver);
    case 6:
    case 7:
        return ql_field_create(j->lattice, pair, call == 6 ? &j->x : &j->b);
    case 8:
        return ql_field_create(j->lattice, (ql_field_shape){1, 3, 4, QL_EVEN, QL_DOUBLE},
                               &j->shifted);
    case 9:
        return ql_field_import(j->b, 1, j->host, (ql_host_layout){0});
    case 10:
        return ql_solve(j->solver, j->x, j->b, targets[0], j->results);
    case 11:
        return ql_solve_shifts(j->solver, QL_EVEN, 2, (double[]){40, 30}, j->shifted, j->b, targets,
                               j->results);
    case 12:
        return ql_contract_slices(j->x, j->b, &(ql_slice_contraction){.kind = QL_CONTRACT_INNER},
                                  (double *)j->host);
    default:
        return ql_field_export(j->shifted, 3, j->host, (ql_host_layout){0});
    }
}

/* A twisted clover operator in a real representation, solved by three levels of multigrid. */
static ql_status make_wilson_call(job *j, int call)
{
    const ql_field_shape one = {4, 3, 1, QL_ALL_SITES, QL_DOUBLE};
    switch (call) {
    case 0:
        return make_call(j, 0);
    case 1:
        return ql_links_create(j->lattice, 2, &j->links);
    case 2:
        return ql_operator_create(j->lattice, "clover",
                                  (ql_setting[]){{"links", .links = j->links},
                                                 {"mass", .value = {3}},
                                                 {"csw", .value = {1}},
                                                 {"twisted-mass", .value = {0.1}},
                                                 {"representation", .text = "adjoint"},
                                                 {0}},
                                  &j->op);
    case 3:
        return ql_solver_create(
            j->op, &(ql_solver_options){QL_METHOD_MULTIGRID, .multigrid_levels = 3}, &j->solver);
    case 4:
    case 5:
        return ql_field_create(j->lattice, one, call == 4 ? &j->x : &j->b);
    case 6:
        return ql_field_import(j->b, 0, j->host, (ql_host_layout){0});
    case 7:
        return ql_solve(j->solver, j->x, j->b, (ql_residual){1e-9, 0}, &j->results[3]);
    default:
        return ql_field_export(j->x, 0, j->host, (ql_host_layout){0});
    }
}

static job begin_job(const world *w)
{
    seed_random(w->rank);
    return (job){.w = w, .host = random_numbers(12UL * volume_of(w->shape))};
}

static void end_job(job *j)
{
    ql_field_destroy(j->x);
    ql_field_destroy(j->b);
    ql_field_destroy(j->shifted);
    ql_solver_destroy(j->solver);
    ql_operator_destroy(j->op);
    ql_links_destroy(j->links);
    ql_lattice_destroy(j->lattice);
}

static void expect_shared_failure(ql_status status, const char *text)
{
    char message[200] = "";
    strncpy(message, ql_last_error(), sizeof message - 1);
    CHECK(status != QL_OK && strstr(ql_last_error(), text));
    CHECK(same_everywhere(&status, sizeof status) && same_everywhere(message, sizeof message));
}

/* A call that failed is made again, and the job must then end as if nothing had happened. */
static void fail_allocations(const world *w, ql_status (*make)(job *, int), int calls, long stride)
{
    const number *expected = NULL;
    int failures = 0;
    for (long n = 0, unused = 0; unused == 0; n += stride) {
        job j = begin_job(w);
        allocations_until_failure = w->rank == 1 ? n : 0;
        for (int call = 0; call < calls; call++) {
            const ql_status status = make(&j, call);
            if (status == QL_OK)
                continue;
            expect_shared_failure(status, "on rank 1: ");
            failures++;
            OK(make(&j, call));
        }
        unused = allocations_until_failure;
        allocations_until_failure = 0;
        MPI_Allreduce(MPI_IN_PLACE, &unused, 1, MPI_LONG, MPI_MAX, MPI_COMM_WORLD);
        expected = expected ? expected : j.host;
        CHECK(j.results[3].converged &&
              !memcmp(j.host, expected, 3UL * volume_of(w->shape) * sizeof(number)));
        end_job(&j);
    }
    CHECK(failures * stride > 100);
}

RANK_CHECK(allocations)
{
    fail_allocations(w, make_call, CALLS, 1);
    fail_allocations(w, make_wilson_call, 9, 7);
}

RANK_CHECK(launches)
{
    ql_status status = QL_ERROR_DEVICE;
    int launch = 1;
    for (; status != QL_OK; launch += 7) {
        char text[16];
        snprintf(text, sizeof text, "%d", w->rank == 1 ? launch : -1);
        setenv("QL_EMULATED_FAIL_LAUNCH", text, 1);
        job j = begin_job(w);
        status = QL_OK;
        for (int call = 0; call < CALLS && status == QL_OK; call++)
            status = make_call(&j, call);
        if (status != QL_OK)
            expect_shared_failure(status, "launch failure");
        end_job(&j);
    }
    CHECK(launch > 200);
}

RANK_CHECK(arguments)
{
    const bool odd_one = w->rank == 1;
    job j = begin_job(w);
    box other = w->shape;
    other.extent[0] += 2 * odd_one;
    expect_shared_failure(
        ql_lattice_create_on(w->partition, other.extent, QL_DEVICE_AUTO, &j.lattice), "disagree");
    other.extent[0] += odd_one;
    expect_shared_failure(
        ql_lattice_create_on(w->partition, other.extent, QL_DEVICE_AUTO, &j.lattice),
        "in x is odd");
    ql_partition partition = w->partition;
    partition.position = (int[]){0, 0, 0, 0};
    expect_shared_failure(
        ql_lattice_create_on(partition, w->shape.extent, QL_DEVICE_AUTO, &j.lattice),
        "same position");
    partition.grid[0] *= 2;
    expect_shared_failure(
        ql_lattice_create_on(partition, w->shape.extent, QL_DEVICE_AUTO, &j.lattice),
        "number of ranks");
    for (int call = 0; call < 10; call++)
        OK(make_call(&j, call));
    ql_operator *op = NULL;
    const ql_setting settings[] = {{"links", .links = j.links}, {0}};
    expect_shared_failure(
        ql_operator_create(j.lattice, odd_one ? "overlap" : "wilson", settings, &op),
        "plugin 'overlap' not found");
    setenv("QUARKLINE_HALO_POLICY", odd_one ? "telepathy" : "auto", 1);
    expect_shared_failure(ql_operator_create(j.lattice, "wilson", settings, &op), "'telepathy'");
    unsetenv("QUARKLINE_HALO_POLICY");
    expect_shared_failure(ql_operator_apply(j.op, false, odd_one ? NULL : j.x, j.b),
                          "output field is NULL");
    expect_shared_failure(
        ql_solve(j.solver, j.x, j.b, (ql_residual){odd_one ? -1 : 1e-8, 0}, j.results),
        "not negative");
    expect_shared_failure(
        ql_solve(j.solver, j.x, j.b, (ql_residual){odd_one ? 1e-4 : 1e-8, 0}, j.results),
        "disagree");
    expect_shared_failure(ql_field_export(j.x, 0, odd_one ? NULL : j.host, (ql_host_layout){0}),
                          "NULL");
    expect_shared_failure(
        ql_staggered_apply_phases(j.links, odd_one ? "tifr" : "milc", (double[4]){0}), "disagree");
    expect_shared_failure(ql_links_apply_boundary(j.links, (double[4]){odd_one}), "disagree");
    expect_shared_failure(ql_ranks_sum(w->partition.ranks, &(double){0}, -1), "-1 items");
    expect_shared_failure(ql_ranks_broadcast(w->partition.ranks, j.host, 1UL << 32),
                          "4294967296 items");
    expect_shared_failure(ql_ranks_any(w->partition.ranks, odd_one ? NULL : &(bool){0}), "NULL");
    j.host[0] = odd_one ? NAN : 0;
    expect_shared_failure(ql_field_import(j.x, 0, j.host, (ql_host_layout){0}), "NaN");
    OK(make_call(&j, 10));
    CHECK(j.results[1].converged);
    end_job(&j);
}

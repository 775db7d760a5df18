#include "core/solvers/solver.h"

#include <math.h>

enum { DEFAULT_MAX_ITERATIONS = 100000 };

ql_solver_options ql_solver_choose(const ql_solver *solver)
{
    const ql_fermion *fermion = &solver->op->fermion;
    ql_solver_options options = solver->options;
    if (options.method == QL_METHOD_AUTO)
        options.method = fermion->anti_hermitian ? QL_METHOD_CG : QL_METHOD_BICGSTAB;
    if (options.inner_precision == QL_INNER_AUTO)
        options.inner_precision = solver->op->lattice->device->kind == QL_DEVICE_CPU
                                      ? fermion->fastest_on_cpu
                                      : fermion->fastest_on_gpu;
    if (options.max_iterations == 0)
        options.max_iterations = DEFAULT_MAX_ITERATIONS;
    return options;
}

/* Batches of equal size, whose work vectors leave most of the device's memory to the caller. */
static int batch_size(const ql_field *b)
{
    const double work_vectors = 12, share_of_memory = 0.25;
    const ql_batch vector = ql_field_batch(b, QL_EVEN, 0);
    const double site_bytes = vector.triples * QL_TRIPLE_BYTES(QL_DOUBLE) / 2.0;
    const double fit = share_of_memory * b->lattice->memory_per_site / (work_vectors * site_bytes);
    const int most = (int)fmax(1, fmin(fit, QL_MAX_BATCH));
    const int batches = (b->shape.count + most - 1) / most;
    return (b->shape.count + batches - 1) / batches;
}

ql_status ql_solve_fields(const ql_solver *solver, ql_sites sites, ql_field *x, const ql_field *b,
                          ql_residual target, ql_solve_result *results)
{
    ql_problem problem = {.system = ql_system_of(solver->op, solver->options.dagger, sites),
                          .options = ql_solver_choose(solver)};
    const int size = batch_size(b);
    for (int first = 0; first < b->shape.count; first += size) {
        problem.members = ql_field_members(b, first, size);
        QL_FOR_MEMBERS (p, problem.system.parities) {
            problem.x.on[p] = ql_field_batch(x, p, first);
            problem.b.on[p] = ql_field_batch(b, p, first);
        }
        QL_FOR_MEMBERS (m, problem.members) {
            problem.target[m] = target;
            problem.result[m] = &results[first + m];
            results[first + m] =
                (ql_solve_result){.method = problem.options.method,
                                  .inner_precision = problem.options.inner_precision};
        }
        QL_TRY(ql_refine(&problem));
    }
    return QL_OK;
}

#include "core/solvers/solver.h"

#include "core/multigrid/level.h"
#include "core/multigrid/multigrid.h"
#include "core/solvers/learning.h"

#include <limits.h>
#include <math.h>

enum { DEFAULT_MAX_ITERATIONS = 100000 };

ql_solver_options ql_solver_choose(const ql_solver *solver)
{
    const ql_fermion *fermion = &solver->op->fermion;
    ql_solver_options options = solver->options;
    if (options.method == QL_METHOD_AUTO && options.inner_precision != QL_INNER_DOUBLE &&
        ql_multigrid_is_ready(solver->op, options.dagger))
        options.method = QL_METHOD_MULTIGRID;
    if (options.method == QL_METHOD_AUTO)
        options.method = fermion->anti_hermitian ? QL_METHOD_CG : QL_METHOD_BICGSTAB;
    if (options.method == QL_METHOD_MULTIGRID)
        options.inner_precision = QL_INNER_SINGLE;
    if (options.inner_precision == QL_INNER_AUTO)
        options.inner_precision = solver->op->lattice->device->kind == QL_DEVICE_CPU
                                      ? fermion->fastest_on_cpu
                                      : fermion->fastest_on_gpu;
    if (options.max_iterations == 0)
        options.max_iterations = DEFAULT_MAX_ITERATIONS;
    ql_history_attach(solver->history, &options);
    return options;
}

/* Whether every rank could allocate so much now. Others may be holding the device's memory. */
static bool is_available(ql_lattice *lattice, size_t bytes)
{
    void *memory = NULL;
    double failed = ql_memory_allocate(lattice, bytes, &memory) != QL_OK;
    ql_memory_free(lattice, memory);
    ql_ranks_reduce(lattice->ranks, &failed, 1, true);
    return failed == 0;
}

/* Batches of equal size, whose work vectors leave most of the device's memory to the caller. */
static int batch_size(const ql_field *b, int left, ql_method method)
{
    const bool multigrid = method == QL_METHOD_MULTIGRID;
    const double work_vectors = multigrid ? 22 : 12, share_of_memory = 0.25;
    const ql_batch vector = ql_field_batch(b, QL_EVEN, 0);
    const double site_bytes = vector.triples * QL_TRIPLE_BYTES(QL_DOUBLE) / 2.0;
    const double fit = share_of_memory * b->lattice->memory_per_site / (work_vectors * site_bytes);
    int most = (int)fmax(1, fmin(fmin(fit, left), multigrid ? QL_MULTIGRID_BATCH : QL_MAX_BATCH));
    while (most > 1 &&
           !is_available(b->lattice, most * (size_t)work_vectors * ql_vector_bytes(&vector)))
        most /= 2;
    const int batches = (left + most - 1) / most;
    return (left + batches - 1) / batches;
}

static double cost_of(ql_alternative method, double sources, ql_residual target)
{
    return method.set_up - sources * method.per_digit * log10(fmax(target.l2, target.fermilab));
}

/* A twisted mass bounds the condition of S S^+, whatever the mass, and so bounds CG's iterations.
 * With no word of the sources to come, as many are expected as there have been. */
static bool find_alternative(const ql_solver *solver, int left, ql_residual target,
                             ql_alternative *out)
{
    const ql_operator *op = solver->op;
    const double sources = fmax(fmax(left, solver->options.expected_sources - op->sources_solved),
                                op->sources_solved + 1);
    const ql_alternative cg = {QL_METHOD_CG, .per_digit = 2 / fabs(op->fermion.twist)};
    const bool has_multigrid =
        solver->options.inner_precision != QL_INNER_DOUBLE && ql_multigrid_as_alternative(op, out);
    const bool twisted = op->fermion.twist != 0;
    if (twisted &&
        (!has_multigrid || cost_of(cg, sources, target) < cost_of(*out, sources, target)))
        *out = cg;
    out->other_sources = sources - 1;
    return has_multigrid || twisted;
}

/* The automatic method tries BiCGStab on the first source, and gives way if another method would
 * pay for itself. Returns the size of the batch. */
static int plan_batch(const ql_solver *solver, const ql_field *b, int first, ql_residual target,
                      ql_problem *problem, ql_alternative *alternative)
{
    const int left = b->shape.count - first;
    problem->options = ql_solver_choose(solver);
    problem->system.alternative = NULL;
    if (alternative->pays && alternative->method == QL_METHOD_CG)
        problem->options.method = QL_METHOD_CG;
    if (solver->options.method != QL_METHOD_AUTO || problem->options.method != QL_METHOD_BICGSTAB ||
        first > 0 || !find_alternative(solver, left, target, alternative))
        return batch_size(b, left, problem->options.method);
    problem->system.alternative = alternative;
    return 1;
}

ql_status ql_solve_fields(const ql_solver *solver, ql_sites sites, ql_field *x, const ql_field *b,
                          ql_residual target, ql_solve_result *results)
{
    ql_problem problem = {.system = ql_system_of(solver->op, solver->options.dagger, sites)};
    ql_alternative alternative = {0};
    for (int first = 0, size = 0; first < b->shape.count; first += size) {
        size = plan_batch(solver, b, first, target, &problem, &alternative);
        QL_TRY(ql_learning_plan(solver, &problem, target, b->shape.count - first, &size,
                                &problem.deflation));
        ql_history_begin_batch(solver->history, first, size);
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
        const ql_status status = ql_refine(&problem);
        ql_learning_review(&problem, problem.deflation, status);
        QL_TRY(status);
        solver->op->sources_solved += solver->op->sources_solved < INT_MAX / 2 ? size : 0;
    }
    return QL_OK;
}

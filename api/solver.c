#include "core/solvers/solver.h"

#include "api/checks.h"
#include "core/multigrid/multigrid.h"
#include "core/profile.h"

#include <math.h>
#include <stdlib.h>

static ql_status prepare(const ql_solver *solver)
{
    ql_operator *op = solver->op;
    QL_PROFILE_AS(op->lattice, QL_PHASE_SETUP);
    if (solver->options.method == QL_METHOD_MULTIGRID) {
        QL_TRY(ql_multigrid_check(op));
        QL_TRY(ql_multigrid_prepare(op, &solver->options));
    }
    QL_TRY(ql_operator_prepare_schur(
        op, ql_inner_link_precision(ql_solver_choose(solver).inner_precision)));
    return ql_wait(op->lattice);
}

static ql_status create(ql_operator *op, const ql_solver_options *options, ql_solver **out)
{
    QL_REQUIRE(op && out, "ql_solver_create was given NULL");
    const ql_solver solver = {op, options ? *options : (ql_solver_options){0}, NULL};
    QL_REQUIRE(solver.options.method <= QL_METHOD_MULTIGRID, "unknown method %d",
               (int)solver.options.method);
    QL_REQUIRE(solver.options.inner_precision <= QL_INNER_DOUBLE, "unknown inner precision %d",
               (int)solver.options.inner_precision);
    QL_REQUIRE(solver.options.max_iterations >= 0, "the iteration limit is negative: %d",
               solver.options.max_iterations);
    QL_EXPECT_SAME(op->lattice->ranks, solver.options.method, solver.options.inner_precision,
                   solver.options.max_iterations, solver.options.use_guess, solver.options.dagger,
                   solver.options.expected_sources, solver.options.multigrid_levels);
    const int levels = solver.options.multigrid_levels;
    QL_REQUIRE(levels == 0 || levels == 2 || levels == 3, "multigrid has 2 or 3 levels, not %d",
               levels);
    QL_REQUIRE(solver.options.expected_sources >= 0,
               "the number of expected sources is negative: %d", solver.options.expected_sources);
    QL_REQUIRE(solver.options.method != QL_METHOD_MULTIGRID ||
                   solver.options.inner_precision == QL_INNER_AUTO ||
                   solver.options.inner_precision == QL_INNER_SINGLE,
               "multigrid iterates in single precision, and in no other");
    ql_solver *made = *out = ql_allocate(1, sizeof *made);
    if (!made)
        return QL_ERROR_MEMORY;
    *made = solver;
    made->history = ql_allocate(1, sizeof *made->history);
    if (!made->history)
        return QL_ERROR_MEMORY;
    *made->history = (ql_history){.lattice = op->lattice, .options = &made->options};
    return prepare(made);
}

ql_status ql_solver_create(ql_operator *op, const ql_solver_options *options, ql_solver **out)
{
    if (out)
        *out = NULL;
    const ql_status status = ql_agree(op ? op->lattice : NULL, create(op, options, out));
    if (status != QL_OK && out) {
        ql_solver_destroy(*out);
        *out = NULL;
    }
    return status;
}

static ql_status agree(const ql_solver *solver, ql_status status)
{
    return ql_agree(solver ? solver->op->lattice : NULL, status);
}

void ql_solver_destroy(ql_solver *solver)
{
    if (solver && solver->history) {
        free(solver->history->steps);
        free(solver->history);
    }
    free(solver);
}

ql_status ql_solver_history(const ql_solver *solver, const ql_history_step **steps, size_t *count)
{
    QL_REQUIRE(solver && steps && count, "ql_solver_history was given NULL");
    QL_REQUIRE(solver->options.keep_history,
               "there is no history: the solver's options lack keep_history");
    if (solver->history->overflowed)
        return QL_FAIL(QL_ERROR_MEMORY, "out of host memory for the residual history");
    *steps = solver->history->steps;
    *count = solver->history->count;
    return QL_OK;
}

static ql_status check_fields(const ql_solver *solver, ql_sites sites, const ql_field *x,
                              const ql_field *b, int solutions_each, const ql_solve_result *results)
{
    QL_REQUIRE(solver && results, "the solver or the array of results is NULL");
    QL_TRY(ql_check_field(solver->op, "solution", x, sites));
    QL_TRY(ql_check_field(solver->op, "source", b, sites));
    QL_REQUIRE(x != b, "the solution and the source must be different fields");
    QL_REQUIRE(x->shape.precision == QL_DOUBLE && b->shape.precision == QL_DOUBLE,
               "the solution and the source must be double-precision fields");
    const long long needed = (long long)b->shape.count * solutions_each;
    QL_REQUIRE(x->shape.count == needed, "the solution field holds %d vectors, but %lld are needed",
               x->shape.count, needed);
    QL_EXPECT_SAME(solver->op->lattice->ranks, sites, b->shape.count, solutions_each);
    if (solver->options.method == QL_METHOD_MULTIGRID)
        QL_TRY(ql_multigrid_check(solver->op));
    QL_TRY(ql_operator_reserve(solver->op, x->shape.count));
    return ql_operator_prepare_schur(solver->op, QL_DOUBLE);
}

static ql_status check_target(const ql_solver *solver, ql_residual target, bool may_be_absent)
{
    QL_EXPECT_SAME(solver->op->lattice->ranks, target.l2, target.fermilab);
    QL_REQUIRE(isfinite(target.l2) && isfinite(target.fermilab) && target.l2 >= 0 &&
                   target.fermilab >= 0,
               "tolerances must be finite and not negative; they are %g (L2) and %g (Fermilab)",
               target.l2, target.fermilab);
    QL_REQUIRE(may_be_absent || target.l2 > 0 || target.fermilab > 0,
               "both tolerances are zero: set the L2 one, the Fermilab one or both");
    return QL_OK;
}

static ql_status solve_on(ql_solver *solver, ql_sites sites, ql_field *x, const ql_field *b,
                          ql_residual target, ql_solve_result *results)
{
    QL_TRY(check_fields(solver, sites, x, b, 1, results));
    QL_TRY(check_target(solver, target, false));
    QL_TRY(ql_solve_fields(solver, sites, x, b, target, results));
    ql_log_results(x->lattice, results, x->shape.count);
    return QL_OK;
}

ql_status ql_solve(ql_solver *solver, ql_field *x, const ql_field *b, ql_residual target,
                   ql_solve_result *results)
{
    return agree(solver, solve_on(solver, QL_ALL_SITES, x, b, target, results));
}

ql_status ql_solve_schur(ql_solver *solver, ql_sites parity, ql_field *x, const ql_field *b,
                         ql_residual target, ql_solve_result *results)
{
    const ql_status status = ql_check_parity(parity);
    return agree(solver,
                 status == QL_OK ? solve_on(solver, parity, x, b, target, results) : status);
}

static ql_status solve_shifts(ql_solver *solver, ql_sites parity, int shift_count,
                              const double *shifts, ql_field *x, const ql_field *b,
                              const ql_residual *targets, ql_solve_result *results)
{
    QL_TRY(ql_check_parity(parity));
    QL_REQUIRE(shift_count > 0 && shifts && targets, "a shifted solve needs shifts and targets");
    QL_TRY(check_fields(solver, parity, x, b, shift_count, results));
    QL_REQUIRE(solver->op->fermion.anti_hermitian,
               "shifts need an action whose hop is anti-Hermitian, such as a staggered one");
    QL_REQUIRE(solver->options.method != QL_METHOD_BICGSTAB,
               "shifts are solved by CG, not by BiCGStab");
    for (int i = 0; i < shift_count; i++) {
        QL_REQUIRE(isfinite(shifts[i]) && shifts[i] >= 0,
                   "a shift is %g: shifts must be finite and not negative", shifts[i]);
        QL_EXPECT_SAME(solver->op->lattice->ranks, shifts[i]);
        QL_TRY(check_target(solver, targets[i], i > 0));
    }
    QL_TRY(ql_solve_shifted_fields(solver, &(ql_shifts){parity, shift_count, shifts, targets}, x, b,
                                   results));
    ql_log_results(x->lattice, results, x->shape.count);
    return QL_OK;
}

ql_status ql_solve_shifts(ql_solver *solver, ql_sites parity, int shift_count, const double *shifts,
                          ql_field *x, const ql_field *b, const ql_residual *targets,
                          ql_solve_result *results)
{
    return agree(solver, solve_shifts(solver, parity, shift_count, shifts, x, b, targets, results));
}

#include "interfaces/milc/link_cache.h"

#include <stdio.h>
#include <stdlib.h>

/* One call's operator, and its input and output on one parity. */
typedef struct {
    const milc_session *session;
    ql_host_layout layout;
    ql_operator *op;
    ql_sites parity;
    ql_field *in, *out;
    ql_solver *solver;
} staggered_call;

static staggered_call begin(const char *name, int host_precision, QudaParity parity,
                            const void *fat, const void *long_links)
{
    staggered_call call = {.session = milc_enter(name)};
    if (parity != QUDA_EVEN_PARITY && parity != QUDA_ODD_PARITY)
        shim_fail("evenodd is %d; it must be even or odd", (int)parity);
    call.parity = parity == QUDA_EVEN_PARITY ? QL_EVEN : QL_ODD;
    call.layout = milc_layout(host_precision);
    call.op = milc_operator(call.session, call.layout, fat, long_links);
    return call;
}

static void make_fields(staggered_call *call, ql_sites in_sites, const void *in, int outputs)
{
    ql_field_shape shape = ql_operator_field_shape(call->op);
    shape.sites = in_sites;
    shim_check(ql_field_create(call->session->lattice, shape, &call->in));
    shim_check(ql_field_import(call->in, 0, in, call->layout));
    shape.sites = call->parity;
    shape.count = outputs;
    shim_check(ql_field_create(call->session->lattice, shape, &call->out));
}

static void make_solver(staggered_call *call, int solve_precision, QudaInvertArgs_t args)
{
    const ql_solver_options options = milc_solver_options(solve_precision, args);
    shim_check(ql_solver_create(call->op, &options, &call->solver));
}

static void finish(staggered_call *call, int outputs, void *const *out)
{
    const milc_session *session = call->session;
    if (session->ranks && session->verbosity >= QUDA_VERBOSE && ql_ranks_own(session->ranks) == 0)
        printf("Quarkline: %s: halo policy %s\n", session->call, ql_operator_halo_policy(call->op));
    for (int i = 0; i < outputs; i++)
        shim_check(ql_field_export(call->out, i, out[i], call->layout));
    ql_solver_destroy(call->solver);
    ql_field_destroy(call->in);
    ql_field_destroy(call->out);
}

void qudaDslash(int host_precision, int solve_precision, QudaInvertArgs_t args, const void *fat,
                const void *long_links, void *src, void *dst, int *iterations)
{
    (void)solve_precision;
    (void)iterations;
    staggered_call call = begin(__func__, host_precision, args.evenodd, fat, long_links);
    make_fields(&call, call.parity == QL_EVEN ? QL_ODD : QL_EVEN, src, 1);
    shim_check(ql_operator_hop(call.op, false, call.parity, call.out, 1, call.in, 0, NULL));
    finish(&call, 1, &dst);
}

void qudaInvert(int host_precision, int solve_precision, double mass, QudaInvertArgs_t args,
                double tolerance, double fermilab_tolerance, const void *fat,
                const void *long_links, void *source, void *solution, double *residual,
                double *fermilab_residual, int *iterations)
{
    staggered_call call = begin(__func__, host_precision, args.evenodd, fat, long_links);
    make_fields(&call, call.parity, source, 1);
    make_solver(&call, solve_precision, args);
    shim_check(ql_field_import(call.out, 0, solution, call.layout));
    shim_check(ql_operator_set_mass(call.op, mass));
    ql_solve_result result;
    shim_check(ql_solve_schur(call.solver, call.parity, call.out, call.in,
                              (ql_residual){tolerance, fermilab_tolerance}, &result));
    milc_report_solve(call.session, "offset", 4 * mass * mass, &result, residual,
                      fermilab_residual);
    *iterations = result.iterations;
    finish(&call, 1, &solution);
}

void qudaMultishiftInvert(int host_precision, int solve_precision, int count, double *offsets,
                          QudaInvertArgs_t args, const double *tolerances,
                          const double *fermilab_tolerances, const void *fat,
                          const void *long_links, void *source, void **solutions, double *residuals,
                          double *fermilab_residuals, int *iterations)
{
    staggered_call call = begin(__func__, host_precision, args.evenodd, fat, long_links);
    make_fields(&call, call.parity, source, count);
    /* MILC asks for no less than single precision here. The default for shifts starts in that. */
    if (args.mixed_precision == 1 && count > 1)
        args.mixed_precision = 2;
    make_solver(&call, solve_precision, args);
    ql_residual *targets = shim_allocate(count, sizeof *targets);
    ql_solve_result *results = shim_allocate(count, sizeof *results);
    for (int i = 0; i < count; i++)
        targets[i] = (ql_residual){tolerances[i], fermilab_tolerances[i]};
    shim_check(ql_solve_shifts(call.solver, call.parity, count, offsets, call.out, call.in, targets,
                               results));
    *iterations = 0;
    for (int i = 0; i < count; i++) {
        milc_report_solve(call.session, "offset", offsets[i], &results[i], &residuals[i],
                          &fermilab_residuals[i]);
        if (results[i].iterations > *iterations)
            *iterations = results[i].iterations;
    }
    free(targets);
    free(results);
    finish(&call, count, solutions);
}

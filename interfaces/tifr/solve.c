#include "interfaces/tifr/arrays.h"
#include "interfaces/tifr/history.h"

#include <math.h>
#include <omp.h>

/* One call. The library solves for `b`, which is the caller's source times `source_factor`. */
typedef struct {
    tifr_session *session;
    quda_invert_param *p;
    double started, source_factor;
    tifr_system system;
    ql_solver_options options;
    ql_field *x, *b;
} solve_call;

/* The route to a solution is the library's choice, but what QUDA refuses stays refused. */
static void check_types(const quda_invert_param *p, const tifr_system *system)
{
    TIFR_ONE_OF(p, solution_type, QUDA_MAT_SOLUTION, QUDA_MATDAG_MAT_SOLUTION, QUDA_MATPC_SOLUTION);
    if (!tifr_is_staggered(p)) {
        TIFR_ONE_OF(p, solution_type, QUDA_MAT_SOLUTION, QUDA_MATPC_SOLUTION);
        TIFR_REQUIRE(!system->symmetric, p, matpc_type, "asymmetric for a clover solve");
        if (system->sites == QL_ALL_SITES)
            TIFR_REQUIRE(p->solve_type >= 0 && p->solve_type <= QUDA_NORMERR_PC_SOLVE, p,
                         solve_type, "a QudaSolveType");
        else
            TIFR_ONE_OF(p, solve_type, QUDA_DIRECT_PC_SOLVE, QUDA_NORMOP_PC_SOLVE,
                        QUDA_NORMERR_PC_SOLVE);
    } else if (system->sites != QL_ALL_SITES) {
        TIFR_ONE_OF(p, solve_type, QUDA_DIRECT_PC_SOLVE);
    } else if (TIFR_ONE_OF(p, solve_type, QUDA_DIRECT_PC_SOLVE, QUDA_DIRECT_SOLVE,
                           QUDA_NORMOP_SOLVE, QUDA_NORMERR_SOLVE) == QUDA_DIRECT_PC_SOLVE) {
        TIFR_ONE_OF(p, matpc_type, QUDA_MATPC_EVEN_EVEN, QUDA_MATPC_ODD_ODD);
    }
    TIFR_REQUIRE(p->residual_type > 0 && p->residual_type < 2 * QUDA_HEAVY_QUARK_RESIDUAL, p,
                 residual_type, "a sum of QudaResidualType constants");
}

static solve_call begin(tifr_session *session, quda_invert_param *p, const void *b)
{
    solve_call call = {session, p, omp_get_wtime(), .options = tifr_solver_options(p)};
    call.system = tifr_system_of(session, p);
    check_types(p, &call.system);
    call.options.dagger = call.system.dagger;
    call.source_factor = 1 / call.system.factor;
    if (tifr_is_staggered(p)) {
        p->Ls = 1;
        if (tifr_normalisation(p) == QUDA_KAPPA_NORMALIZATION)
            call.source_factor =
                pow(2 * p->mass, 1 + (p->solution_type == QUDA_MATDAG_MAT_SOLUTION));
    }
    call.b = tifr_import_vector(session, p, call.system.sites, b);
    if (call.source_factor != 1)
        shim_check(
            ql_field_combine(call.b, call.system.sites, call.source_factor, call.b, 0, NULL));
    return call;
}

static double source_norm(const solve_call *call, ql_sites sites)
{
    double product[2];
    shim_check(ql_field_dot(call->b, sites, call->b, &product));
    return sqrt(product[0]);
}

/* What QUDA's residuals and action are, over those of the library's system. */
static double quda_factor(const solve_call *call)
{
    if (tifr_is_staggered(call->p))
        return 1;
    const bool squared =
        call->system.sites != QL_ALL_SITES && call->p->dslash_type == QUDA_WILSON_DSLASH;
    return pow(2 * call->p->kappa, 1 + squared);
}

/* `shift` counts from 1, and is 0 for a single solve. */
static ql_residual target_of(const solve_call *call, int shift)
{
    const quda_invert_param *p = call->p;
    const char *name = shift ? "tol_offset" : "tol";
    ql_residual target = {0};
    if (p->residual_type & QUDA_HEAVY_QUARK_RESIDUAL)
        target.fermilab = tifr_real(shift ? "tol_hq_offset" : "tol_hq", shift,
                                    shift ? p->tol_hq_offset[shift - 1] : p->tol_hq, 0) /
                          fabs(quda_factor(call));
    if (p->residual_type != QUDA_HEAVY_QUARK_RESIDUAL)
        target.l2 = tifr_real(name, shift, shift ? p->tol_offset[shift - 1] : p->tol, 0);
    if (target.l2 > 0 && p->residual_type & QUDA_L2_ABSOLUTE_RESIDUAL) {
        const double norm =
            fabs(quda_factor(call)) * (p->solver_normalization == QUDA_SOURCE_NORMALIZATION
                                           ? fabs(call->source_factor)
                                           : source_norm(call, call->system.sites));
        if (norm > 1 || (norm > 0 && !(p->residual_type & QUDA_L2_RELATIVE_RESIDUAL)))
            target.l2 /= norm;
    }
    if (target.l2 == 0 && target.fermilab == 0) {
        if (!shift)
            tifr_refuse(p->residual_type == QUDA_HEAVY_QUARK_RESIDUAL ? "tol_hq" : name, 0,
                        "positive");
        target.l2 = p->cuda_prec == QUDA_SINGLE_PRECISION ? 1e-6 : 1e-12;
    }
    return target;
}

/* The caller need not look at the residuals, so a solve that falls short is always mentioned. */
static void report(const solve_call *call, const char *parameter, double value,
                   ql_solve_result result, double *residual, double *heavy_quark_residual)
{
    tifr_session *session = call->session;
    *residual = result.residual.l2;
    *heavy_quark_residual = result.residual.fermilab *= fabs(quda_factor(call));
    if (result.iterations > call->p->iter)
        call->p->iter = result.iterations;
    if (result.converged && call->p->verbosity < QUDA_SUMMARIZE)
        return;
    if (!session->device_announced)
        shim_print_device(session->ranks, session->lattice);
    session->device_announced = true;
    shim_print_solve(session->ranks, parameter, value, &result);
}

/* A batch's dot products pair its vectors one to one, so the source is repeated to match. */
static void compute_action(const solve_call *call, const void *host_source, const double *weights)
{
    const ql_field_shape shape = ql_field_get_shape(call->x);
    ql_field *sources = shape.count == 1 ? NULL
                                         : tifr_import_copies(call->session, call->p, shape.sites,
                                                              host_source, shape.count);
    double products[QUDA_MAX_MULTI_SHIFT][2];
    shim_check(ql_field_dot(sources ? sources : call->b, shape.sites, call->x, products));
    const double factor = quda_factor(call) * (sources ? call->source_factor : 1);
    for (int part = 0; part < 2; part++) {
        call->p->action[part] = 0;
        for (int k = 0; k < shape.count; k++)
            call->p->action[part] += factor * weights[k] * products[k][part];
    }
    ql_field_destroy(sources);
}

/* The usual nominal count, of the hops alone. */
static double gigaflops(const solve_call *call)
{
    const int type = call->p->dslash_type;
    const int per_site = type == QUDA_STAGGERED_DSLASH ? 570
                         : type == QUDA_ASQTAD_DSLASH  ? 1146
                                                       : 1320;
    const int products = tifr_is_staggered(call->p) && call->options.method == QL_METHOD_CG ? 1 : 2;
    return 1e-9 * tifr_global_volume(call->session) * per_site * products * call->p->iter;
}

static void finish(const solve_call *call, void *x, bool drop_resident)
{
    quda_invert_param *p = call->p;
    if (p->make_resident_solution || drop_resident)
        tifr_replace_field(&call->session->solutions, p->make_resident_solution ? call->x : NULL);
    if (!p->make_resident_solution) {
        tifr_export_vectors(call->session, p, call->x, x);
        ql_field_destroy(call->x);
    }
    ql_field_destroy(call->b);
    p->gflops = gigaflops(call);
    p->secs = omp_get_wtime() - call->started;
}

static ql_solve_result solve_on(const solve_call *call, ql_sites sites, ql_residual target)
{
    tifr_system system = call->system;
    system.sites = sites;
    if (tifr_wants_history(call->p))
        tifr_guess_from_history(call->p, &system, call->x, call->b);
    ql_solver *solver = NULL;
    ql_solve_result result;
    shim_check(ql_solver_create(system.op, &call->options, &solver));
    shim_check(sites == QL_ALL_SITES
                   ? ql_solve(solver, call->x, call->b, target, &result)
                   : ql_solve_schur(solver, sites, call->x, call->b, target, &result));
    ql_solver_destroy(solver);
    return result;
}

/* A staggered M^+ M is S on each parity. */
static ql_solve_result solve_each_parity(const solve_call *call, ql_residual target)
{
    const ql_solve_result even = solve_on(call, QL_EVEN, target),
                          odd = solve_on(call, QL_ODD, target);
    const double angle = atan2(source_norm(call, QL_ODD), source_norm(call, QL_EVEN));
    return (ql_solve_result){
        .converged = even.converged && odd.converged,
        .iterations = even.iterations + odd.iterations,
        .residual = {hypot(even.residual.l2 * cos(angle), odd.residual.l2 * sin(angle)),
                     hypot(even.residual.fermilab, odd.residual.fermilab) * M_SQRT1_2}};
}

void invert_quda_(void *x, const void *b, quda_invert_param *p)
{
    solve_call call = begin(tifr_enter_with_invert("invert_quda", p), p, b);
    const ql_sites sites = call.system.sites;
    const ql_residual target = target_of(&call, 0);
    call.options.use_guess = p->use_init_guess || tifr_wants_history(p);
    call.x = p->use_init_guess && !tifr_wants_history(p)
                 ? tifr_import_vector(call.session, p, sites, x)
                 : tifr_new_field(call.session, p, sites, 1);
    p->iter = 0;
    report(&call, tifr_is_staggered(p) ? "mass" : "kappa",
           tifr_is_staggered(p) ? p->mass : p->kappa,
           p->solution_type == QUDA_MATDAG_MAT_SOLUTION ? solve_each_parity(&call, target)
                                                        : solve_on(&call, sites, target),
           &p->true_res[0], &p->true_res_hq[0]);
    tifr_remember(call.session, p, call.x);
    if (p->compute_action)
        compute_action(&call, b, (double[QUDA_MAX_MULTI_SHIFT]){1});
    finish(&call, x, p->use_resident_solution);
}

void invert_multishift_quda_(void *x, const void *b, quda_invert_param *p)
{
    tifr_session *session = tifr_enter_with_invert("invert_multishift_quda", p);
    TIFR_ONE_OF(p, dslash_type, QUDA_STAGGERED_DSLASH, QUDA_ASQTAD_DSLASH);
    TIFR_ONE_OF(p, solution_type, QUDA_MATPC_SOLUTION);
    TIFR_ONE_OF(p, inv_type, QUDA_CG_INVERTER);
    const int count = tifr_offset_count(p, p->compute_action);
    for (int k = 0; k < count; k++)
        tifr_real("offset", k + 1, p->offset[k], 0);
    p->mass = sqrt(p->offset[0] / 4);
    solve_call call = begin(session, p, b);
    ql_residual targets[QUDA_MAX_MULTI_SHIFT];
    ql_solve_result results[QUDA_MAX_MULTI_SHIFT];
    for (int k = 0; k < count; k++)
        targets[k] = target_of(&call, k + 1);
    tifr_replace_field(&session->solutions, NULL);
    call.x = tifr_new_field(session, p, call.system.sites, count);
    ql_solver *solver = NULL;
    shim_check(ql_solver_create(call.system.op, &call.options, &solver));
    shim_check(ql_solve_shifts(solver, call.system.sites, count, p->offset, call.x, call.b, targets,
                               results));
    ql_solver_destroy(solver);
    p->iter = 0;
    for (int k = 0; k < count; k++) {
        report(&call, "offset", p->offset[k], results[k], &p->true_res_offset[k],
               &p->true_res_hq_offset[k]);
        p->iter_res_offset[k] = p->true_res_offset[k];
    }
    if (p->compute_action)
        compute_action(&call, b, p->residue);
    finish(&call, x, true);
}

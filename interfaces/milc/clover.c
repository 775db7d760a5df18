/* MILC's A - kappa H is 2 kappa M, for the clover operator M whose site term is A / (2 kappa). */
#include "interfaces/milc/link_cache.h"

#include <math.h>

/* MILC builds its arrays again for each of a propagator's twelve solves. */
static struct {
    ql_operator *op;
    XXH128_hash_t key;
    double kappa;
} cached;

static void forget_operator(void)
{
    ql_operator_destroy(cached.op);
    cached.op = NULL;
}

static ql_operator *operator_for(const milc_session *session, ql_host_layout layout, double kappa,
                                 const void *host_links, const void *clover)
{
    if (!host_links || !clover)
        shim_fail("the links or the clover term are NULL");
    if (!isfinite(kappa) || kappa == 0)
        shim_fail("kappa is %g; it must be finite and not 0", kappa);
    const bool changed =
        milc_contents_changed(session, layout, &cached.key, (const void *[]){host_links, clover});
    if (cached.op && !changed && kappa == cached.kappa)
        return cached.op;
    forget_operator();
    milc_at_finalize(forget_operator);
    ql_links *links = NULL;
    ql_field *blocks = NULL;
    shim_check(ql_links_create(session->lattice, 3, &links));
    shim_check(ql_links_import(links, host_links, layout));
    shim_check(ql_field_create(session->lattice,
                               (ql_field_shape){2, 18, 1, QL_ALL_SITES, QL_DOUBLE}, &blocks));
    shim_check(ql_field_import(blocks, 0, clover, layout));
    const ql_setting settings[] = {{"links", .links = links},
                                   {"boundary", .value = {0}},
                                   {"mass", .value = {-4}},
                                   {"blocks", .field = blocks},
                                   {"blocks-factor", .value = {1 / (2 * kappa)}},
                                   {0}};
    shim_check(ql_operator_create(session->lattice, "clover", settings, &cached.op));
    cached.kappa = kappa;
    ql_links_destroy(links);
    ql_field_destroy(blocks);
    return cached.op;
}

void qudaCloverInvert(int host_precision, int solve_precision, double kappa, double coefficient,
                      QudaInvertArgs_t args, double tolerance, double fermilab_tolerance,
                      const void *links, void *clover, void *clover_inverse, void *source,
                      void *solution, double *residual, double *fermilab_residual, int *iterations)
{
    (void)coefficient;
    (void)clover_inverse;
    const milc_session *session = milc_enter(__func__);
    const ql_host_layout layout = milc_layout(host_precision);
    ql_operator *op = operator_for(session, layout, kappa, links, clover);
    ql_solver_options options = milc_solver_options(solve_precision, args);
    options.use_guess = false;
    options.expected_sources = 12;
    ql_solver *solver = NULL;
    ql_field *b = NULL, *x = NULL;
    shim_check(ql_solver_create(op, &options, &solver));
    shim_check(ql_field_create(session->lattice, ql_operator_field_shape(op), &b));
    shim_check(ql_field_create(session->lattice, ql_operator_field_shape(op), &x));
    shim_check(ql_field_import(b, 0, source, layout));
    shim_check(ql_field_combine(b, QL_ALL_SITES, 1 / (2 * kappa), b, 0, NULL));
    /* The residual is now smaller than MILC's by the same factor as the source. */
    const double factor = fabs(2 * kappa);
    ql_solve_result result;
    shim_check(
        ql_solve(solver, x, b, (ql_residual){tolerance, fermilab_tolerance / factor}, &result));
    result.residual.fermilab *= factor;
    milc_report_solve(session, "kappa", kappa, &result, residual, fermilab_residual);
    *iterations = result.iterations;
    shim_check(ql_field_export(x, 0, solution, layout));
    ql_solver_destroy(solver);
    ql_field_destroy(b);
    ql_field_destroy(x);
}

/* What a preconditioner would hold lives with the cached operator, which follows the links. */
#include "interfaces/milc/link_cache.h"

void *qudaMultigridCreate(int host_precision, int solve_precision, double mass,
                          QudaInvertArgs_t args, const void *fat, const void *long_links,
                          const char *parameter_file)
{
    static char token;
    (void)solve_precision;
    (void)mass;
    (void)args;
    (void)parameter_file;
    milc_operator(milc_enter(__func__), milc_layout(host_precision), fat, long_links);
    return &token;
}

void qudaMultigridDestroy(void *handle)
{
    (void)handle;
}

void qudaInvertMG(int host_precision, int solve_precision, double mass, QudaInvertArgs_t args,
                  double tolerance, double fermilab_tolerance, const void *fat,
                  const void *long_links, void *handle, int rebuild, void *source, void *solution,
                  double *residual, double *fermilab_residual, int *iterations)
{
    (void)handle;
    (void)rebuild;
    const milc_session *session = milc_enter(__func__);
    const ql_host_layout layout = milc_layout(host_precision);
    const ql_solver_options options = milc_solver_options(solve_precision, args);
    ql_operator *op = milc_operator(session, layout, fat, long_links);
    ql_field *fields[2] = {NULL, NULL};
    const void *const hosts[2] = {solution, source};
    for (int i = 0; i < 2; i++) {
        shim_check(ql_field_create(session->lattice, ql_operator_field_shape(op), &fields[i]));
        shim_check(ql_field_import(fields[i], 0, hosts[i], layout));
    }
    ql_solver *solver = NULL;
    ql_solve_result result;
    shim_check(ql_operator_set_mass(op, mass));
    shim_check(ql_solver_create(op, &options, &solver));
    shim_check(ql_solve(solver, fields[0], fields[1], (ql_residual){tolerance, fermilab_tolerance},
                        &result));
    shim_check(ql_field_export(fields[0], 0, solution, layout));
    milc_report_solve(session, "mass", mass, &result, residual, fermilab_residual);
    *iterations = result.iterations;
    ql_solver_destroy(solver);
    ql_field_destroy(fields[0]);
    ql_field_destroy(fields[1]);
}

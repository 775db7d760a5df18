#include "interfaces/milc/link_cache.h"

#include <math.h>
#include <quarkline/eigen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct {
    const void *fat, *long_links;
    QudaPrecision precision;
} loaded;

QudaGaugeParam newQudaGaugeParam(void)
{
    return (QudaGaugeParam){0};
}

QudaInvertParam newQudaInvertParam(void)
{
    return (QudaInvertParam){0};
}

QudaEigParam newQudaEigParam(void)
{
    return (QudaEigParam){0};
}

void loadGaugeQuda(void *links, QudaGaugeParam *parameters)
{
    milc_enter(__func__);
    if (!links || !parameters)
        shim_fail("the links or their parameters are NULL");
    const bool are_long = parameters->type == QUDA_ASQTAD_LONG_LINKS;
    if (are_long && (!loaded.fat || parameters->cpu_prec != loaded.precision))
        shim_fail("long links must follow fat links of the same precision");
    loaded.fat = are_long ? loaded.fat : links;
    loaded.long_links = are_long ? links : NULL;
    loaded.precision = parameters->cpu_prec;
}

/* MILC's tolerance was chosen for other solvers, and can be below what rounding allows. */
static ql_eigen_options options_for(const QudaEigParam *parameters, int count)
{
    const double least_tolerance = 1e-12;
    return (ql_eigen_options){.tolerance = fmax(parameters->tol, least_tolerance),
                              .basis_size = (int)fmax(parameters->n_kr, 1.5 * count + 16)};
}

static void report(const milc_session *session, const QudaEigParam *parameters,
                   const ql_eigen_result *result)
{
    if (!result->converged && parameters->require_convergence)
        shim_fail("not converged: the largest residual is %.3e after %ld applications of -D^2",
                  result->residual, result->applications);
    if ((!result->converged || session->verbosity >= QUDA_SUMMARIZE) &&
        ql_ranks_own(session->ranks) == 0)
        printf("Quarkline: %s: %s after %ld applications of -D^2: largest residual %.3e\n",
               session->call, result->converged ? "converged" : "NOT CONVERGED",
               result->applications, result->residual);
}

/* Fills every `stride`-th pair of the first `total`. */
static void solve_parity(const milc_session *session, ql_operator *op,
                         const QudaEigParam *parameters, ql_sites parity, int total, int stride,
                         void **vectors, double _Complex *values)
{
    ql_field_shape shape = ql_operator_field_shape(op);
    shape.sites = parity;
    shape.count = (total + stride - 1) / stride;
    const ql_eigen_options options = options_for(parameters, shape.count);
    double *found = shim_allocate(shape.count, sizeof *found);
    ql_field *field = NULL;
    ql_eigen_result result;
    shim_check(ql_field_create(session->lattice, shape, &field));
    shim_check(ql_eigensolve(op, parity, &options, field, found, &result));
    report(session, parameters, &result);
    const ql_host_layout layout = milc_layout(parameters->invert_param->cpu_prec);
    for (int i = 0, place = 0; i < shape.count; i++, place += stride) {
        if (!parameters->use_pc)
            memset(vectors[place], 0, session->volume * 6 * shim_real_bytes(layout.precision));
        shim_check(ql_field_export(field, i, vectors[place], layout));
        values[place] = found[i];
    }
    ql_field_destroy(field);
    free(found);
}

void eigensolveQuda(void **vectors, double _Complex *values, QudaEigParam *parameters)
{
    const milc_session *session = milc_enter(__func__);
    if (!vectors || !values || !parameters || !parameters->invert_param)
        shim_fail("the vectors, the values or the parameters are NULL");
    const QudaInvertParam *about = parameters->invert_param;
    if (about->dslash_type == QUDA_LAPLACE_DSLASH)
        shim_fail("only staggered operators are served, not the Laplacian");
    if (!loaded.fat)
        shim_fail("no links have been given to loadGaugeQuda");
    const int count = parameters->n_conv;
    if (count < 1)
        shim_fail("%d eigenpairs are wanted; it must be at least one", count);
    ql_operator *op =
        milc_operator(session, milc_layout(loaded.precision), loaded.fat,
                      about->dslash_type == QUDA_ASQTAD_DSLASH ? loaded.long_links : NULL);
    if (parameters->use_pc) {
        solve_parity(session, op, parameters,
                     about->matpc_type == QUDA_MATPC_ODD_ODD ? QL_ODD : QL_EVEN, count, 1, vectors,
                     values);
        return;
    }
    for (int parity = 0; parity < 2 && parity < count; parity++)
        solve_parity(session, op, parameters, parity, count - parity, 2, vectors + parity,
                     values + parity);
}

/* What a staggered solve at 16^3 x 32 costs through TIFR's entry points and through the C API, in
 * turns in one process. The field is quenched at beta 6.0, and the TIFR arrays are padded. */
#include "interfaces/tifr/entry_points.h"

#include <math.h>
#include <omp.h>
#include <quarkline/gauge.h>
#include <stdio.h>
#include <stdlib.h>

enum { L = 16, T = 32, VOLUME = L * L * L * T, SLICE = L * L * L / 2, PAD = L * L, ROUNDS = 9 };
enum { PADDED_VOLUME = VOLUME / L * (L + 4) };

static double links[VOLUME][4][3][3][2], tifr_links[4][PADDED_VOLUME][3][3][2];
static double source[VOLUME][6];
static double tifr_source[PADDED_VOLUME][6], tifr_solution[PADDED_VOLUME][6];
static const ql_host_layout layout = {.order = QL_ORDER_EVEN_ODD};

static void check(ql_status status)
{
    if (status == QL_OK)
        return;
    fprintf(stderr, "%s\n", ql_last_error());
    exit(EXIT_FAILURE);
}

static ql_operator *make_operator(ql_lattice *lattice)
{
    ql_links *u = NULL;
    ql_operator *op = NULL;
    check(ql_links_create(lattice, 3, &u));
    for (uint32_t sweep = 0; sweep < 20; sweep++)
        check(ql_gauge_heat_bath(u, (ql_heat_bath){6.0, 1, sweep, 1}));
    check(ql_links_export(u, links, layout));
    const ql_setting settings[] = {{"links", .links = u}, {"phases", .text = "tifr"}, {0}};
    check(ql_operator_create(lattice, "staggered", settings, &op));
    ql_links_destroy(u);
    return op;
}

static void start_tifr(void)
{
    for (int site = 0; site < VOLUME; site++) {
        const int padded = site + (site / SLICE * 2 + 1) * PAD;
        for (int k = 0; k < 72; k++)
            tifr_links[k / 18][padded][k / 2 % 3][k / 6 % 3][k % 2] =
                links[site][k / 18][k / 6 % 3][k / 2 % 3][k % 2];
        for (int k = 0; k < 6; k++)
            tifr_source[padded][k] = source[site][k] = drand48() - 0.5;
    }
    quda_gauge_param g;
    new_quda_gauge_param_(&g);
    g.x[0] = g.x[1] = g.x[2] = L;
    g.x[3] = T;
    g.link_type = QUDA_WILSON_LINKS;
    g.gauge_order = QUDA_TIFR_PADDED_GAUGE_ORDER;
    g.cpu_prec = QUDA_DOUBLE_PRECISION;
    g.t_boundary = QUDA_ANTI_PERIODIC_T;
    g.staggered_phase_type = QUDA_STAGGERED_PHASE_TIFR;
    init_quda_(&(int){-1});
    load_gauge_quda_(tifr_links, &g);
    apply_staggered_phase_quda_();
}

static int solve_through_tifr(double mass)
{
    quda_invert_param p;
    new_quda_invert_param_(&p);
    p.dslash_type = QUDA_STAGGERED_DSLASH;
    p.inv_type = QUDA_CG_INVERTER;
    p.solution_type = QUDA_MATPC_SOLUTION;
    p.solve_type = QUDA_DIRECT_PC_SOLVE;
    p.matpc_type = QUDA_MATPC_EVEN_EVEN;
    p.dagger = QUDA_DAG_NO;
    p.mass_normalization = QUDA_MASS_NORMALIZATION;
    p.dirac_order = QUDA_TIFR_PADDED_DIRAC_ORDER;
    p.cpu_prec = QUDA_DOUBLE_PRECISION;
    p.mass = mass;
    p.tol = 1e-10;
    p.maxiter = 10000;
    invert_quda_(tifr_solution, tifr_source, &p);
    return p.iter;
}

/* The C API is timed on ql_solve_schur alone, with its fields already in place. */
static void compare(ql_operator *op, ql_field *x, const ql_field *b, double mass)
{
    ql_solver *solver = NULL;
    ql_solve_result result;
    check(ql_operator_set_mass(op, mass));
    check(ql_solver_create(op, NULL, &solver));
    double best[2] = {INFINITY, INFINITY};
    int iterations = 0;
    for (int round = 0; round < ROUNDS; round++) {
        const double start = omp_get_wtime();
        check(ql_solve_schur(solver, QL_EVEN, x, b, (ql_residual){.l2 = 1e-10}, &result));
        const double middle = omp_get_wtime();
        iterations = solve_through_tifr(mass);
        best[1] = fmin(best[1], omp_get_wtime() - middle);
        best[0] = fmin(best[0], middle - start);
    }
    printf("mass %g: C API %.4f s (%d iterations), TIFR %.4f s (%d): %+.1f%%\n", mass, best[0],
           result.iterations, best[1], iterations, 100 * (best[1] / best[0] - 1));
    ql_solver_destroy(solver);
}

int main(void)
{
    ql_lattice *lattice = NULL;
    ql_field *b = NULL, *x = NULL;
    check(ql_lattice_create((int[]){L, L, L, T}, QL_DEVICE_AUTO, &lattice));
    printf("%s\n", ql_lattice_device_description(lattice));
    ql_operator *op = make_operator(lattice);
    start_tifr();
    const ql_field_shape shape = {1, 3, 1, QL_EVEN, QL_DOUBLE};
    check(ql_field_create(lattice, shape, &b));
    check(ql_field_create(lattice, shape, &x));
    check(ql_field_import(b, 0, source, layout));
    compare(op, x, b, 0.1);
    compare(op, x, b, 0.025);
    end_quda_();
    ql_field_destroy(b);
    ql_field_destroy(x);
    ql_operator_destroy(op);
    ql_lattice_destroy(lattice);
    return 0;
}

/* What a staggered solve costs through TIFR's entry points and through the C API, in turns in one
 * process. The field is quenched at beta 6.0, and the TIFR arrays are padded.
 *
 * Usage: tifr_overhead [XxYxZxT], by default 16x16x16x32. */
#include "interfaces/tifr/entry_points.h"

#include <math.h>
#include <omp.h>
#include <quarkline/gauge.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROUNDS = 5 };

static int extents[4] = {16, 16, 16, 32};
static size_t volume, padded_volume;
static double (*links)[4][3][3][2], (*tifr_links)[3][3][2];
static double (*source)[6], (*tifr_source)[6], (*tifr_solution)[6];
static const ql_host_layout layout = {.order = QL_ORDER_EVEN_ODD};

static void check(ql_status status)
{
    if (status == QL_OK)
        return;
    fprintf(stderr, "%s\n", ql_last_error());
    exit(EXIT_FAILURE);
}

static void *allocate(size_t count, size_t bytes)
{
    void *memory = calloc(count, bytes);
    if (memory)
        return memory;
    perror("tifr_overhead");
    exit(EXIT_FAILURE);
}

static void make_arrays(void)
{
    volume = (size_t)extents[0] * extents[1] * extents[2] * extents[3];
    padded_volume = volume / extents[2] * (extents[2] + 4);
    links = allocate(volume, sizeof *links);
    source = allocate(volume, sizeof *source);
    tifr_links = allocate(4 * padded_volume, sizeof *tifr_links);
    tifr_source = allocate(padded_volume, sizeof *tifr_source);
    tifr_solution = allocate(padded_volume, sizeof *tifr_solution);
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
    const size_t pad = (size_t)extents[0] * extents[1], slice = pad * extents[2] / 2;
    for (size_t site = 0; site < volume; site++) {
        const size_t padded = site + (site / slice * 2 + 1) * pad;
        for (int k = 0; k < 72; k++)
            tifr_links[k / 18 * padded_volume + padded][k / 2 % 3][k / 6 % 3][k % 2] =
                links[site][k / 18][k / 6 % 3][k / 2 % 3][k % 2];
        for (int k = 0; k < 6; k++)
            tifr_source[padded][k] = source[site][k] = drand48() - 0.5;
    }
    quda_gauge_param g;
    new_quda_gauge_param_(&g);
    for (int mu = 0; mu < 4; mu++)
        g.x[mu] = extents[mu];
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

int main(int argc, char **argv)
{
    char *at = argc > 1 ? argv[1] : NULL;
    for (int mu = 0; at && mu < 4; mu++, at += *at == 'x')
        extents[mu] = (int)strtol(at, &at, 10);
    ql_lattice *lattice = NULL;
    ql_field *b = NULL, *x = NULL;
    check(ql_lattice_create(extents, QL_DEVICE_AUTO, &lattice));
    make_arrays();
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

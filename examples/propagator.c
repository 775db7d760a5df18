/* Solves for a HISQ propagator on a quenched field, and prints its pion correlator. */
#include <quarkline/gauge.h>
#include <quarkline/quarkline.h>
#include <stdio.h>
#include <stdlib.h>

enum { L = 4, T = 8, SLICE_REALS = L * L * L * 3 * 2 };

static void check(ql_status status)
{
    if (status == QL_OK)
        return;
    fprintf(stderr, "%s\n", ql_last_error());
    exit(EXIT_FAILURE);
}

int main(void)
{
    ql_lattice *lattice = NULL;
    ql_links *links = NULL;
    check(ql_lattice_create((int[]){L, L, L, T}, QL_DEVICE_AUTO, &lattice));
    check(ql_links_create(lattice, 3, &links));
    for (uint32_t sweep = 0; sweep < 20; sweep++)
        check(ql_gauge_heat_bath(links, (ql_heat_bath){6.0, 1, sweep, 4}));

    ql_operator *op = NULL;
    ql_solver *solver = NULL;
    const ql_setting settings[] = {{"links", .links = links}, {"mass", .value = {0.05}}, {0}};
    check(ql_operator_create(lattice, "hisq", settings, &op));
    check(ql_solver_create(op, NULL, &solver));

    /* One batch of three point sources, one for each colour. */
    static double host[T][SLICE_REALS];
    const ql_host_layout packed = {.precision = QL_DOUBLE, .order = QL_ORDER_LEXICOGRAPHIC};
    ql_field_shape shape = ql_operator_field_shape(op);
    shape.count = 3;
    ql_field *x = NULL, *b = NULL;
    check(ql_field_create(lattice, shape, &x));
    check(ql_field_create(lattice, shape, &b));
    for (int colour = 0; colour < 3; colour++) {
        host[0][2L * colour] = 1;
        check(ql_field_import(b, colour, host, packed));
        host[0][2L * colour] = 0;
    }
    ql_solve_result results[3];
    check(ql_solve(solver, x, b, (ql_residual){.l2 = 1e-10}, results));

    double pion[T] = {0};
    for (int colour = 0; colour < 3; colour++) {
        printf("colour %d %s after %d iterations\n", colour,
               results[colour].converged ? "converged" : "failed", results[colour].iterations);
        check(ql_field_export(x, colour, host, packed));
        for (int t = 0; t < T; t++)
            for (int i = 0; i < SLICE_REALS; i++)
                pion[t] += host[t][i] * host[t][i];
    }
    for (int t = 0; t < T; t++)
        printf("%d %.6e\n", t, pion[t]);

    ql_field_destroy(x);
    ql_field_destroy(b);
    ql_solver_destroy(solver);
    ql_operator_destroy(op);
    ql_links_destroy(links);
    ql_lattice_destroy(lattice);
    return EXIT_SUCCESS;
}

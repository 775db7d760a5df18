/* Links that change under a lattice that has already kept copies and halos of them. */
#include "tests/ranks/checks/world.h"
#include "tests/support/naive_dynamics.h"

#include <math.h>
#include <quarkline/gauge.h>

static void import(const world *w, ql_lattice *lattice, ql_links *links, const matrix *whole)
{
    OK(ql_links_import(
        links, own_part(w->shape, ql_lattice_block(lattice), false, whole, 4 * sizeof(matrix)),
        (ql_host_layout){0}));
}

/* Solutions for each of two actions in each inner precision, one after another. */
enum { SOLVES = 8 };
static number *solve_all(const world *w, ql_lattice *lattice, const ql_links *links,
                         const number *source)
{
    const size_t room = 12UL * volume_of(w->shape);
    number *all = allocate(SOLVES * room, sizeof *all);
    for (int i = 0; i < SOLVES; i++) {
        const ql_setting settings[] = {{"links", .links = links}, {"mass", .value = {2}}, {0}};
        ql_operator *op = NULL;
        ql_solver *solver = NULL;
        ql_field *x = NULL;
        ql_field *b = NULL;
        ql_solve_result result;
        OK(ql_operator_create(lattice, i / 4 ? "hisq" : "wilson", settings, &op));
        OK(ql_solver_create(op, &(ql_solver_options){.inner_precision = QL_INNER_HALF + i % 4},
                            &solver));
        OK(ql_field_create(lattice, ql_operator_field_shape(op), &x));
        OK(ql_field_create(lattice, ql_operator_field_shape(op), &b));
        OK(ql_field_import(b, 0, source, (ql_host_layout){0}));
        OK(ql_solve(solver, x, b, (ql_residual){1e-5, 0}, &result));
        OK(ql_field_export(x, 0, all + i * room, (ql_host_layout){0}));
        CHECK(result.converged);
        ql_field_destroy(x);
        ql_field_destroy(b);
        ql_solver_destroy(solver);
        ql_operator_destroy(op);
    }
    return all;
}

static void check_plaquette(box shape, const ql_links *links, const matrix *whole)
{
    double expected = 0;
    for (int site = 0; site < volume_of(shape); site++)
        for (int mu = 2; mu <= 4; mu++)
            for (int nu = 1; nu < mu; nu++)
                expected +=
                    creal(trace(path_product(shape, whole, site, 4, (int[]){mu, nu, -mu, -nu})));
    ql_plaquette found;
    OK(ql_gauge_plaquette(links, &found));
    BELOW(fabs(found.all - expected / (18 * volume_of(shape))), 1e-14);
}

RANK_CHECK(changed_links)
{
    const matrix *u = random_links(w->shape, 1), *p = random_momenta(w->shape);
    const number *source = random_numbers(12UL * volume_of(w->shape));
    ql_lattice *used = NULL, *fresh = NULL;
    ql_links *links = NULL, *momenta = NULL, *copy = NULL;
    OK(ql_lattice_create_on(w->partition, w->shape.extent, QL_DEVICE_AUTO, &used));
    OK(ql_links_create(used, 3, &links));
    OK(ql_links_create(used, 3, &momenta));
    import(w, used, links, u);
    import(w, used, momenta, p);
    solve_all(w, used, links, source);
    check_plaquette(w->shape, links, u);
    OK(ql_gauge_update(links, momenta, 0.3, QL_EXPONENTIAL_EXACT));
    check_plaquette(w->shape, links, moved_links(w->shape, u, p, 0.3, 40));

    matrix *own = allocate(volume_of(w->shape), 4 * sizeof *own);
    OK(ql_links_export(links, own, (ql_host_layout){0}));
    OK(ql_lattice_create_on(w->partition, w->shape.extent, QL_DEVICE_AUTO, &fresh));
    OK(ql_links_create(fresh, 3, &copy));
    OK(ql_links_import(copy, own, (ql_host_layout){0}));
    CHECK(relative_error(12UL * SOLVES * volume_of(w->shape), solve_all(w, used, links, source),
                         solve_all(w, fresh, copy, source)) == 0);
    ql_links_destroy(links);
    ql_links_destroy(momenta);
    ql_links_destroy(copy);
    ql_lattice_destroy(used);
    ql_lattice_destroy(fresh);
}

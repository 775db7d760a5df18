/* The staggered forces against finite differences of naive actions. */
#include "tests/support/fixture.h"
#include "tests/support/naive_dynamics.h"

#include <math.h>
#include <quarkline/gauge.h>
#include <quarkline/staggered.h>

/* More vectors than a batch, and not a multiple of three. */
enum { VOLUME = 2 * 4 * 2 * 4, LINKS = 4 * VOLUME, LENGTH = 3 * VOLUME, VECTORS = 14 };
static const box shape = {{2, 4, 2, 4}};

static fixture f;
static const matrix *u;
static const number *x;
static ql_force_vectors vectors;
static ql_hisq_weights weights[VECTORS];
static ql_links *momenta, *thin;

static void set_up(void)
{
    f = make_bare_fixture(shape, (recipe){.action = "staggered"});
    u = with_phases(shape, f.thin_links, "milc", (double[]){0, 0, 0, 1});
    x = random_numbers(1UL * VECTORS * LENGTH);
    vectors = (ql_force_vectors){make_field(&f, QL_EVEN, QL_DOUBLE, VECTORS, x),
                                 make_field(&f, QL_ALL_SITES, QL_DOUBLE, VECTORS, x)};
    for (int k = 0; k < VECTORS; k++)
        weights[k] = (ql_hisq_weights){uniform(), k > 12 ? uniform() : 0, uniform()};
    thin = make_links(f.lattice, u);
    momenta = make_links(f.lattice, allocate(LINKS, sizeof(matrix)));
}

static void tear_down(void)
{
    ql_links_destroy(momenta);
    ql_links_destroy(thin);
    destroy_fixture(&f);
}

TestSuite(staggered_force, .init = set_up, .fini = tear_down);

Test(staggered_force, the_one_link_force_is_the_outer_product)
{
    double residues[VECTORS];
    matrix *expected = random_momenta(shape);
    OK(ql_links_import(momenta, expected, (ql_host_layout){0}));
    for (int k = 0; k < VECTORS; k++) {
        residues[k] = uniform();
        for (int link = 0; link < LINKS; link++) {
            const number *here = x + k * LENGTH + link / 4 * 3;
            const number *next = x + k * LENGTH + neighbour(shape, link / 4, link % 4, 1) * 3;
            matrix m;
            for (int i = 0; i < 9; i++)
                m.e[i / 3][i % 3] = next[i / 3] * conj(here[i % 3]);
            m = product(u[link], m);
            m = combined(0.5, m, -0.5, adjoint(m));
            m = combined(1, m, -trace(m) / 3, product(u[link], adjoint(u[link])));
            expected[link] = combined(1, expected[link],
                                      0.3 * residues[k] * (1 - 2 * parity_of(shape, link / 4)), m);
        }
    }
    OK(ql_staggered_one_link_force(momenta, thin, vectors, residues, 0.3));
    BELOW(relative_error(9UL * LINKS, links_of(shape, momenta), expected), 1e-14);
}

/* The action of links whose smeared ones are offset + fat(U), so that those can be made nearly
 * singular at will. A filtered link moves as its filtered projection does. */
typedef struct {
    matrix offset[LINKS], correction[LINKS];
    double filter[LINKS];
} hisq_case;

static double hisq_action(const void *context, const matrix *links)
{
    const hisq_case *c = context;
    matrix *w = fat_links(shape, links, hisq_first_level);
    for (int link = 0; link < LINKS; link++)
        w[link] = combined(
            1, filtered_projection(combined(1, w[link], 1, c->offset[link]), c->filter[link]), 1,
            c->correction[link]);
    const matrix *fat = fat_links(shape, w, hisq_second_level), *lines = long_links(shape, w, 1);
    double action = 0;
    for (int k = 0; k < VECTORS; k++)
        action += weights[k].fat * hopping_sum(shape, fat, 1, x + k * LENGTH) +
                  weights[k].one_link * hopping_sum(shape, w, 1, x + k * LENGTH) +
                  weights[k].three_links * hopping_sum(shape, lines, 3, x + k * LENGTH);
    return action;
}

static ql_status hisq_force(const matrix *v, const matrix *w, double filter)
{
    ql_links *smeared = make_links(f.lattice, v), *projected = make_links(f.lattice, w);
    ql_hisq_links links = {
        .thin = thin, .smeared = smeared, .projected = projected, .filter = filter};
    memcpy(&links.first, hisq_first_level, sizeof links.first);
    memcpy(&links.second, hisq_second_level, sizeof links.second);
    const ql_status status = ql_staggered_hisq_force(momenta, links, vectors, weights, -0.5);
    ql_links_destroy(smeared);
    ql_links_destroy(projected);
    return status;
}

/* Every fifth smeared link gets these singular values, unless they are NULL. */
static void expect_hisq_force(const double *values, double filter, double step, double tolerance)
{
    hisq_case *c = allocate(1, sizeof *c);
    matrix *v = fat_links(shape, u, hisq_first_level), *w = projected_links(shape, v);
    for (int link = 0; link < LINKS && values; link += 5) {
        const matrix left = random_su3(3), right = random_su3(3);
        const matrix wanted = product(
            product(left, (matrix){{{values[0]}, {0, values[1]}, {0, 0, values[2]}}}), right);
        c->offset[link] = combined(1, wanted, -1, v[link]);
        c->filter[link] = values[2] * values[2] < filter ? filter : 0;
        v[link] = wanted;
        w[link] = product(left, right);
        c->correction[link] =
            combined(1, w[link], -1, filtered_projection(wanted, c->filter[link]));
    }
    OK(ql_gauge_rescale(momenta, momenta, 0, NULL));
    OK(hisq_force(v, w, filter));
    const matrix *z = random_momenta(shape);
    BELOW(fabs(trace_of_products(shape, z, links_of(shape, momenta)) /
                   (-0.5 * action_slope(shape, u, z, step, hisq_action, c)) -
               1),
          tolerance);
}

Test(staggered_force, the_hisq_force_is_the_derivative_of_its_action)
{
    expect_hisq_force(NULL, 5e-5, 2e-4, 1e-9);
    expect_hisq_force((double[]){0.8, 0.8, 0.8}, 5e-5, 2e-4, 1e-9);
}

Test(staggered_force, and_so_it_is_where_the_filter_acts)
{
    expect_hisq_force((double[]){1, 0.5, 0.005}, 5e-5, 2e-5, 1e-7);
    expect_hisq_force((double[]){1, 0.5, 0}, 5e-5, 2e-5, 1e-7);
}

/* MILC takes its SVD path here. The naive projection squares the condition, hence the limit. */
Test(staggered_force, and_on_nearly_singular_links_without_a_filter)
{
    expect_hisq_force((double[]){0.1, 0.01, 0.001}, 0, 3e-6, 1e-7);
}

Test(staggered_force, bad_arguments_are_named_and_change_nothing)
{
    matrix *v = fat_links(shape, u, hisq_first_level);
    REFUSED(hisq_force(v, u, -1), "filter is -1");
    v[7] = (matrix){0};
    REFUSED(hisq_force(v, u, 0), "1 smeared links are singular");
    double residues[VECTORS] = {[3] = NAN};
    REFUSED(ql_staggered_one_link_force(momenta, thin, vectors, residues, 1), "vector 3");
    const ql_field *odd_fields[] = {vectors.even, make_field(&f, QL_ODD, QL_SINGLE, VECTORS, NULL),
                                    make_field(&f, QL_ODD, QL_DOUBLE, 2, NULL), NULL};
    const char *messages[] = {"no odd sites", "32 bits", "different numbers", "NULL"};
    for (int i = 0; i < 4; i++)
        REFUSED(ql_staggered_one_link_force(
                    momenta, thin, (ql_force_vectors){vectors.even, odd_fields[i]}, residues, 1),
                messages[i]);
    double energy = 1;
    OK(ql_gauge_kinetic_energy(momenta, &energy));
    cr_expect_eq(energy, 0);
}

#include "tests/support/fixture.h"
#include "tests/support/naive_gauge_fixing.h"

#include <math.h>
#include <quarkline/gauge.h>
#include <quarkline/gauge_fixing.h>

static const box shape = {{4, 2, 6, 4}};
enum { LINKS = 4 * 4 * 2 * 6 * 4, NUMBERS = 9 * LINKS };

static matrix *fixed(const matrix *thin, ql_gauge_fixing how, ql_gauge_fixing_result *result)
{
    ql_lattice *lattice = make_lattice(shape);
    ql_links *links = make_links(lattice, thin);
    ql_plaquette before, after;
    OK(ql_gauge_plaquette(links, &before));
    OK(ql_gauge_fix(links, how, result));
    OK(ql_gauge_plaquette(links, &after));
    BELOW(fabs(after.all - before.all), 1e-13);
    matrix *out = links_of(shape, links);
    ql_links_destroy(links);
    ql_lattice_destroy(lattice);
    return out;
}

Test(gauge_fixing, sweeps_match_hits_on_the_links_themselves)
{
    const unsigned directions[] = {QL_COULOMB_GAUGE, QL_LANDAU_GAUGE, 11};
    for (int i = 0; i < 3; i++) {
        matrix *links = random_links(shape, 1);
        ql_gauge_fixing_result result;
        const ql_gauge_fixing how = {
            .directions = directions[i], .boost = 0.7 * i, .max_sweeps = 3};
        const matrix *found = fixed(links, how, &result);
        double functional[3];
        for (int sweep = 0; sweep < 3; sweep++)
            functional[sweep] =
                naive_fixing_sweep(shape, links, directions[i], i ? how.boost : 1.8);
        BELOW(relative_error(NUMBERS, found, links), 1e-13);
        BELOW(fabs(result.residual.change - fabs(functional[2] - functional[1])), 1e-14);
        BELOW(fabs(result.functional - naive_functional(shape, links, directions[i])), 1e-14);
        BELOW(fabs(result.residual.theta / naive_theta(shape, links, directions[i]) - 1), 1e-12);
        cr_expect(!result.converged && result.sweeps == 3);
    }
}

static void count_sweeps(void *count, int sweeps, double functional, double change)
{
    cr_expect(sweeps == ++*(int *)count && functional <= 1 && change >= 0);
}

Test(gauge_fixing, stops_at_the_first_sweep_that_meets_every_target)
{
    const matrix *thin = random_links(shape, 0.3);
    const ql_gauge_residual targets[] = {{1e-6, 0}, {0, 1e-12}, {1e-3, 1e-9}, {1e-10, 1e-2}};
    for (int i = 0; i < 4; i++) {
        int count = 0;
        ql_gauge_fixing how = {QL_LANDAU_GAUGE, 1.4, 500, targets[i], count_sweeps, &count};
        ql_gauge_fixing_result result;
        const matrix *links = fixed(thin, how, &result);
        cr_expect(result.converged && result.sweeps == count);
        cr_expect(!targets[i].change || result.residual.change < targets[i].change);
        cr_expect(!targets[i].theta || naive_theta(shape, links, 15) < targets[i].theta);
        how.max_sweeps = result.sweeps - 1;
        how.progress = NULL;
        fixed(thin, how, &result);
        cr_expect(!result.converged);
    }
}

Test(gauge_fixing, takes_a_pure_gauge_back_to_unit_links)
{
    const matrix *g = random_links(shape, 0.4);
    matrix *links = allocate(LINKS, sizeof *links);
    for (int i = 0; i < LINKS; i++)
        links[i] = product(g[i / 4], adjoint(g[neighbour(shape, i / 4, i % 4, 1)]));
    const ql_gauge_fixing how = {
        .directions = QL_LANDAU_GAUGE, .boost = 1.4, .max_sweeps = 500, .target = {.theta = 1e-24}};
    ql_gauge_fixing_result result;
    links = fixed(links, how, &result);
    BELOW(relative_error(NUMBERS, links, random_links(shape, 0)), 1e-11);
    fixed(links, how, &result);
    cr_expect(result.converged && result.sweeps == 0);
}

Test(gauge_fixing, bad_arguments_are_named_and_change_nothing)
{
    matrix *thin = random_links(shape, 1);
    thin[3].e[0][0] = 1e300;
    ql_lattice *lattice = make_lattice(shape);
    ql_links *links = make_links(lattice, thin), *larger = NULL;
    ql_gauge_fixing_result result;
    const struct {
        ql_gauge_fixing how;
        const char *message;
    } cases[] = {{{.directions = 0}, "directions"},
                 {{.directions = 16}, "directions"},
                 {{.directions = 7, .boost = 2.5}, "boost"},
                 {{.directions = 7, .boost = NAN}, "boost"},
                 {{.directions = 7, .max_sweeps = -1}, "negative"},
                 {{.directions = 7, .target = {.theta = NAN}}, "targets"},
                 {{.directions = 15, .max_sweeps = 2}, "overflowed"}};
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++)
        REFUSED(ql_gauge_fix(links, cases[i].how, &result), cases[i].message);
    cr_expect_eq(relative_error(NUMBERS, links_of(shape, links), thin), 0);
    REFUSED(ql_gauge_fix(links, cases[0].how, NULL), "NULL");
    OK(ql_links_create(lattice, 4, &larger));
    REFUSED(ql_gauge_fix(larger, cases[0].how, &result), "3 colours, not 4");
    ql_links_destroy(links);
    ql_links_destroy(larger);
    ql_lattice_destroy(lattice);
}

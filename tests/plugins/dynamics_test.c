/* Loops, the gauge force and the link update. */
#include "tests/support/fixture.h"
#include "tests/support/naive_dynamics.h"

#include <math.h>
#include <omp.h>
#include <quarkline/gauge.h>

static const box shape = {{4, 2, 6, 2}};
static const size_t numbers = 36UL * 4 * 2 * 6 * 2;
static ql_lattice *lattice;
static ql_links *links, *momenta;
static const matrix *u, *p;

static void set_up(void)
{
    lattice = make_lattice(shape);
    links = make_links(lattice, u = random_links(shape, 1));
    momenta = make_links(lattice, p = random_momenta(shape));
}

static void tear_down(void)
{
    ql_links_destroy(links);
    ql_links_destroy(momenta);
    ql_lattice_destroy(lattice);
}

TestSuite(dynamics, .init = set_up, .fini = tear_down);

enum { LOOPS = 14 };

/* Random walks that then go home: up to 20 steps, with doubling back, common beginnings, a repeat,
 * and windings. */
static const ql_loop *random_loops(void)
{
    ql_loop *loops = allocate(LOOPS, sizeof *loops);
    for (int i = 0; i < LOOPS - 3; i++) {
        int end[4] = {0};
        ql_loop *loop = &loops[i];
        while (loop->length <= i % 10) {
            const int mu = loop->length < 2 ? 2 : (int)(2 + 2 * uniform()),
                      way = uniform() > -0.4 ? 1 : -1;
            loop->steps[loop->length++] = (int8_t)(way * (mu + 1));
            end[mu] += way;
        }
        for (int mu = 0; mu < 4; mu++)
            for (int k = 0; k < abs(end[mu]); k++)
                loop->steps[loop->length++] = (int8_t)(end[mu] > 0 ? -mu - 1 : mu + 1);
        loop->weight = uniform();
    }
    loops[LOOPS - 3] = loops[5];
    loops[LOOPS - 2] = (ql_loop){0.7, 2, {-2, -2}};
    loops[LOOPS - 1] = (ql_loop){-0.4, 6, {1, 1, 4, 1, 1, -4}};
    return loops;
}

static number weighted_sum(const ql_loop *loop, const matrix *host)
{
    int steps[QL_MAX_LOOP_LENGTH];
    for (int k = 0; k < loop->length; k++)
        steps[k] = (int)loop->steps[k];
    return loop->weight * loop_sum(shape, host, loop->length, steps);
}

static double action_of_loops(const void *loops, const matrix *host)
{
    double action = 0;
    for (int i = 0; i < LOOPS; i++)
        action -= creal(weighted_sum((const ql_loop *)loops + i, host));
    return action;
}

static double action_of_symanzik(const void *weights, const matrix *host)
{
    return symanzik_action(shape, host, weights);
}

Test(dynamics, traces_match_explicit_products)
{
    const ql_loop *loops = random_loops();
    number traces[LOOPS];
    OK(ql_gauge_loop_traces(links, LOOPS, loops, (double *)traces));
    for (int i = 0; i < LOOPS; i++)
        BELOW(cabs(traces[i] - weighted_sum(&loops[i], u)), 1e-12);
    ql_loop longest = {.weight = 1, .length = QL_MAX_LOOP_LENGTH};
    for (int k = 0; k < longest.length; k++)
        longest.steps[k] = (int8_t)((k / 64 % 2 ? 3 : 1) * (k < 128 ? 1 : -1));
    OK(ql_gauge_loop_traces(links, 1, &longest, (double *)traces));
    BELOW(cabs(traces[0] - weighted_sum(&longest, u)), 1e-11);
}

static void expect_force(int count, const ql_loop *loops, naive_action *action, const void *context)
{
    const matrix *z = random_momenta(shape);
    const double before = trace_of_products(shape, z, links_of(shape, momenta)), dt = 0.3;
    OK(ql_gauge_force(momenta, links, count, loops, dt));
    const double found = trace_of_products(shape, z, links_of(shape, momenta)) - before;
    BELOW(fabs(found / (dt * action_slope(shape, u, z, 3e-4, action, context)) - 1), 1e-9);
}

Test(dynamics, forces_are_derivatives_of_their_actions)
{
    const ql_loop *loops = random_loops();
    expect_force(LOOPS, loops, action_of_loops, loops);
    for (int kinds = 1; kinds <= 3; kinds++) {
        const double weights[3] = {2, kinds > 1 ? -0.3 : 0, kinds > 2 ? 0.2 : 0};
        ql_loop symanzik[QL_SYMANZIK_LOOPS];
        expect_force(ql_gauge_symanzik_loops(kinds, weights, symanzik), symanzik,
                     action_of_symanzik, weights);
    }
}

Test(dynamics, the_force_does_not_depend_on_the_thread_count)
{
    const ql_loop *loops = random_loops();
    const matrix *found[2];
    for (int run = 0; run < 2; run++) {
        omp_set_num_threads(1 + 2 * run);
        OK(ql_gauge_rescale(momenta, momenta, 0, NULL));
        OK(ql_gauge_force(momenta, links, LOOPS, loops, 1));
        found[run] = links_of(shape, momenta);
    }
    cr_expect_eq(relative_error(numbers, found[0], found[1]), 0);
}

Test(dynamics, updates_follow_the_series_for_any_momentum)
{
    matrix *special = random_momenta(shape);
    special[0] = (matrix){0};
    special[1] = (matrix){{{I}, {0, I}, {0, 0, -2 * I}}};
    special[2] = (matrix){{{0, 1}, {-1}}};
    OK(ql_links_import(momenta, special, (ql_host_layout){0}));
    const double steps[] = {0, 0.02, -0.7, 2.5};
    for (int i = 0; i < 8; i++) {
        OK(ql_links_import(links, u, (ql_host_layout){0}));
        OK(ql_gauge_update(links, momenta, steps[i / 2],
                           i % 2 ? QL_EXPONENTIAL_ORDER_8 : QL_EXPONENTIAL_EXACT));
        BELOW(relative_error(numbers, links_of(shape, links),
                             moved_links(shape, u, special, steps[i / 2], i % 2 ? 8 : 50)),
              1e-14);
    }
}

Test(dynamics, rescaling_copies_and_turns_each_direction)
{
    const double turns[4] = {0, 1, -0.5, 0.3};
    matrix *expected = random_momenta(shape);
    for (size_t link = 0; link < numbers / 9; link++)
        expected[link] = combined(2 * cexp(I * M_PI * turns[link % 4]), u[link], 0, u[link]);
    OK(ql_gauge_rescale(momenta, links, 2, turns));
    BELOW(relative_error(numbers, links_of(shape, momenta), expected), 1e-15);
}

Test(dynamics, bad_arguments_are_named_and_change_nothing)
{
    double trace[2];
    const ql_loop plaquette = {1, 4, {1, 2, -1, -2}};
    REFUSED(ql_gauge_force(momenta, links, 1, &(ql_loop){1, 3, {1, 2, -1}}, 1), "not closed");
    REFUSED(ql_gauge_force(momenta, links, 1, &(ql_loop){1, 2, {5, -5}}, 1),
            "step 0 of loop 0 is 5");
    REFUSED(ql_gauge_force(momenta, links, 1, &(ql_loop){NAN, 2, {1, -1}}, 1), "not finite");
    REFUSED(ql_gauge_force(momenta, links, 1, &plaquette, INFINITY), "must be finite");
    REFUSED(ql_gauge_force(momenta, momenta, 1, &plaquette, 1), "different fields");
    REFUSED(ql_gauge_force(momenta, links, 1, NULL, 1), "NULL");
    REFUSED(ql_gauge_loop_traces(links, 1, &(ql_loop){1, 300, {0}}, trace), "300 steps");
    REFUSED(ql_gauge_loop_traces(links, -1, &plaquette, trace), "negative");
    REFUSED(ql_gauge_update(links, momenta, NAN, QL_EXPONENTIAL_EXACT), "must be finite");
    REFUSED(ql_gauge_rescale(links, links, NAN, NULL), "not finite");
    OK(ql_gauge_force(momenta, links, 0, NULL, 1));
    BELOW(relative_error(numbers, links_of(shape, momenta), p), 1e-15);
    cr_expect_eq(relative_error(numbers, links_of(shape, links), u), 0);
}

#include "tests/support/fixture.h"

#include <math.h>
#include <omp.h>
#include <quarkline/gauge.h>

static number mean_trace(box shape, const matrix *links, int length, const int *steps)
{
    number sum = 0;
    for (int site = 0; site < volume_of(shape); site++)
        sum += trace(path_product(shape, links, site, length, steps));
    return sum / volume_of(shape);
}

Test(gauge, measurements_match_explicit_loops)
{
    seed_random(5);
    for (int trial = 0; trial < 8; trial++) {
        const box shape = random_box();
        const matrix *host = random_links(shape, 0.7);
        ql_lattice *lattice = make_lattice(shape);
        ql_links *links = make_links(lattice, host);
        double planes[2] = {0, 0}, loop[2], energy = 0;
        for (int mu = 2; mu <= 4; mu++)
            for (int nu = 1; nu < mu; nu++)
                planes[mu == 4] += creal(mean_trace(shape, host, 4, (int[]){mu, nu, -mu, -nu})) / 9;
        ql_plaquette plaquette;
        OK(ql_gauge_plaquette(links, &plaquette));
        BELOW(fabs(plaquette.spatial - planes[0]) + fabs(plaquette.temporal - planes[1]), 1e-14);
        BELOW(fabs(plaquette.all - (planes[0] + planes[1]) / 2), 1e-14);
        const int mu = trial % 4, step = mu + 1;
        const int line[10] = {step, step, step, step, step, step, step, step, step, step};
        OK(ql_gauge_polyakov_loop(links, mu, loop));
        BELOW(cabs(loop[0] + I * loop[1] - mean_trace(shape, host, shape.extent[mu], line)), 1e-14);
        OK(ql_gauge_kinetic_energy(links, &energy));
        BELOW(fabs(energy / (4 * 1.5 * volume_of(shape)) - 1), 1e-14);
        ql_links_destroy(links);
        ql_lattice_destroy(lattice);
    }
}

Test(gauge, reunitarising_restores_su3_and_refuses_singular_links)
{
    const box shape = {{2, 2, 4, 6}};
    const size_t count = 4UL * volume_of(shape);
    const matrix *exact = random_links(shape, 2);
    matrix *spoilt = allocate(count, sizeof *spoilt);
    /* Gram-Schmidt on rows undoes any lower-triangular factor with a positive diagonal. */
    const matrix lower = {{{2, 0, 0}, {0.3 * I, 0.5, 0}, {1, -1, 3}}};
    for (size_t link = 0; link < count; link++)
        spoilt[link] = product(lower, exact[link]);
    ql_lattice *lattice = make_lattice(shape);
    ql_links *links = make_links(lattice, spoilt);
    OK(ql_gauge_reunitarise(links));
    BELOW(relative_error(9 * count, links_of(shape, links), exact), 1e-15);
    spoilt[9] = (matrix){{{1, 2, 3}, {2, 4, 6}, {0, 0, 1}}};
    OK(ql_links_import(links, spoilt, (ql_host_layout){0}));
    REFUSED(ql_gauge_reunitarise(links), "1 links are singular");
    REFUSED(ql_gauge_heat_bath(links, (ql_heat_bath){.beta = -1}), "beta");
    ql_links_destroy(links);
    ql_lattice_destroy(lattice);
}

/* The mean plaquette of the sweeps after the first `skipped`. */
static double thermalise(box shape, ql_heat_bath sweep, unsigned skipped, unsigned sweeps,
                         const matrix **last)
{
    ql_lattice *lattice = make_lattice(shape);
    ql_links *links = make_links(lattice, NULL);
    double sum = 0;
    for (; sweep.sweep < sweeps; sweep.sweep++) {
        ql_plaquette plaquette;
        OK(ql_gauge_heat_bath(links, sweep));
        OK(ql_gauge_plaquette(links, &plaquette));
        sum += sweep.sweep >= skipped ? plaquette.all : 0;
    }
    if (last)
        *last = links_of(shape, links);
    ql_links_destroy(links);
    ql_lattice_destroy(lattice);
    return sum / (sweeps - skipped);
}

/* Each limit below is about four standard errors. */
Test(gauge, heat_bath_follows_the_strong_coupling_series)
{
    const double beta = 1, series = beta / 18 + beta * beta / 216 - 5 * pow(beta, 4) / 93312;
    const box shape = {{4, 4, 6, 6}};
    BELOW(fabs(thermalise(shape, (ql_heat_bath){beta, 1, 0, 1}, 5, 65, NULL) - series), 0.002);
    BELOW(fabs(thermalise(shape, (ql_heat_bath){0, 2, 0, 0}, 5, 65, NULL)), 0.002);
}

Test(gauge, heat_bath_gives_the_known_plaquette_at_beta_6)
{
    BELOW(fabs(thermalise((box){{8, 8, 8, 8}}, (ql_heat_bath){6, 3, 0, 2}, 25, 65, NULL) - 0.594),
          0.002);
}

Test(gauge, heat_bath_depends_on_the_seed_alone)
{
    const box shape = {{6, 4, 4, 6}};
    const matrix *links[3];
    for (int run = 0; run < 3; run++) {
        omp_set_num_threads(1 + run);
        thermalise(shape, (ql_heat_bath){5.7, run < 2 ? 7 : 7 + (1ULL << 32), 0, 1}, 0, 2,
                   &links[run]);
    }
    cr_expect(!memcmp(links[0], links[1], 4 * sizeof(matrix) * volume_of(shape)));
    cr_expect_gt(relative_error(36UL * volume_of(shape), links[2], links[0]), 0.1);
}

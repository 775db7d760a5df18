/* The gauge and staggered plugins, given links that do not have three colours. */
#include "tests/support/fixture.h"

#include <math.h>
#include <quarkline/gauge.h>
#include <quarkline/staggered.h>

static const box shape = {{4, 2, 6, 2}};

/* The mean trace of a loop, by carrying each unit row vector round it. */
static number mean_trace_of(int colours, const number *links, int length, const int *steps)
{
    number sum = 0;
    for (int start = 0; start < colours * volume_of(shape); start++) {
        number row[QL_MAX_COLOURS] = {0};
        row[start % colours] = 1;
        for (int k = 0, site = start / colours; k < length; k++) {
            const int mu = abs(steps[k]) - 1,
                      next = neighbour(shape, site, mu, steps[k] / (mu + 1));
            const number *u = links + (4 * (steps[k] > 0 ? site : next) + mu) * colours * colours;
            number carried[QL_MAX_COLOURS] = {0};
            for (int i = 0; i < colours; i++)
                for (int j = 0; j < colours; j++)
                    carried[j] +=
                        row[i] * (steps[k] > 0 ? u[i * colours + j] : conj(u[j * colours + i]));
            memcpy(row, carried, sizeof row);
            site = next;
        }
        sum += row[start % colours];
    }
    return sum / volume_of(shape);
}

Test(gauge, measurements_take_any_number_of_colours)
{
    ql_lattice *lattice = make_lattice(shape);
    for (int colours = 1; colours <= 8; colours += 1 + colours / 5 * 2) {
        const size_t length = 4UL * volume_of(shape) * colours * colours;
        const number *host = random_numbers(length);
        ql_links *links = NULL;
        OK(ql_links_create(lattice, colours, &links));
        OK(ql_links_import(links, host, (ql_host_layout){0}));
        double planes[2] = {0, 0}, loop[2], energy = 0;
        for (int mu = 2; mu <= 4; mu++)
            for (int nu = 1; nu < mu; nu++)
                planes[mu == 4] +=
                    creal(mean_trace_of(colours, host, 4, (int[]){mu, nu, -mu, -nu})) / 3 / colours;
        ql_plaquette found;
        OK(ql_gauge_plaquette(links, &found));
        BELOW(fabs(found.spatial - planes[0]) + fabs(found.temporal - planes[1]), 1e-13);
        OK(ql_gauge_polyakov_loop(links, 0, loop));
        BELOW(cabs(loop[0] + I * loop[1] - mean_trace_of(colours, host, 4, (int[]){1, 1, 1, 1})),
              1e-12);
        OK(ql_gauge_kinetic_energy(links, &energy));
        BELOW(cabs(2 * energy / dot_product(length, host, host) - 1), 1e-13);
        ql_links_destroy(links);
    }
    ql_lattice_destroy(lattice);
}

Test(gauge, calls_built_for_three_colours_refuse_others)
{
    ql_lattice *lattice = make_lattice(shape);
    ql_links *four = NULL, *three = make_links(lattice, NULL);
    ql_operator *op = NULL;
    OK(ql_links_create(lattice, 4, &four));
    const char *message = "needs links of 3 colours, not 4";
    REFUSED(ql_gauge_reunitarise(four), message);
    REFUSED(ql_gauge_heat_bath(four, (ql_heat_bath){.beta = 2}), message);
    REFUSED(ql_staggered_apply_phases(four, "milc", (double[4]){0}), message);
    REFUSED(ql_staggered_smear(three, (ql_path_weights){0}, four, NULL), message);
    REFUSED(ql_staggered_project(four), message);
    const char *actions[] = {"staggered", "asqtad", "hisq", "improved-staggered"};
    for (int i = 0; i < 4; i++) {
        const ql_setting settings[] = {
            {i < 3 ? "links" : "fat-links", .links = four}, {"mass", .value = {0.1}}, {0}};
        REFUSED(ql_operator_create(lattice, actions[i], settings, &op), message);
    }
    ql_links_destroy(four);
    ql_links_destroy(three);
    ql_lattice_destroy(lattice);
}

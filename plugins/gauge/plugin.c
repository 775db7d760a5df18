#include "plugins/gauge/arguments.h"

#include <math.h>
#include <quarkline/plugin/gauge.h>
#include <quarkline/plugin/plugin.h>

static ql_status arguments_for(const ql_links *links, int mu, gauge_arguments *out)
{
    ql_lattice *lattice = ql_links_lattice(links);
    *out = (gauge_arguments){.lattice = ql_lattice_coordinates(lattice), .mu = mu};
    ql_links_read(links, out->links);
    return ql_lattice_steps(lattice, 1, &out->steps);
}

static ql_status sum_over_sites(const ql_links *links, const char *kernel, int mu,
                                double sums[QL_MAX_SUMS])
{
    gauge_arguments arguments;
    QL_TRY(arguments_for(links, mu, &arguments));
    ql_run_on_links(ql_links_lattice(links), QL_OWN_KERNELS, kernel, &arguments, sums);
    return ql_wait(ql_links_lattice(links));
}

static ql_status plaquette(const ql_links *links, ql_plaquette *out)
{
    double sums[QL_MAX_SUMS];
    QL_TRY(sum_over_sites(links, "plaquette", 0, sums));
    const double terms = 3 * ql_links_colours(links) * ql_lattice_volume(ql_links_lattice(links));
    *out = (ql_plaquette){(sums[0] + sums[1]) / (2 * terms), sums[0] / terms, sums[1] / terms};
    return QL_OK;
}

static ql_status polyakov_loop(const ql_links *links, int direction, double trace[2])
{
    QL_REQUIRE(direction >= 0 && direction < 4, "direction %d: it must be 0 to 3", direction);
    double sums[QL_MAX_SUMS];
    QL_TRY(sum_over_sites(links, "polyakov_loop", direction, sums));
    const ql_lattice *lattice = ql_links_lattice(links);
    const double loops =
        ql_lattice_volume(lattice) / ql_lattice_coordinates(lattice).extents[direction];
    trace[0] = sums[0] / loops;
    trace[1] = sums[1] / loops;
    return QL_OK;
}

static ql_status kinetic_energy(const ql_links *momenta, double *out)
{
    double sums[QL_MAX_SUMS];
    QL_TRY(sum_over_sites(momenta, "link_norm2", 0, sums));
    *out = sums[0] / 2;
    return QL_OK;
}

static ql_status reunitarise(ql_links *links)
{
    ql_matrices along[4];
    double failures[QL_MAX_SUMS];
    QL_TRY(ql_links_write(links, along));
    QL_TRY(sum_over_sites(links, "reunitarise", 0, failures));
    QL_REQUIRE(failures[0] == 0, "%.0f links are singular and cannot be reunitarised", failures[0]);
    return QL_OK;
}

/* Links of one direction and parity share no plaquette, so they can change together. */
static void update_all(ql_lattice *lattice, const char *kernel, gauge_arguments arguments)
{
    for (int parity = 0; parity < 2; parity++)
        for (arguments.mu = 0; arguments.mu < 4; arguments.mu++)
            ql_run(lattice, &(ql_launch){.kernels = QL_OWN_KERNELS,
                                         .name = kernel,
                                         .arguments = &arguments,
                                         .members = 1U << parity});
}

static ql_status heat_bath(ql_links *links, ql_heat_bath sweep)
{
    QL_REQUIRE(isfinite(sweep.beta) && sweep.beta >= 0,
               "beta is %g: it must be finite and not negative", sweep.beta);
    QL_REQUIRE(sweep.over_relaxations >= 0, "the number of over-relaxations is negative: %d",
               sweep.over_relaxations);
    /* Refuses links that no update could handle, and clears the last sweep's rounding errors. */
    QL_TRY(reunitarise(links));
    gauge_arguments arguments;
    QL_TRY(arguments_for(links, 0, &arguments));
    arguments.sweep = sweep;
    ql_lattice *lattice = ql_links_lattice(links);
    for (int pass = 0; pass < sweep.over_relaxations; pass++)
        update_all(lattice, "over_relax", arguments);
    update_all(lattice, "heat_bath", arguments);
    return ql_wait(lattice);
}

static const ql_gauge_interface gauge = {plaquette, polyakov_loop, kinetic_energy, reunitarise,
                                         heat_bath};
static const ql_interface interfaces[] = {{"gauge", &gauge}, {0}};

const ql_plugin quarkline_plugin = {QL_PLUGIN_MAGIC, QL_PLUGIN_ABI, "gauge",
                                    "heat bath, reunitarisation and gauge measurements",
                                    interfaces};

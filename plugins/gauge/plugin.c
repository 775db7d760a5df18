#include "plugins/gauge/arguments.h"
#include "plugins/gauge/dynamics.h"

#include <math.h>
#include <quarkline/plugin/forces.h>
#include <quarkline/plugin/gauge.h>

static ql_status arguments_for(const ql_links *links, int mu, gauge_arguments *out)
{
    ql_lattice *lattice = ql_links_lattice(links);
    *out = (gauge_arguments){
        .lattice = ql_lattice_coordinates(lattice), .colours = ql_links_colours(links), .mu = mu};
    ql_links_read(links, out->links);
    return ql_lattice_steps(lattice, 1, &out->steps);
}

static ql_status sum_over_sites(const ql_links *links, const char *kernel, double sums[QL_MAX_SUMS])
{
    gauge_arguments arguments;
    QL_TRY(arguments_for(links, 0, &arguments));
    ql_run_on_links(ql_links_lattice(links), QL_OWN_KERNELS, kernel, &arguments, sums);
    return ql_wait(ql_links_lattice(links));
}

static ql_status plaquette(const ql_links *links, ql_plaquette *out)
{
    double sums[QL_MAX_SUMS];
    QL_TRY(ql_links_share_edges(links));
    QL_TRY(sum_over_sites(links, "plaquette", sums));
    const double terms = 3 * ql_links_colours(links) * ql_lattice_volume(ql_links_lattice(links));
    *out = (ql_plaquette){(sums[0] + sums[1]) / (2 * terms), sums[0] / terms, sums[1] / terms};
    return QL_OK;
}

/* Lines grow by one link a pass, so none needs more than its neighbour on another rank. */
static ql_status wind_lines(const ql_links *links, int mu, ql_links *work, double trace[2])
{
    ql_lattice *lattice = ql_links_lattice(links);
    gauge_arguments arguments;
    ql_matrices spare[4];
    double sums[QL_MAX_SUMS] = {0};
    QL_TRY(arguments_for(links, mu, &arguments));
    QL_TRY(ql_links_write(work, spare));
    arguments.line = arguments.links[mu];
    for (int length = 1; length < arguments.lattice.extents[mu]; length++) {
        arguments.longer_line = spare[length % 2];
        if (ql_split_directions(lattice) >> mu & 1)
            QL_TRY(arguments.colours == 3
                       ? ql_share_edges(lattice, &arguments.line, 1, QL_BOTH_PARITIES)
                       : ql_links_share_edges(length == 1 ? links : work));
        ql_run_on_links(lattice, QL_OWN_KERNELS, "lengthen_lines", &arguments, sums);
        arguments.line = arguments.longer_line;
    }
    for (int i = 0; i < 2; i++)
        trace[i] = sums[i] / ql_lattice_volume(lattice);
    return ql_wait(lattice);
}

static ql_status polyakov_loop(const ql_links *links, int direction, double trace[2])
{
    QL_REQUIRE(direction >= 0 && direction < 4, "direction %d: it must be 0 to 3", direction);
    ql_links *work = NULL;
    QL_TRY(ql_links_allocate(ql_links_lattice(links), ql_links_colours(links), &work));
    const ql_status status = wind_lines(links, direction, work, trace);
    ql_links_destroy(work);
    return status;
}

static ql_status kinetic_energy(const ql_links *momenta, double *out)
{
    double sums[QL_MAX_SUMS];
    QL_TRY(sum_over_sites(momenta, "link_norm2", sums));
    *out = sums[0] / 2;
    return QL_OK;
}

static ql_status reunitarise(ql_links *links)
{
    QL_REQUIRE_SU3("reunitarisation", links);
    ql_matrices along[4];
    double failures[QL_MAX_SUMS];
    QL_TRY(ql_links_write(links, along));
    QL_TRY(sum_over_sites(links, "reunitarise", failures));
    QL_REQUIRE(failures[0] == 0, "%.0f links are singular and cannot be reunitarised", failures[0]);
    return QL_OK;
}

/* Links of one direction and parity share no plaquette, so they can change together. */
static ql_status update_all(ql_lattice *lattice, const char *kernel, gauge_arguments arguments)
{
    for (int parity = 0; parity < 2; parity++)
        for (arguments.mu = 0; arguments.mu < 4; arguments.mu++) {
            ql_run(lattice, &(ql_launch){.kernels = QL_OWN_KERNELS,
                                         .name = kernel,
                                         .arguments = &arguments,
                                         .members = 1U << parity});
            QL_TRY(ql_share_edges(lattice, &arguments.links[arguments.mu], 1, 1U << parity));
        }
    return QL_OK;
}

static ql_status heat_bath(ql_links *links, ql_heat_bath sweep)
{
    QL_REQUIRE_SU3("the heat bath", links);
    QL_REQUIRE(isfinite(sweep.beta) && sweep.beta >= 0,
               "beta is %g: it must be finite and not negative", sweep.beta);
    QL_REQUIRE(sweep.over_relaxations >= 0, "the number of over-relaxations is negative: %d",
               sweep.over_relaxations);
    /* Refuses links that no update could handle, and clears the last sweep's rounding errors. */
    QL_TRY(reunitarise(links));
    QL_TRY(ql_links_share_edges(links));
    gauge_arguments arguments;
    QL_TRY(arguments_for(links, 0, &arguments));
    arguments.sweep = sweep;
    ql_lattice *lattice = ql_links_lattice(links);
    for (int pass = 0; pass < sweep.over_relaxations; pass++)
        QL_TRY(update_all(lattice, "over_relax", arguments));
    QL_TRY(update_all(lattice, "heat_bath", arguments));
    return ql_wait(lattice);
}

static const ql_gauge_interface gauge = {plaquette,         polyakov_loop, kinetic_energy,
                                         reunitarise,       heat_bath,     gauge_rescale,
                                         gauge_loop_traces, gauge_force,   gauge_update};
static const ql_interface interfaces[] = {{"gauge", &gauge}, {0}};

const ql_plugin quarkline_plugin = {QL_PLUGIN_MAGIC, QL_PLUGIN_ABI, "gauge",
                                    "gauge force, link update, heat bath and gauge measurements",
                                    interfaces};

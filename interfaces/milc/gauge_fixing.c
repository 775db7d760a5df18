#include "interfaces/milc/fields.h"

#include <quarkline/gauge.h>
#include <quarkline/gauge_fixing.h>
#include <stdio.h>

static void print_progress(void *every, int sweeps, double functional, double change)
{
    if (sweeps % *(const int *)every == 0)
        printf("Quarkline: gauge fixing: step %d, functional %.8e, change %.3e\n", sweeps,
               functional, change);
}

void qudaGaugeFixingOVR(int host_precision, unsigned directions, int max_steps, int print_every,
                        double boost, double tolerance, unsigned reunitarise_every,
                        unsigned stop_on_theta, QudaMILCSiteArg_t *site)
{
    (void)reunitarise_every;
    const milc_session *session = milc_enter(__func__);
    if (directions != 3 && directions != 4)
        shim_fail("%u directions to fix; there must be 3 (Coulomb) or 4 (Landau)", directions);
    const bool speaks = ql_ranks_own(session->ranks) == 0;
    const bool verbose = speaks && session->verbosity >= QUDA_VERBOSE && print_every > 0;
    const ql_gauge_fixing how = {
        .directions = directions == 3 ? QL_COULOMB_GAUGE : QL_LANDAU_GAUGE,
        .boost = boost,
        .max_sweeps = max_steps,
        .target = {stop_on_theta ? 0 : tolerance, stop_on_theta ? tolerance : 0},
        .progress = verbose ? print_progress : NULL,
        .progress_context = &print_every};
    const milc_array host = milc_site_links(host_precision, site);
    ql_links *links = milc_import_links(session, host.data, host.layout);
    ql_gauge_fixing_result result;
    shim_check(ql_gauge_fix(links, how, &result));
    shim_check(ql_gauge_reunitarise(links));
    shim_check(ql_links_export(links, host.data, host.layout));
    ql_links_destroy(links);
    if (speaks && (!result.converged || session->verbosity > QUDA_SILENT))
        printf("Quarkline: %s: %s after %d steps: functional %.8e, change %.3e, theta %.3e\n",
               session->call, result.converged ? "converged" : "NOT CONVERGED", result.sweeps,
               result.functional, result.residual.change, result.residual.theta);
}

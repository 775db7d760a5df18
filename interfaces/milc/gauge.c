/* Measurements and molecular dynamics on the links and momenta inside MILC's site structures. */
#include "interfaces/milc/fields.h"

#include <math.h>
#include <quarkline/gauge.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static ql_links *site_links(const milc_session *session, int host_precision,
                            const QudaMILCSiteArg_t *site, bool remove_phases)
{
    const milc_array array = milc_site_links(host_precision, site);
    ql_links *links = milc_import_links(session, array.data, array.layout);
    if (remove_phases)
        milc_toggle_phases(links);
    return links;
}

static void measure_plaquette(const ql_links *links, double plaquette[3])
{
    ql_plaquette result;
    shim_check(ql_gauge_plaquette(links, &result));
    plaquette[0] = result.all;
    plaquette[1] = result.spatial;
    plaquette[2] = result.temporal;
}

static void measure_loops(const ql_links *links, double *traces, int *const *paths,
                          const int *lengths, const double *coefficients, int count, double factor)
{
    ql_loop *loops = shim_allocate(count > 0 ? count : 1, sizeof *loops);
    for (int i = 0; i < count; i++) {
        loops[i] = (ql_loop){.weight = factor * coefficients[i], .length = lengths[i]};
        for (int k = 0; k < lengths[i] && k < QL_MAX_LOOP_LENGTH; k++) {
            const int step = paths[i][k];
            if (step < 0 || step > 7)
                shim_fail("step %d of path %d is %d; it must be 0 to 7", k, i, step);
            loops[i].steps[k] = (int8_t)(step < 4 ? step + 1 : step - 8);
        }
    }
    shim_check(ql_gauge_loop_traces(links, count, loops, traces));
    free(loops);
}

void qudaPlaquettePhased(int host_precision, double plaquette[3], QudaMILCSiteArg_t *site,
                         int phased)
{
    ql_links *links = site_links(milc_enter(__func__), host_precision, site, phased);
    measure_plaquette(links, plaquette);
    ql_links_destroy(links);
}

void qudaPolyakovLoopPhased(int host_precision, double trace[2], int direction,
                            QudaMILCSiteArg_t *site, int phased)
{
    ql_links *links = site_links(milc_enter(__func__), host_precision, site, phased);
    shim_check(ql_gauge_polyakov_loop(links, direction, trace));
    ql_links_destroy(links);
}

void qudaGaugeLoopTracePhased(int host_precision, double *traces, int **paths, int *lengths,
                              double *coefficients, int count, int longest, double factor,
                              QudaMILCSiteArg_t *site, int phased)
{
    (void)longest;
    ql_links *links = site_links(milc_enter(__func__), host_precision, site, phased);
    measure_loops(links, traces, paths, lengths, coefficients, count, factor);
    ql_links_destroy(links);
}

void qudaGaugeMeasurementsPhased(int host_precision, double plaquette[3], double polyakov_loop[2],
                                 int direction, double *traces, int **paths, int *lengths,
                                 double *coefficients, int count, int longest, double factor,
                                 QudaMILCSiteArg_t *site, int phased)
{
    (void)longest;
    ql_links *links = site_links(milc_enter(__func__), host_precision, site, phased);
    measure_plaquette(links, plaquette);
    shim_check(ql_gauge_polyakov_loop(links, direction, polyakov_loop));
    measure_loops(links, traces, paths, lengths, coefficients, count, factor);
    ql_links_destroy(links);
}

double qudaMomAction(int host_precision, QudaMILCSiteArg_t *site)
{
    const milc_session *session = milc_enter(__func__);
    ql_links *momenta = milc_import_momenta(session, milc_site_momenta(host_precision, site));
    double energy = 0;
    shim_check(ql_gauge_kinetic_energy(momenta, &energy));
    ql_links_destroy(momenta);
    return energy - 4 * 4 * (double)session->volume * ql_ranks_count(session->ranks);
}

void qudaMomLoad(int host_precision, QudaMILCSiteArg_t *site)
{
    (void)host_precision;
    (void)site;
}

void qudaMomSave(int host_precision, QudaMILCSiteArg_t *site)
{
    (void)host_precision;
    (void)site;
}

void qudaGaugeForcePhased(int host_precision, int kinds, double *coefficients, double eb3,
                          QudaMILCSiteArg_t *site, int phased)
{
    const milc_session *session = milc_enter(__func__);
    if (kinds < 1 || kinds > 3)
        shim_fail("there are %d kinds of loop; there must be 1, 2 or 3", kinds);
    /* Phases give each plaquette that a loop encloses a factor -1, and the kinds enclose 1, 2, 3.
     */
    double weights[3];
    for (int kind = 0; kind < kinds; kind++)
        weights[kind] = phased && kind != 1 ? -coefficients[kind] : coefficients[kind];
    ql_loop loops[QL_SYMANZIK_LOOPS];
    const int count = ql_gauge_symanzik_loops(kinds, weights, loops);
    ql_links *links = site_links(session, host_precision, site, false);
    ql_links *force = milc_zero_momenta(session);
    shim_check(ql_gauge_force(force, links, count, loops, eb3));
    milc_add_momenta(session, force, milc_site_momenta(host_precision, site));
    ql_links_destroy(force);
    ql_links_destroy(links);
}

void qudaUpdateUPhasedPipeline(int host_precision, double dt, QudaMILCSiteArg_t *site, int phased,
                               int pipeline)
{
    (void)phased; /* signs commute with the update */
    (void)pipeline;
    const milc_session *session = milc_enter(__func__);
    const milc_array array = milc_site_links(host_precision, site);
    ql_links *links = milc_import_links(session, array.data, array.layout);
    ql_links *momenta = milc_import_momenta(session, milc_site_momenta(host_precision, site));
    shim_check(ql_gauge_update(links, momenta, dt, QL_EXPONENTIAL_ORDER_8));
    shim_check(ql_links_export(links, array.data, array.layout));
    ql_links_destroy(momenta);
    ql_links_destroy(links);
}

void qudaUnitarizeSU3Phased(int host_precision, double tolerance, QudaMILCSiteArg_t *site,
                            int phased)
{
    const milc_session *session = milc_enter(__func__);
    const milc_array array = milc_site_links(host_precision, site);
    ql_links *links = site_links(session, host_precision, site, phased);
    shim_check(ql_gauge_reunitarise(links));
    if (phased)
        milc_toggle_phases(links);
    const size_t bytes = 72 * shim_real_bytes(array.layout.precision);
    char *fresh = shim_allocate(session->volume, bytes);
    shim_check(ql_links_export(links, fresh, milc_layout(host_precision)));
    ql_links_destroy(links);
    double largest = 0;
    for (size_t i = 0; i < session->volume; i++) {
        char *old = array.data + i * array.layout.site_stride;
        for (int k = 0; k < 72; k++) {
            const double change = fabs(shim_real(fresh + i * bytes, array.layout.precision, k) -
                                       shim_real(old, array.layout.precision, k));
            largest = change > largest ? change : largest;
        }
        memcpy(old, fresh + i * bytes, bytes);
    }
    free(fresh);
    if (largest > tolerance)
        printf("Quarkline: %s: WARNING: a link on rank %d was %.1e from SU(3), beyond %.1e\n",
               session->call, ql_ranks_own(session->ranks), largest, tolerance);
}

/* Measurements on the links and momenta inside MILC's site structures. */
#include "interfaces/milc/session.h"

#include <complex.h>
#include <quarkline/gauge.h>
#include <quarkline/staggered.h>
#include <stdlib.h>

static ql_links *import_links(const milc_session *session, const void *host, ql_host_layout layout)
{
    ql_links *links = NULL;
    milc_check(ql_links_create(session->lattice, 3, &links));
    milc_check(ql_links_import(links, host, layout));
    return links;
}

static ql_links *bare_links(const milc_session *session, int host_precision,
                            const QudaMILCSiteArg_t *site, bool phased)
{
    ql_host_layout layout = milc_layout(host_precision);
    layout.site_stride = site->size;
    ql_links *links = import_links(session, (const char *)site->site + site->link_offset, layout);
    if (phased)
        milc_check(ql_staggered_apply_phases(links, "milc", (double[]){0, 0, 0, -1}));
    return links;
}

void qudaPlaquettePhased(int host_precision, double plaquette[3], QudaMILCSiteArg_t *site,
                         int phased)
{
    ql_links *links = bare_links(milc_enter(__func__), host_precision, site, phased);
    ql_plaquette result;
    milc_check(ql_gauge_plaquette(links, &result));
    ql_links_destroy(links);
    plaquette[0] = result.all;
    plaquette[1] = result.spatial;
    plaquette[2] = result.temporal;
}

void qudaPolyakovLoopPhased(int host_precision, double trace[2], int direction,
                            QudaMILCSiteArg_t *site, int phased)
{
    ql_links *links = bare_links(milc_enter(__func__), host_precision, site, phased);
    milc_check(ql_gauge_polyakov_loop(links, direction, trace));
    ql_links_destroy(links);
}

/* MILC keeps an anti-Hermitian matrix as m01, m02, m12, the imaginary diagonal and one pad. */
static void expand_momentum(double complex matrix[3][3], const void *site_momenta, int mu,
                            ql_precision precision)
{
    double packed[9];
    for (int k = 0; k < 9; k++)
        packed[k] = precision == QL_DOUBLE ? ((const double *)site_momenta)[10 * mu + k]
                                           : ((const float *)site_momenta)[10 * mu + k];
    const double *next = packed;
    for (int i = 0; i < 3; i++) {
        matrix[i][i] = I * packed[6 + i];
        for (int j = i + 1; j < 3; j++, next += 2) {
            matrix[i][j] = next[0] + I * next[1];
            matrix[j][i] = -conj(matrix[i][j]);
        }
    }
}

double qudaMomAction(int host_precision, QudaMILCSiteArg_t *site)
{
    const milc_session *session = milc_enter(__func__);
    const ql_precision precision = milc_layout(host_precision).precision;
    double complex(*matrices)[4][3][3] = milc_allocate(session->volume, sizeof *matrices);
#pragma omp parallel for schedule(static) num_threads(ql_lattice_threads(session->lattice))
    for (size_t i = 0; i < session->volume; i++)
        for (int mu = 0; mu < 4; mu++)
            expand_momentum(matrices[i][mu],
                            (const char *)site->site + i * site->size + site->mom_offset, mu,
                            precision);
    ql_links *momenta = import_links(session, matrices, milc_layout(2));
    free(matrices);
    double energy = 0;
    milc_check(ql_gauge_kinetic_energy(momenta, &energy));
    ql_links_destroy(momenta);
    return energy - 4 * 4 * (double)session->volume * ql_ranks_count(session->ranks);
}

#include "interfaces/milc/fields.h"

#include <quarkline/gauge.h>
#include <quarkline/staggered.h>

/* Without sites, the field is an array of its own. */
static milc_array in_sites(int host_precision, const QudaMILCSiteArg_t *site, bool momenta)
{
    if (!site || !(site->site || (momenta ? site->mom : site->link)))
        shim_fail("the %s are NULL", momenta ? "momenta" : "links");
    milc_array array = {momenta ? site->mom : site->link, milc_layout(host_precision)};
    array.layout.site_stride =
        shim_real_bytes(array.layout.precision) * 4 * (momenta ? MILC_MOMENTUM_REALS : 18);
    if (site->site) {
        array.data = (char *)site->site + (momenta ? site->mom_offset : site->link_offset);
        array.layout.site_stride = site->size;
    }
    return array;
}

milc_array milc_site_links(int host_precision, const QudaMILCSiteArg_t *site)
{
    return in_sites(host_precision, site, false);
}

milc_array milc_site_momenta(int host_precision, const QudaMILCSiteArg_t *site)
{
    return in_sites(host_precision, site, true);
}

ql_links *milc_import_links(const milc_session *session, const void *host, ql_host_layout layout)
{
    ql_links *links = shim_new_links(session->lattice);
    shim_check(ql_links_import(links, host, layout));
    return links;
}

ql_links *milc_zero_momenta(const milc_session *session)
{
    ql_links *momenta = shim_new_links(session->lattice);
    shim_check(ql_gauge_rescale(momenta, momenta, 0, NULL));
    return momenta;
}

void milc_toggle_phases(ql_links *links)
{
    shim_check(ql_staggered_apply_phases(links, "milc", (double[]){0, 0, 0, 1}));
}

/* Where each packed real lies in a whole matrix. */
static const int whole_index[9] = {2, 3, 4, 5, 10, 11, 1, 9, 17};

ql_links *milc_import_momenta(const milc_session *session, milc_array from)
{
    /* The lower triangle, and the real diagonal. */
    static const int mirror_index[9] = {6, 7, 12, 13, 14, 15, 0, 8, 16};
    double(*whole)[4][18] = milc_host_array(session->volume * sizeof *whole);
#pragma omp parallel for schedule(static) num_threads(ql_lattice_threads(session->lattice))
    for (size_t i = 0; i < session->volume; i++)
        for (int mu = 0; mu < 4; mu++)
#pragma GCC unroll 9
            for (int k = 0; k < 9; k++) {
                const double value = shim_real(from.data + i * from.layout.site_stride,
                                               from.layout.precision, MILC_MOMENTUM_REALS * mu + k);
                whole[i][mu][whole_index[k]] = value;
                whole[i][mu][mirror_index[k]] = k >= 6 ? 0 : k % 2 ? value : -value;
            }
    ql_links *momenta = milc_import_links(session, whole, milc_layout(2));
    qudaFreePinned(whole);
    return momenta;
}

void milc_add_momenta(const milc_session *session, const ql_links *momenta, milc_array to)
{
    double(*whole)[4][18] = milc_host_array(session->volume * sizeof *whole);
    shim_check(ql_links_export(momenta, whole, milc_layout(2)));
#pragma omp parallel for schedule(static) num_threads(ql_lattice_threads(session->lattice))
    for (size_t i = 0; i < session->volume; i++) {
        char *site = to.data + i * to.layout.site_stride;
        for (int mu = 0; mu < 4; mu++)
#pragma GCC unroll 9
            for (int k = 0; k < 9; k++) {
                const int at = MILC_MOMENTUM_REALS * mu + k;
                const double sum =
                    shim_real(site, to.layout.precision, at) + whole[i][mu][whole_index[k]];
                shim_set_real(site, to.layout.precision, at, sum);
            }
    }
    qudaFreePinned(whole);
}

#include "interfaces/tifr/arrays.h"

#include <stdlib.h>
#include <string.h>

/* An array is a run of slices, one for each time of each parity, with `pad` sites on each side. */
typedef struct {
    size_t slice, pad;
    ql_precision precision;
} host_order;

static host_order order_of(const tifr_session *session, bool padded, ql_precision precision,
                           const void *host)
{
    if (!host)
        shim_fail("a host array is a null pointer");
    const size_t plane = (size_t)session->extents[0] / 2 * session->extents[1];
    return (host_order){plane * session->extents[2], padded ? 2 * plane : 0, precision};
}

/* Where a site of the order without padding lies. */
static size_t host_site(host_order order, size_t site)
{
    return site + (site / order.slice * 2 + 1) * order.pad;
}

static host_order link_order(const tifr_session *session, const quda_gauge_param *g,
                             const void *host)
{
    return order_of(session, g->gauge_order == QUDA_TIFR_PADDED_GAUGE_ORDER,
                    TIFR_PRECISION(g, cpu_prec), host);
}

static const ql_host_layout staged_links = {.precision = QL_DOUBLE, .order = QL_ORDER_EVEN_ODD};
typedef double staged_matrix[3][3][2];

static void read_matrix(staged_matrix out, tifr_matrices kind, double scale, const void *host,
                        ql_precision precision, size_t matrix)
{
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++) {
            const bool mirrored = kind == TIFR_MOMENTA && row > column;
            const size_t at = 2 * (9 * matrix + (mirrored ? 3 * row + column : 3 * column + row));
            out[row][column][0] =
                kind == TIFR_MOMENTA && row == column
                    ? 0
                    : shim_real(host, precision, at) / (mirrored ? -scale : scale);
            out[row][column][1] = shim_real(host, precision, at + 1) / scale;
        }
}

ql_links *tifr_import_matrices(const tifr_session *session, const quda_gauge_param *g,
                               tifr_matrices kind, const void *host)
{
    const host_order order = link_order(session, g, host);
    ql_profile_enter(session->lattice, QL_PHASE_IMPORT);
    staged_matrix(*staged)[4] = shim_allocate(session->volume, sizeof *staged);
#pragma omp parallel for schedule(static) num_threads(ql_lattice_threads(session->lattice))
    for (size_t site = 0; site < session->volume; site++)
        for (int mu = 0; mu < 4; mu++)
            read_matrix(staged[site][mu], kind, g->scale, host, order.precision,
                        host_site(order, mu * session->volume + site));
    ql_links *links = shim_new_links(session->lattice);
    if (ql_links_import(links, staged, staged_links) != QL_OK)
        shim_fail("%s%s", kind == TIFR_MOMENTA ? "reading the momenta as links: " : "",
                  ql_last_error());
    free(staged);
    ql_profile_leave(session->lattice);
    return links;
}

void tifr_export_matrices(const tifr_session *session, const quda_gauge_param *g,
                          const ql_links *from, void *host)
{
    const host_order order = link_order(session, g, host);
    staged_matrix(*staged)[4] = shim_allocate(session->volume, sizeof *staged);
    ql_profile_enter(session->lattice, QL_PHASE_EXPORT);
    shim_check(ql_links_export(from, staged, staged_links));
#pragma omp parallel for schedule(static) num_threads(ql_lattice_threads(session->lattice))
    for (size_t site = 0; site < session->volume; site++)
        for (int mu = 0; mu < 4; mu++) {
            const size_t matrix = host_site(order, mu * session->volume + site);
            for (int k = 0; k < 18; k++)
                shim_set_real(host, order.precision, 18 * matrix + k,
                              g->scale * staged[site][mu][k / 2 % 3][k / 6][k % 2]);
        }
    free(staged);
    ql_profile_leave(session->lattice);
}

ql_field *tifr_new_field(const tifr_session *session, const quda_invert_param *p, ql_sites sites,
                         int count)
{
    const ql_field_shape shape = {tifr_is_staggered(p) ? 1 : 4, 3, count, sites, QL_DOUBLE};
    ql_field *field = NULL;
    shim_check(ql_field_create(session->lattice, shape, &field));
    return field;
}

static ql_host_layout staged_vector(const quda_invert_param *p)
{
    ql_host_layout layout = {.precision = TIFR_PRECISION(p, cpu_prec), .order = QL_ORDER_EVEN_ODD};
    if (!tifr_is_staggered(p) && TIFR_ONE_OF(p, gamma_basis, QUDA_DEGRAND_ROSSI_GAMMA_BASIS,
                                             QUDA_UKQCD_GAMMA_BASIS) == QUDA_UKQCD_GAMMA_BASIS)
        layout.basis = QL_BASIS_UKQCD;
    return layout;
}

/* Each site's numbers are a matrix, which has `rows` rows in `from`. */
static void transpose_sites(char *to, const char *from, size_t sites, int rows, int columns,
                            size_t number_bytes)
{
    for (size_t first = 0; first < sites * rows * columns; first += (size_t)rows * columns)
        for (int k = 0; k < rows * columns; k++)
            memcpy(to + (first + k % columns * rows + k / columns) * number_bytes,
                   from + (first + k) * number_bytes, number_bytes);
}

/* Between vector `index` of the host array and the session's staging array. */
static void stage(const tifr_session *session, const quda_invert_param *p, ql_field_shape shape,
                  int index, char *host, bool importing)
{
    TIFR_ONE_OF(p, dirac_order, QUDA_DIRAC_ORDER, QUDA_QDP_DIRAC_ORDER,
                QUDA_TIFR_PADDED_DIRAC_ORDER);
    const host_order order = order_of(session, p->dirac_order == QUDA_TIFR_PADDED_DIRAC_ORDER,
                                      TIFR_PRECISION(p, cpu_prec), host);
    const bool spin_runs_fastest = p->dirac_order == QUDA_QDP_DIRAC_ORDER && shape.spins > 1;
    const size_t number_bytes = 2 * shim_real_bytes(order.precision),
                 site_bytes = 3 * number_bytes * shape.spins,
                 sites = session->volume / (shape.sites == QL_ALL_SITES ? 1 : 2),
                 first_staged = shape.sites == QL_ODD ? sites : 0;
    ql_profile_enter(session->lattice, importing ? QL_PHASE_IMPORT : QL_PHASE_EXPORT);
#pragma omp parallel for schedule(static) num_threads(ql_lattice_threads(session->lattice))
    for (size_t site = 0; site < sites; site += order.slice) {
        char *given = host + host_site(order, index * sites + site) * site_bytes,
             *staged = (char *)session->staging + (first_staged + site) * site_bytes,
             *to = importing ? staged : given, *from = importing ? given : staged;
        if (spin_runs_fastest)
            transpose_sites(to, from, order.slice, importing ? 3 : 4, importing ? 4 : 3,
                            number_bytes);
        else
            memcpy(to, from, order.slice * site_bytes);
    }
    ql_profile_leave(session->lattice);
}

ql_field *tifr_import_copies(const tifr_session *session, const quda_invert_param *p,
                             ql_sites sites, const void *host, int count)
{
    ql_field *field = tifr_new_field(session, p, sites, count);
    stage(session, p, ql_field_get_shape(field), 0, (char *)host, true);
    for (int index = 0; index < count; index++)
        shim_check(ql_field_import(field, index, session->staging, staged_vector(p)));
    return field;
}

ql_field *tifr_import_vector(const tifr_session *session, const quda_invert_param *p,
                             ql_sites sites, const void *host)
{
    return tifr_import_copies(session, p, sites, host, 1);
}

void tifr_export_vectors(const tifr_session *session, const quda_invert_param *p,
                         const ql_field *from, void *host)
{
    const ql_field_shape shape = ql_field_get_shape(from);
    for (int index = 0; index < shape.count; index++) {
        shim_check(ql_field_export(from, index, session->staging, staged_vector(p)));
        stage(session, p, shape, index, host, false);
    }
}

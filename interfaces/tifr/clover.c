/* QUDA's clover term A is 2 kappa times the site term of the library's operator. */
#include "interfaces/tifr/arrays.h"
#include "interfaces/tifr/operator.h"

#include <math.h>

static ql_host_layout packed_layout(const quda_invert_param *p, const void *host)
{
    TIFR_ONE_OF(p, clover_order, QUDA_PACKED_CLOVER_ORDER);
    TIFR_ONE_OF(p, clover_location, QUDA_CPU_FIELD_LOCATION);
    if (!host)
        shim_fail("a clover array is a null pointer");
    return (ql_host_layout){.precision = TIFR_PRECISION(p, clover_cpu_prec),
                            .order = QL_ORDER_EVEN_ODD};
}

static void apply_term(ql_operator *op, double kappa, bool inverse, ql_field *v)
{
    const ql_sites sites = ql_field_get_shape(v).sites;
    shim_check(ql_operator_site_term(op, (ql_site_term_form){.inverse = inverse}, sites, v, v));
    shim_check(ql_field_combine(v, sites, inverse ? 1 / (2 * kappa) : 2 * kappa, v, 0, NULL));
}

/* A packed block is 6 diagonal reals, then the lower triangle column by column. Each column is
 * what the term makes of a unit vector. */
static void return_term(tifr_session *session, const quda_invert_param *p, bool inverse, void *host)
{
    const ql_precision precision = packed_layout(p, host).precision;
    const ql_host_layout layout = {.order = QL_ORDER_EVEN_ODD};
    ql_field *v = tifr_new_field(session, p, QL_ALL_SITES, 1);
    double(*blocks)[12] = session->staging;
    for (int column = 0, first = 6; column < 6; first += 2 * (5 - column++)) {
        for (size_t block = 0; block < 2 * session->volume; block++)
            for (int k = 0; k < 12; k++)
                blocks[block][k] = k == 2 * column;
        shim_check(ql_field_import(v, 0, blocks, layout));
        apply_term(tifr_operator(session, p, p->kappa), p->kappa, inverse, v);
        shim_check(ql_field_export(v, 0, blocks, layout));
        for (size_t block = 0; block < 2 * session->volume; block++) {
            const double *diagonal = &blocks[block][2 * column];
            shim_set_real(host, precision, 36 * block + column, *diagonal);
            for (int k = 0; k < 2 * (5 - column); k++)
                shim_set_real(host, precision, 36 * block + first + k, diagonal[2 + k]);
        }
    }
    ql_field_destroy(v);
}

static tifr_session *enter(const char *call, const quda_invert_param *p)
{
    tifr_session *session = tifr_enter_with_invert(call, p);
    TIFR_ONE_OF(p, dslash_type, QUDA_CLOVER_WILSON_DSLASH);
    TIFR_ONE_OF(p, clover_rho, 0);
    return session;
}

static void drop_term(tifr_session *session)
{
    tifr_forget_operator(session);
    tifr_replace_field(&session->clover.blocks, NULL);
    session->clover.coefficient = 0;
}

void load_clover_quda_(void *clover, void *inverse, quda_invert_param *p)
{
    tifr_session *session = enter("load_clover_quda", p);
    const double kappa = tifr_kappa(p);
    drop_term(session);
    if (p->clover_coeff == 0)
        p->clover_coeff = kappa * tifr_real("clover_csw", 0, p->clover_csw, -INFINITY);
    if (!clover || p->compute_clover) {
        TIFR_REQUIRE(isnormal(p->clover_coeff), p, clover_coeff,
                     "finite and not 0, or else clover_csw must");
        session->clover.coefficient = p->clover_coeff;
    } else {
        const ql_field_shape shape = {2, 18, 1, QL_ALL_SITES, QL_DOUBLE};
        shim_check(ql_field_create(session->lattice, shape, &session->clover.blocks));
        shim_check(ql_field_import(session->clover.blocks, 0, clover, packed_layout(p, clover)));
    }
    ql_operator *op = tifr_operator(session, p, kappa);
    for (int parity = 0; parity < 2 && p->compute_clover_trlog; parity++) {
        shim_check(ql_operator_log_determinant(op, parity, &p->trlogA[parity]));
        p->trlogA[parity] += 12 * tifr_global_volume(session) / 2 * log(fabs(2 * kappa));
    }
    if (p->return_clover)
        return_term(session, p, false, clover);
    if (p->return_clover_inverse)
        return_term(session, p, true, inverse);
}

void free_clover_quda_(void)
{
    drop_term(tifr_enter("free_clover_quda"));
}

void clover_quda_(void *out, const void *in, const quda_invert_param *p, const int *parity,
                  const int *inverse)
{
    tifr_session *session = enter("clover_quda", p);
    ql_operator *op = tifr_operator(session, p, tifr_kappa(p));
    ql_field *v = tifr_import_vector(session, p, tifr_parity(parity), in);
    apply_term(op, p->kappa, *inverse != 0, v);
    tifr_export_vectors(session, p, v, out);
    ql_field_destroy(v);
}

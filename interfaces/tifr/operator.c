#include "interfaces/tifr/operator.h"

#include "interfaces/tifr/arrays.h"
#include "interfaces/tifr/gauge.h"

#include <math.h>

/* The links are taken as they stand: any signs and boundary phases are in them. */
static ql_operator *make_staggered(tifr_session *session, const quda_invert_param *p)
{
    ql_setting settings[3] = {{"fat-links", .links = session->fat_links}};
    if (p->dslash_type == QUDA_ASQTAD_DSLASH) {
        TIFR_REQUIRE(session->fat_links && session->long_links, p, dslash_type,
                     "another until both fat and long links are loaded");
        settings[1] = (ql_setting){"long-links", .links = session->long_links};
    } else {
        settings[0].links = tifr_resident_gauge(session)->links;
    }
    ql_operator *op = NULL;
    shim_check(ql_operator_create(session->lattice, "improved-staggered", settings, &op));
    return op;
}

static ql_operator *make_wilson(tifr_session *session, const quda_invert_param *p, double kappa)
{
    const bool clover = p->dslash_type == QUDA_CLOVER_WILSON_DSLASH;
    ql_setting settings[6] = {{"links", .links = tifr_resident_gauge(session)->links},
                              {"boundary", .value = {0}},
                              {"mass", .value = {1 / (2 * kappa) - 4}}};
    if (clover && session->clover.blocks) {
        settings[2].value[0] = -4;
        settings[3] = (ql_setting){"blocks", .field = session->clover.blocks};
        settings[4] = (ql_setting){"blocks-factor", .value = {1 / (2 * kappa)}};
    } else if (clover) {
        if (session->clover.coefficient == 0)
            shim_fail("no clover term is resident: load_clover_quda must come first");
        settings[3] = (ql_setting){"csw", .value = {session->clover.coefficient / kappa}};
    }
    ql_operator *op = NULL;
    shim_check(ql_operator_create(session->lattice, clover ? "clover" : "wilson", settings, &op));
    return op;
}

ql_operator *tifr_operator(tifr_session *session, const quda_invert_param *p, double kappa)
{
    if (session->cached.dslash_type != p->dslash_type ||
        (session->cached.kappa != kappa && !tifr_is_staggered(p)))
        tifr_forget_operator(session);
    if (!session->cached.op)
        session->cached.op =
            tifr_is_staggered(p) ? make_staggered(session, p) : make_wilson(session, p, kappa);
    session->cached.dslash_type = p->dslash_type;
    session->cached.kappa = kappa;
    return session->cached.op;
}

bool tifr_dagger(const quda_invert_param *p)
{
    return TIFR_ONE_OF(p, dagger, QUDA_DAG_NO, QUDA_DAG_YES) == QUDA_DAG_YES;
}

/* QUDA's mass normalisation divides by 2 kappa even where the operator has no kappa. */
double tifr_kappa(const quda_invert_param *p)
{
    if (tifr_is_staggered(p) && p->kappa == TIFR_UNSET_REAL)
        return 0.5;
    TIFR_REQUIRE(isnormal(p->kappa) && p->kappa != TIFR_UNSET_REAL, p, kappa, "finite and not 0");
    return p->kappa;
}

int tifr_normalisation(const quda_invert_param *p)
{
    return TIFR_ONE_OF(p, mass_normalization, QUDA_KAPPA_NORMALIZATION, QUDA_MASS_NORMALIZATION,
                       QUDA_ASYMMETRIC_MASS_NORMALIZATION);
}

static ql_sites sites_of(const quda_invert_param *p)
{
    if (TIFR_ONE_OF(p, solution_type, QUDA_MAT_SOLUTION, QUDA_MATDAG_MAT_SOLUTION,
                    QUDA_MATPC_SOLUTION, QUDA_MATPCDAG_MATPC_SOLUTION) < QUDA_MATPC_SOLUTION)
        return QL_ALL_SITES;
    if (p->dslash_type != QUDA_CLOVER_WILSON_DSLASH)
        TIFR_ONE_OF(p, matpc_type, QUDA_MATPC_EVEN_EVEN, QUDA_MATPC_ODD_ODD);
    const int type = TIFR_ONE_OF(p, matpc_type, QUDA_MATPC_EVEN_EVEN, QUDA_MATPC_ODD_ODD,
                                 QUDA_MATPC_EVEN_EVEN_ASYMMETRIC, QUDA_MATPC_ODD_ODD_ASYMMETRIC);
    return type % 2 ? QL_ODD : QL_EVEN;
}

/* How many times the normalisation divides the operator by 2 kappa. */
static int divisions(const quda_invert_param *p, ql_sites sites)
{
    const int normalisation = tifr_normalisation(p);
    return normalisation == QUDA_KAPPA_NORMALIZATION                           ? 0
           : normalisation == QUDA_MASS_NORMALIZATION && sites != QL_ALL_SITES ? 2
                                                                               : 1;
}

tifr_system tifr_system_of(tifr_session *session, const quda_invert_param *p)
{
    tifr_system system = {.sites = sites_of(p), .dagger = tifr_dagger(p), .factor = 1};
    if (tifr_is_staggered(p)) {
        system.op = tifr_operator(session, p, 0);
        system.dagger = !system.dagger;
        shim_check(ql_operator_set_mass(system.op, tifr_real("mass", 0, p->mass, -INFINITY)));
        return system;
    }
    const bool half = system.sites != QL_ALL_SITES, plain = p->dslash_type == QUDA_WILSON_DSLASH;
    system.op = tifr_operator(session, p, tifr_kappa(p));
    system.symmetric = half && !plain && p->matpc_type <= QUDA_MATPC_ODD_ODD;
    const int power = system.symmetric ? 0 : half && plain ? 2 : 1;
    system.factor = pow(2 * p->kappa, power - divisions(p, system.sites));
    return system;
}

static void invert_site_term(ql_operator *op, ql_field *v)
{
    shim_check(ql_operator_site_term(op, (ql_site_term_form){.inverse = true},
                                     ql_field_get_shape(v).sites, v, v));
}

/* Without the factor. Overwrites `in`. */
static void apply(const tifr_system *system, bool dagger, ql_field *out, ql_field *in)
{
    if (system->sites == QL_ALL_SITES) {
        shim_check(ql_operator_apply(system->op, dagger, out, in));
        return;
    }
    if (system->symmetric && dagger)
        invert_site_term(system->op, in);
    shim_check(ql_operator_schur(system->op, dagger, system->sites, out, in));
    if (system->symmetric && !dagger)
        invert_site_term(system->op, out);
}

static void multiply(const char *call, bool normal, void *out, const void *in,
                     const quda_invert_param *p)
{
    tifr_session *session = tifr_enter_with_invert(call, p);
    tifr_system system = tifr_system_of(session, p);
    if (tifr_is_staggered(p) && normal)
        TIFR_ONE_OF(p, solution_type, QUDA_MAT_SOLUTION, QUDA_MATDAG_MAT_SOLUTION);
    if (tifr_is_staggered(p) && divisions(p, system.sites) > 0)
        system.factor = pow(2 * tifr_kappa(p), -divisions(p, system.sites));
    ql_field *v[2] = {tifr_import_vector(session, p, system.sites, in),
                      tifr_new_field(session, p, system.sites, 1)};
    apply(&system, system.dagger, v[1], v[0]);
    if (normal)
        apply(&system, !system.dagger, v[0], v[1]);
    ql_field *result = v[!normal];
    if (system.factor != 1)
        shim_check(ql_field_combine(result, system.sites, pow(system.factor, 1 + normal), result, 0,
                                    NULL));
    tifr_export_vectors(session, p, result, out);
    ql_field_destroy(v[0]);
    ql_field_destroy(v[1]);
}

void mat_quda_(void *out, const void *in, const quda_invert_param *p)
{
    multiply("mat_quda", false, out, in, p);
}

void mat_dag_mat_quda_(void *out, const void *in, const quda_invert_param *p)
{
    multiply("mat_dag_mat_quda", true, out, in, p);
}

/* Wilson's D is -2 H. With a clover term QUDA gives A^-1 D. */
static double hop_factor(const quda_invert_param *p)
{
    if (!tifr_is_staggered(p))
        return p->dslash_type == QUDA_WILSON_DSLASH ? -2 : -1 / p->kappa;
    if (tifr_normalisation(p) != QUDA_KAPPA_NORMALIZATION)
        return 1;
    TIFR_REQUIRE(isnormal(p->mass) && p->mass != TIFR_UNSET_REAL, p, mass,
                 "finite and not 0 in the kappa normalisation");
    return 1 / (2 * p->mass);
}

void dslash_quda_(void *out, const void *in, const quda_invert_param *p, const int *parity)
{
    tifr_session *session = tifr_enter_with_invert("dslash_quda", p);
    const ql_sites sites = tifr_parity(parity);
    ql_operator *op = tifr_operator(session, p, tifr_is_staggered(p) ? 0 : tifr_kappa(p));
    ql_field *from = tifr_import_vector(session, p, 1 - sites, in),
             *to = tifr_new_field(session, p, sites, 1);
    shim_check(ql_operator_hop(op, tifr_dagger(p), sites, to, hop_factor(p), from, 0, NULL));
    if (p->dslash_type == QUDA_CLOVER_WILSON_DSLASH)
        invert_site_term(op, to);
    tifr_export_vectors(session, p, to, out);
    ql_field_destroy(from);
    ql_field_destroy(to);
}

#include "interfaces/tifr/arrays.h"
#include "interfaces/tifr/gauge.h"
#include "interfaces/tifr/operator.h"

#include <math.h>
#include <quarkline/gauge.h>
#include <quarkline/staggered.h>

/* A call works on the resident momenta, so the host's take their place. */
static ql_links *take_momenta(tifr_session *session, const quda_gauge_param *g, const void *host,
                              bool zeroed)
{
    TIFR_REQUIRE(!g->use_resident_mom || session->momenta, g, use_resident_mom,
                 "0, since no momenta are resident (a call with make_resident_mom 0 drops them)");
    ql_links *momenta = g->use_resident_mom ? session->momenta
                        : zeroed            ? shim_new_links(session->lattice)
                                            : tifr_import_matrices(session, g, TIFR_MOMENTA, host);
    tifr_replace_links(&session->momenta, momenta);
    if (zeroed)
        shim_check(ql_gauge_rescale(momenta, momenta, 0, NULL));
    return momenta;
}

static void leave_momenta(tifr_session *session, const quda_gauge_param *g, bool changed,
                          void *host)
{
    if (changed && g->return_result_mom)
        tifr_export_matrices(session, g, session->momenta, host);
    if (!g->make_resident_mom)
        tifr_replace_links(&session->momenta, NULL);
}

void update_gauge_field_quda_(void *u, const void *mom, const double *dt, const uint8_t *conj_mom,
                              const uint8_t *exact, const quda_gauge_param *g)
{
    tifr_session *session = tifr_enter_with_gauge("update_gauge_field_quda", g);
    tifr_gauge gauge = tifr_take_gauge(session, g, u);
    if (g->make_resident_gauge) {
        tifr_forget_operator(session);
    } else if (g->use_resident_gauge) {
        gauge.links = shim_new_links(session->lattice);
        shim_check(ql_gauge_rescale(gauge.links, session->gauge.links, 1, NULL));
    }
    shim_check(ql_gauge_update(gauge.links, take_momenta(session, g, mom, false),
                               *conj_mom ? -*dt : *dt,
                               *exact ? QL_EXPONENTIAL_EXACT : QL_EXPONENTIAL_ORDER_8));
    if (g->return_result_gauge)
        tifr_export_matrices(session, g, gauge.links, u);
    tifr_leave_gauge(session, gauge, g->make_resident_gauge);
    leave_momenta(session, g, false, NULL);
}

void kinetic_quda_(double *kinetic, const void *mom, const quda_gauge_param *g)
{
    tifr_session *session = tifr_enter_with_gauge("kinetic_quda", g);
    shim_check(ql_gauge_kinetic_energy(take_momenta(session, g, mom, false), kinetic));
    *kinetic -= 4 * 4 * tifr_global_volume(session);
    leave_momenta(session, g, false, NULL);
}

void compute_gauge_force_quda_(void *mom, const void *u, const int *num_loop_types,
                               const double *coeff, const double *dt, const quda_gauge_param *g)
{
    tifr_session *session = tifr_enter_with_gauge("compute_gauge_force_quda", g);
    if (*num_loop_types < 1 || *num_loop_types > 3)
        tifr_refuse("num_loop_types", *num_loop_types, "1, 2 or 3");
    const tifr_gauge gauge = tifr_take_gauge(session, g, u);
    /* Phases give a loop -1 for each plaquette that it spans, and these span 1, 2 and 3. */
    double weights[3];
    for (int kind = 0; kind < *num_loop_types; kind++)
        weights[kind] = (gauge.phased && kind != 1 ? -1 : 1) *
                        tifr_real("coeff", kind + 1, coeff[kind], -INFINITY);
    ql_loop loops[QL_SYMANZIK_LOOPS];
    const int count = ql_gauge_symanzik_loops(*num_loop_types, weights, loops);
    shim_check(ql_gauge_force(take_momenta(session, g, mom, g->overwrite_mom), gauge.links, count,
                              loops, *dt));
    leave_momenta(session, g, true, mom);
    tifr_leave_gauge(session, gauge, g->make_resident_gauge);
}

static void check_force(const tifr_session *session, const quda_gauge_param *g,
                        const quda_invert_param *p)
{
    TIFR_ONE_OF(p, dslash_type, QUDA_STAGGERED_DSLASH);
    TIFR_ONE_OF(p, solve_type, QUDA_DIRECT_PC_SOLVE, QUDA_NORMOP_PC_SOLVE);
    TIFR_REQUIRE(g->use_resident_gauge, g, use_resident_gauge, "1");
    TIFR_REQUIRE(p->use_resident_solution, p, use_resident_solution, "1");
    if (!session->gauge.phased)
        shim_fail("the resident links have no phases (staggered_phase_applied is 0)");
    TIFR_REQUIRE(g->staggered_phase_type == session->gauge.staggered_phase_type, g,
                 staggered_phase_type, "that of the resident links");
    if (!session->solutions)
        shim_fail("no solutions are resident: solve with make_resident_solution 1 first");
    const ql_field_shape shape = ql_field_get_shape(session->solutions);
    if (shape.sites == QL_ALL_SITES || shape.spins != 1)
        shim_fail("the resident solutions must be staggered, with the solution_type "
                  "QUDA_MATPC_SOLUTION");
    TIFR_REQUIRE(tifr_offset_count(p, true) <= shape.count, p, num_offset,
                 "at most the number of resident solutions");
}

void compute_staggered_force_quda_(void *mom, const double *dt, const double *delta, const void *u,
                                   const void *x, const quda_gauge_param *g,
                                   const quda_invert_param *p)
{
    (void)u;
    (void)x;
    tifr_session *session = tifr_enter_with_gauge("compute_staggered_force_quda", g);
    const ql_links *links = tifr_resident_gauge(session)->links;
    tifr_check_invert_param(p);
    check_force(session, g, p);
    const ql_field *solutions = session->solutions;
    const ql_field_shape shape = ql_field_get_shape(solutions);
    const bool even = shape.sites == QL_EVEN;
    ql_field *hopped = tifr_new_field(session, p, 1 - shape.sites, shape.count);
    /* For solutions on odd sites the parities change places, and so the force its sign. */
    shim_check(ql_operator_hop(tifr_operator(session, p, 0), tifr_dagger(p), 1 - shape.sites,
                               hopped, even ? 1 : -1, solutions, 0, NULL));
    double weights[QUDA_MAX_MULTI_SHIFT] = {0};
    for (int k = 0; k < p->num_offset; k++)
        weights[k] = p->residue[k];
    const ql_force_vectors vectors = {even ? solutions : hopped, even ? hopped : solutions};
    shim_check(ql_staggered_one_link_force(take_momenta(session, g, mom, false), links, vectors,
                                           weights, *dt * *delta));
    ql_field_destroy(hopped);
    leave_momenta(session, g, true, mom);
}

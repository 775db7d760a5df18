#include "interfaces/tifr/gauge.h"

#include "interfaces/tifr/arrays.h"

#include <quarkline/gauge.h>
#include <quarkline/staggered.h>

tifr_gauge *tifr_resident_gauge(tifr_session *session)
{
    if (!session->gauge.links)
        shim_fail("no links are resident: load_gauge_quda must come first");
    return &session->gauge;
}

static tifr_gauge described_by(const quda_gauge_param *g, ql_links *links)
{
    return (tifr_gauge){links, g->staggered_phase_applied != 0, g->staggered_phase_type,
                        g->t_boundary, g->i_mu};
}

tifr_gauge tifr_take_gauge(tifr_session *session, const quda_gauge_param *g, const void *host)
{
    if (!g->use_resident_gauge)
        return described_by(g, tifr_import_matrices(session, g, TIFR_LINKS, host));
    TIFR_REQUIRE(session->gauge.links, g, use_resident_gauge, "0, since no links are resident");
    return session->gauge;
}

void tifr_leave_gauge(tifr_session *session, tifr_gauge gauge, bool make_resident)
{
    if (gauge.links == session->gauge.links)
        return;
    if (!make_resident) {
        ql_links_destroy(gauge.links);
        return;
    }
    tifr_forget_operator(session);
    ql_links_destroy(session->gauge.links);
    session->gauge = gauge;
}

/* Only the resident links know whether they carry phases. While they do not, the caller may change
 * what the next ones will be. */
static void reload(tifr_session *session, const quda_gauge_param *g)
{
    static const char same[] = "that of the phases in the resident links";
    const tifr_gauge old = tifr_take_gauge(session, g, NULL);
    if (old.phased) {
        TIFR_REQUIRE(g->staggered_phase_type == old.staggered_phase_type, g, staggered_phase_type,
                     same);
        TIFR_REQUIRE(g->t_boundary == old.t_boundary, g, t_boundary, same);
        TIFR_REQUIRE(g->i_mu == old.i_mu, g, i_mu, same);
    }
    session->gauge = described_by(g, old.links);
    session->gauge.phased = old.phased;
}

void load_gauge_quda_(const void *u, const quda_gauge_param *g)
{
    tifr_session *session = tifr_enter_with_gauge("load_gauge_quda", g);
    if (TIFR_ONE_OF(g, link_type, QUDA_WILSON_LINKS, QUDA_ASQTAD_FAT_LINKS,
                    QUDA_ASQTAD_LONG_LINKS) != QUDA_WILSON_LINKS) {
        TIFR_REQUIRE(!g->use_resident_gauge, g, use_resident_gauge, "0 for fat or long links");
        tifr_forget_operator(session);
        tifr_replace_links(g->link_type == QUDA_ASQTAD_FAT_LINKS ? &session->fat_links
                                                                 : &session->long_links,
                           tifr_import_matrices(session, g, TIFR_LINKS, u));
    } else if (g->use_resident_gauge) {
        reload(session, g);
    } else {
        tifr_leave_gauge(session, tifr_take_gauge(session, g, u), true);
    }
}

void free_gauge_quda_(void)
{
    tifr_session *session = tifr_enter("free_gauge_quda");
    tifr_forget_operator(session);
    tifr_replace_links(&session->gauge.links, NULL);
    tifr_replace_links(&session->fat_links, NULL);
    tifr_replace_links(&session->long_links, NULL);
}

/* The operator holds the copies, and the next solve makes them again. */
void free_sloppy_gauge_quda_(void)
{
    tifr_forget_operator(tifr_enter("free_sloppy_gauge_quda"));
}

static void set_phases(const char *call, bool phased)
{
    static const char *const conventions[] = {[QUDA_STAGGERED_PHASE_MILC] = "milc",
                                              [QUDA_STAGGERED_PHASE_CHROMA] = "chroma",
                                              [QUDA_STAGGERED_PHASE_TIFR] = "tifr"};
    tifr_session *session = tifr_enter(call);
    tifr_gauge *gauge = tifr_resident_gauge(session);
    if (gauge->phased == phased)
        shim_fail("the resident links %s (staggered_phase_applied is %d)",
                  phased ? "already have their phases" : "have no phases", phased);
    const int type = TIFR_ONE_OF(gauge, staggered_phase_type, QUDA_STAGGERED_PHASE_MILC,
                                 QUDA_STAGGERED_PHASE_CHROMA, QUDA_STAGGERED_PHASE_TIFR);
    const int sign = TIFR_ONE_OF(gauge, t_boundary, QUDA_ANTI_PERIODIC_T, QUDA_PERIODIC_T);
    tifr_forget_operator(session);
    shim_check(
        ql_staggered_apply_phases(gauge->links, conventions[type], (double[]){0, 0, 0, sign < 0}));
    const double turns = gauge->i_mu / (session->extents[3] * session->grid[3]);
    if (turns != 0)
        shim_check(ql_gauge_rescale(gauge->links, gauge->links, 1,
                                    (double[]){0, 0, 0, phased ? turns : -turns}));
    gauge->phased = phased;
}

void apply_staggered_phase_quda_(void)
{
    set_phases("apply_staggered_phase_quda", true);
}

void remove_staggered_phase_quda_(void)
{
    set_phases("remove_staggered_phase_quda", false);
}

void plaq_quda_(double plaquette[3])
{
    ql_plaquette mean;
    shim_check(ql_gauge_plaquette(tifr_resident_gauge(tifr_enter("plaq_quda"))->links, &mean));
    plaquette[0] = mean.all;
    plaquette[1] = mean.spatial;
    plaquette[2] = mean.temporal;
}

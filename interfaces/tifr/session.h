/* What lives from init_quda to end_quda. The calls carry no handle, so there is one of it. */
#ifndef QL_TIFR_SESSION_H
#define QL_TIFR_SESSION_H

#include "interfaces/tifr/parameters.h"

/* Thin links, and what the phase calls need to know of them. */
typedef struct {
    ql_links *links;
    bool phased;
    int staggered_phase_type, t_boundary;
    double i_mu;
} tifr_gauge;

/* Any of the handles may be NULL. */
typedef struct {
    ql_ranks *ranks;
    ql_lattice *lattice; /* made when a call first gives the extents */
    int extents[4], grid[4];
    size_t volume; /* on this rank, as the extents are */
    bool device_announced;

    tifr_gauge gauge;
    ql_links *fat_links, *long_links, *momenta;
    ql_field *solutions;
    struct {
        ql_field *blocks;
        double coefficient; /* without blocks, kappa c_sw; 0 if no term is loaded */
    } clover;

    /* The operator that was last made from the fields above. */
    struct {
        ql_operator *op;
        int dslash_type;
        double kappa;
    } cached;
    void *staging; /* room for 24 doubles a site, on their way to or from a host array */
} tifr_session;

/* Every entry point starts with one of these. The second makes the lattice of `g`; if there was
 * another, all that lived on it is dropped. The third needs a lattice to exist. */
tifr_session *tifr_enter(const char *call);
tifr_session *tifr_enter_with_gauge(const char *call, const quda_gauge_param *g);
tifr_session *tifr_enter_with_invert(const char *call, const quda_invert_param *p);

static inline double tifr_global_volume(const tifr_session *session)
{
    return (double)session->volume * ql_ranks_count(session->ranks);
}

/* Call before changing the links or the clover term. */
void tifr_forget_operator(tifr_session *of);

/* Destroys what was in the place, unless that is the new value, which may be NULL. */
void tifr_replace_links(ql_links **place, ql_links *links);
void tifr_replace_field(ql_field **place, ql_field *field);

#endif

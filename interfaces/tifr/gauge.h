/* The resident links. */
#ifndef QL_TIFR_GAUGE_H
#define QL_TIFR_GAUGE_H

#include "interfaces/tifr/session.h"

/* Ends the job if there are none. */
tifr_gauge *tifr_resident_gauge(tifr_session *session);

/* A call's links: the resident ones if `g` says so, or else the host's. */
tifr_gauge tifr_take_gauge(tifr_session *session, const quda_gauge_param *g, const void *host);

/* Makes those links resident, or else destroys them unless they are resident already. */
void tifr_leave_gauge(tifr_session *session, tifr_gauge gauge, bool make_resident);

#endif

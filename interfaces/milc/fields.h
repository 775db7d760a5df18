/* MILC's links and momenta. It changes them unannounced, so every call reads them afresh. */
#ifndef QL_MILC_FIELDS_H
#define QL_MILC_FIELDS_H

#include "interfaces/milc/session.h"

typedef struct {
    char *data;
    ql_host_layout layout; /* with its stride filled in */
} milc_array;

milc_array milc_site_links(int host_precision, const QudaMILCSiteArg_t *site);
milc_array milc_site_momenta(int host_precision, const QudaMILCSiteArg_t *site);

/* MILC keeps a momentum as m01, m02, m12, the imaginary diagonal and one pad. */
enum { MILC_MOMENTUM_REALS = 10 };

/* The caller destroys what these make. */
ql_links *milc_import_links(const milc_session *session, const void *host, ql_host_layout layout);
ql_links *milc_zero_momenta(const milc_session *session);
ql_links *milc_import_momenta(const milc_session *session, milc_array from);

/* Puts the staggered phases and the antiperiodic sign in, or takes them out. */
void milc_toggle_phases(ql_links *links);

/* Leaves the pads alone. */
void milc_add_momenta(const milc_session *session, const ql_links *momenta, milc_array to);

#endif

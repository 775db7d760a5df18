/* TIFR's host arrays: each parity in turn, with two slices of padding on each side in z if the
 * order is padded. Padding is never read or written. */
#ifndef QL_TIFR_ARRAYS_H
#define QL_TIFR_ARRAYS_H

#include "interfaces/tifr/session.h"

typedef enum { TIFR_LINKS, TIFR_MOMENTA } tifr_matrices;

/* The caller destroys the result. Of momenta, only the upper triangle and the imaginary diagonal
 * are read. */
ql_links *tifr_import_matrices(const tifr_session *session, const quda_gauge_param *g,
                               tifr_matrices kind, const void *host);
void tifr_export_matrices(const tifr_session *session, const quda_gauge_param *g,
                          const ql_links *from, void *host);

/* Zeroed, with the spins of p's dslash type. The caller destroys it. */
ql_field *tifr_new_field(const tifr_session *session, const quda_invert_param *p, ql_sites sites,
                         int count);

/* A host vector has the sites that the field has, and a batch is one vector after another. */
ql_field *tifr_import_vector(const tifr_session *session, const quda_invert_param *p,
                             ql_sites sites, const void *host);
ql_field *tifr_import_copies(const tifr_session *session, const quda_invert_param *p,
                             ql_sites sites, const void *host, int count);
void tifr_export_vectors(const tifr_session *session, const quda_invert_param *p,
                         const ql_field *from, void *host);

static inline bool tifr_is_staggered(const quda_invert_param *p)
{
    return p->dslash_type == QUDA_STAGGERED_DSLASH || p->dslash_type == QUDA_ASQTAD_DSLASH;
}

#endif

/* One stencil term's links in each precision that hops have asked for. */
#ifndef QL_CORE_PACKED_LINKS_H
#define QL_CORE_PACKED_LINKS_H

#include <quarkline/plugin/action.h>

typedef struct {
    ql_link_view view;
    bool ready, compressed;
    void *memory; /* NULL in double, where the term's own links serve */
} ql_packed_form;

typedef struct {
    ql_steps steps;
    ql_packed_form form[3]; /* by precision */
    double largest, compression_error;
} ql_packed_links;

ql_status ql_pack_links(ql_packed_links *packed, const ql_stencil_term *term,
                        ql_precision precision);
void ql_packed_links_free(ql_lattice *lattice, ql_packed_links *packed);

#endif

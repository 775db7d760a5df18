/* One stencil term's links in each precision that hops have asked for. */
#ifndef QL_CORE_PACKED_LINKS_H
#define QL_CORE_PACKED_LINKS_H

#include <quarkline/plugin/action.h>

typedef struct {
    ql_link_view view;
    bool ready;
    void *memory; /* NULL where the term's own links serve */
    size_t bytes;
} ql_link_copy;

typedef struct {
    ql_steps steps;
    ql_link_copy copies[3][3]; /* by precision and form */
    bool surveyed;
    int smallest_form[3]; /* by precision */
    double largest;
} ql_packed_links;

/* Makes the copy in the smallest form that the links allow, or the smallest with `all_rows`. */
ql_status ql_pack_links(ql_packed_links *packed, const ql_stencil_term *term,
                        ql_precision precision, bool all_rows);
int ql_packed_form(const ql_packed_links *packed, ql_precision precision, bool all_rows);
void ql_packed_links_free(ql_lattice *lattice, ql_packed_links *packed);

#endif

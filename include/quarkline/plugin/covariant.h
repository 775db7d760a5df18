/* The interface "covariant", behind <quarkline/covariant.h>. The arguments have been checked. */
#ifndef QUARKLINE_PLUGIN_COVARIANT_H
#define QUARKLINE_PLUGIN_COVARIANT_H

#include <quarkline/covariant.h>

typedef struct {
    ql_status (*shift)(const ql_links *links, ql_leg_weights weights, ql_field *out,
                       const ql_field *in);
    ql_status (*smear)(const ql_links *links, ql_gaussian_smearing smearing, ql_field *field);
    ql_status (*spin_taste)(const ql_links *links, ql_spin_taste gammas, ql_field *out,
                            const ql_field *in);
} ql_covariant_interface;

#endif

/* The interface "contract", behind <quarkline/contract.h>. The arguments have been checked, and
 * there is at least one momentum. */
#ifndef QUARKLINE_PLUGIN_CONTRACT_H
#define QUARKLINE_PLUGIN_CONTRACT_H

#include <quarkline/contract.h>

typedef struct {
    /* `parities` has a bit for each. */
    ql_status (*sites)(ql_field *out, const ql_field *left, const ql_field *right,
                       const ql_site_contraction *how, unsigned parities);
    ql_status (*slices)(const ql_field *left, const ql_field *right,
                        const ql_slice_contraction *how, double *out);
    ql_status (*source)(ql_field *field, const ql_source *source, unsigned parities);
} ql_contract_interface;

#endif

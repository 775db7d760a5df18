/* Argument checks that several calls share. */
#ifndef QL_API_CHECKS_H
#define QL_API_CHECKS_H

#include "core/field.h"
#include "core/operator.h"

/* The field suits the operator and has `sites`. `role` names it in messages. */
ql_status ql_check_field(const ql_operator *op, const char *role, const ql_field *field,
                         ql_sites sites);

/* Two fields agree in count and precision. */
ql_status ql_check_alike(const ql_field *first, const ql_field *second);

ql_status ql_check_parity(ql_sites parity);

/* ql_agree, for calls whose first argument is links. */
ql_status ql_agree_on_links(const ql_links *links, ql_status status);

/* ql_field_combine, within another public call. */
ql_status ql_combine_fields(ql_field *out, ql_sites sites, double a, const ql_field *x, double b,
                            const ql_field *y);

#endif

/* The interface "gauge-fixing", behind <quarkline/gauge_fixing.h>. No argument is NULL. */
#ifndef QUARKLINE_PLUGIN_GAUGE_FIXING_H
#define QUARKLINE_PLUGIN_GAUGE_FIXING_H

#include <quarkline/gauge_fixing.h>

typedef struct {
    ql_status (*fix)(ql_links *links, ql_gauge_fixing how, ql_gauge_fixing_result *result);
} ql_gauge_fixing_interface;

#endif

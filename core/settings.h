#ifndef QL_CORE_SETTINGS_H
#define QL_CORE_SETTINGS_H

#include <quarkline/plugin/action.h>

/* Refuses settings that are unknown, repeated, missing, not finite or from another lattice. */
ql_status ql_settings_check(const ql_lattice *lattice, const char *action,
                            const ql_setting_rule *rules, const ql_setting *settings);

#endif

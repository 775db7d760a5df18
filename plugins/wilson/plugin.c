#include "plugins/wilson/family.h"

static const ql_setting_rule rules[] = {WILSON_RULES{0}};
static const ql_action wilson = {rules, wilson_describe};
static const ql_interface interfaces[] = {{"action/wilson", &wilson}, {0}};

const ql_plugin quarkline_plugin = {QL_PLUGIN_MAGIC, QL_PLUGIN_ABI, "wilson",
                                    "the Wilson and twisted-mass actions", interfaces};

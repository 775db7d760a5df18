/* Built several ways, each of which the loader must refuse. */
#include <quarkline/plugin/plugin.h>

#ifdef CALLS_MISSING_FUNCTION
void function_that_is_nowhere(void);
const ql_interface interfaces[] = {{"action/wilson", function_that_is_nowhere}, {0}};
#else
const ql_interface interfaces[] = {{0}};
#endif

const ql_plugin quarkline_plugin = {QL_PLUGIN_MAGIC, QL_PLUGIN_ABI + 1, "wilson", "", interfaces};

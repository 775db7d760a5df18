/* Finds and loads plugins. A loaded plugin stays for the life of the process. Thread-safe. */
#ifndef QL_CORE_LOADER_H
#define QL_CORE_LOADER_H

#include <quarkline/plugin/plugin.h>

/* The table of one named interface of `plugin`. */
ql_status ql_plugin_interface(const char *plugin, const char *interface, const void **table);

#endif

/* Writing to the log, from core or a plugin. */
#ifndef QUARKLINE_PLUGIN_LOG_H
#define QUARKLINE_PLUGIN_LOG_H

#include <quarkline/monitor.h>

/* One line, without its newline. Only rank 0 of `lattice` speaks; if that is NULL, any does. */
QL_API void ql_log(const ql_lattice *lattice, ql_log_level level, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

#endif

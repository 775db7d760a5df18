#ifndef QL_CORE_LOG_H
#define QL_CORE_LOG_H

#include <quarkline/plugin/log.h>

bool ql_log_wants(ql_log_level level);

/* Refuses a QUARKLINE_LOG that names no level. */
ql_status ql_log_check_environment(void);

/* Hands over a line, whatever the level that is set. */
void ql_log_line(ql_log_level level, const char *line);

/* For people, by the enumerations of quarkline.h. */
const char *ql_method_name(ql_method method);
const char *ql_inner_precision_name(ql_inner_precision inner);

#endif

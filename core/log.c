#include "core/log.h"

#include "core/lattice.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { UNKNOWN = -1 };
static const char *const level_names[] = {"off", "warning", "info", "debug"};

static atomic_int chosen_level = UNKNOWN;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static ql_log_callback *listener;
static void *listener_context;

void ql_log_set_level(ql_log_level level)
{
    chosen_level = level < QL_LOG_DEBUG ? (int)level : QL_LOG_DEBUG;
}

void ql_log_set_callback(ql_log_callback *callback, void *context)
{
    pthread_mutex_lock(&lock);
    listener = callback;
    listener_context = context;
    pthread_mutex_unlock(&lock);
}

static int level_in_force(void)
{
    const int chosen = chosen_level;
    const char *name = chosen == UNKNOWN ? getenv("QUARKLINE_LOG") : NULL;
    if (!name || !*name)
        return chosen == UNKNOWN ? QL_LOG_OFF : chosen;
    for (int level = QL_LOG_OFF; level <= QL_LOG_DEBUG; level++)
        if (!strcmp(name, level_names[level]))
            return level;
    return UNKNOWN;
}

ql_status ql_log_check_environment(void)
{
    QL_REQUIRE(level_in_force() != UNKNOWN,
               "QUARKLINE_LOG is '%s'; it must be off, warning, info or debug",
               getenv("QUARKLINE_LOG"));
    return QL_OK;
}

bool ql_log_wants(ql_log_level level)
{
    return level > QL_LOG_OFF && (int)level <= level_in_force();
}

void ql_log_line(ql_log_level level, const char *line)
{
    pthread_mutex_lock(&lock);
    if (listener)
        listener(listener_context, level, line);
    else
        fprintf(stderr, "Quarkline %s: %s\n", level_names[level], line);
    pthread_mutex_unlock(&lock);
}

void ql_log(const ql_lattice *lattice, ql_log_level level, const char *format, ...)
{
    if (!ql_log_wants(level) || (lattice && ql_ranks_own(lattice->ranks) > 0))
        return;
    char line[QL_MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    ql_log_line(level, line);
}

const char *ql_method_name(ql_method method)
{
    return (const char *const[]){"auto", "cg", "bicgstab", "multigrid"}[method];
}

const char *ql_inner_precision_name(ql_inner_precision inner)
{
    return (const char *const[]){"auto", "half", "half-links", "single", "double"}[inner];
}

#include "core/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static _Thread_local char last_error[QL_MESSAGE_BYTES];

const char *ql_last_error(void)
{
    return last_error;
}

void ql_set_error(const char *format, ...)
{
    char message[sizeof last_error]; /* the arguments may quote the previous message */
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    memcpy(last_error, message, sizeof message);
}

void *ql_allocate(size_t count, size_t size)
{
    void *memory = calloc(count, size);
    if (!memory)
        ql_set_error("out of host memory: cannot allocate %zu x %zu bytes", count, size);
    return memory;
}

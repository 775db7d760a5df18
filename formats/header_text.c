#include "formats/header_text.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool is_blank(char c)
{
    return isspace((unsigned char)c) || c == '\0';
}

header_value header_value_of(const char *path, const char *key, const char *start, size_t length)
{
    header_value value = {path, key, ""};
    size_t used = 0;
    while (length > 0 && is_blank(start[length - 1]))
        length--;
    for (size_t i = 0; i < length; i++) {
        const unsigned char c = start[i];
        if (used + 1 == sizeof value.text) {
            value.text[used - 1] = '?'; /* so that what is left cannot pass for a number */
            break;
        }
        if (!is_blank(start[i]))
            value.text[used++] = (char)(isprint(c) ? tolower(c) : '?');
        else if (used > 0 && value.text[used - 1] != ' ')
            value.text[used++] = ' ';
    }
    return value;
}

header_value header_find_line(const char *path, const char *key, const char *start, size_t length)
{
    header_value value = {path, key, ""};
    for (size_t at = 0, end = 0; at < length; at = ++end) {
        while (end < length && start[end] != '\n' && start[end] != '\r')
            end++;
        const char *line = start + at, *equals = memchr(line, '=', end - at);
        if (equals && !strcasecmp(header_value_of(path, key, line, equals - line).text, key))
            value = header_value_of(path, key, equals + 1, start + end - equals - 1);
    }
    return value;
}

ql_status header_refuse(header_value value, const char *expected)
{
    QL_REQUIRE(value.text[0], "%s is damaged: its header has no %s", value.path, value.key);
    return QL_FAIL(QL_ERROR_ARGUMENT, "%s has '%s' as the %s in its header: expected %s",
                   value.path, value.text, value.key, expected);
}

ql_status header_integers(header_value value, int count, int *out)
{
    char *end = value.text;
    for (int i = 0; i < count; i++) {
        const char *start = end;
        const long number = strtol(start, &end, 10);
        if (end == start || *end != (i + 1 < count ? ' ' : '\0') || number < INT_MIN ||
            number > INT_MAX)
            return header_refuse(value, count == 1 ? "a whole number" : "one number a direction");
        out[i] = (int)number;
    }
    return QL_OK;
}

ql_status header_real(header_value value, double *out)
{
    char *end = NULL;
    *out = strtod(value.text, &end);
    return end != value.text && !*end && isfinite(*out) ? QL_OK : header_refuse(value, "a number");
}

ql_status header_hexadecimal(header_value value, uint32_t *out)
{
    char *end = NULL;
    const unsigned long long number = strtoull(value.text, &end, 16);
    *out = (uint32_t)number;
    return end != value.text && !*end && number <= UINT32_MAX
               ? QL_OK
               : header_refuse(value, "up to 8 hexadecimal digits");
}

const char *header_number_after(const char *text, const char *prefix, int *out)
{
    const size_t length = strlen(prefix);
    if (strncmp(text, prefix, length) != 0 || !isdigit((unsigned char)text[length]))
        return NULL;
    char *end = NULL;
    const long number = strtol(text + length, &end, 10);
    *out = number < INT_MAX ? (int)number : INT_MAX;
    return end;
}

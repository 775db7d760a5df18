/* The values in text headers, whatever their spacing and letter case. */
#ifndef QL_FORMATS_HEADER_TEXT_H
#define QL_FORMATS_HEADER_TEXT_H

#include "formats/file.h"

#define BLANKS " \t\r\n"

typedef struct {
    const char *path, *key; /* for messages */
    char text[96];          /* trimmed, printable and in lower case; empty if the key is absent */
} header_value;

header_value header_value_of(const char *path, const char *key, const char *start, size_t length);

/* From the last line of the form "key = value". */
header_value header_find_line(const char *path, const char *key, const char *start, size_t length);

/* These name the key and its value if that is absent or malformed. */
ql_status header_integers(header_value value, int count, int *out);
ql_status header_real(header_value value, double *out);
ql_status header_hexadecimal(header_value value, uint32_t *out);
ql_status header_refuse(header_value value, const char *expected);

/* The number in a word such as "su3gauge", and what follows it; or NULL without the prefix. */
const char *header_number_after(const char *text, const char *prefix, int *out);

#endif

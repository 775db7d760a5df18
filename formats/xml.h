/* Values in the XML of LIME records, which is often malformed. */
#ifndef QL_FORMATS_XML_H
#define QL_FORMATS_XML_H

#include "formats/header_text.h"

/* The text of the first element called `name`, in any namespace and letter case. If `parent` is not
 * NULL, the element must lie directly inside one of that name. */
header_value xml_find(const char *path, const char *parent, const char *name, const char *text,
                      size_t length);

#endif

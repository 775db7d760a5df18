#include "formats/xml.h"

#include <libxml/parser.h>
#include <string.h>

enum { MAX_BYTES = 1 << 16 };

static void ignore_error(void *context, const char *format, ...)
{
    (void)context;
    (void)format;
}

/* Inside an element of our own, the parser carries on past a broken root tag, and the text can
 * declare no entity and name no other file. */
static xmlDoc *parse(const char *text, size_t length)
{
    char wrapped[MAX_BYTES + sizeof "<_></_>"];
    const int bytes = snprintf(wrapped, sizeof wrapped, "<_>%.*s</_>",
                               (int)strnlen(text, length < MAX_BYTES ? length : MAX_BYTES), text);
    xmlSetGenericErrorFunc(NULL, ignore_error);
    return xmlReadMemory(wrapped, bytes, NULL, NULL,
                         XML_PARSE_RECOVER | XML_PARSE_NONET | XML_PARSE_NOERROR |
                             XML_PARSE_NOWARNING | XML_PARSE_NOCDATA);
}

static bool is_called(const xmlNode *node, const char *name)
{
    if (node->type != XML_ELEMENT_NODE)
        return false;
    const char *own = (const char *)node->name, *colon = strchr(own, ':');
    return !strcasecmp(colon ? colon + 1 : own, name); /* an undeclared prefix stays in the name */
}

static xmlNode *next_element(xmlNode *node)
{
    xmlNode *next = xmlFirstElementChild(node);
    for (; !next && node && node->type == XML_ELEMENT_NODE; node = node->parent)
        next = xmlNextElementSibling(node);
    return next;
}

header_value xml_find(const char *path, const char *parent, const char *name, const char *text,
                      size_t length)
{
    xmlDoc *document = text ? parse(text, length) : NULL;
    xmlNode *node = xmlDocGetRootElement(document);
    while (node && !(is_called(node, name) && (!parent || is_called(node->parent, parent))))
        node = next_element(node);
    xmlChar *content = xmlNodeGetContent(node);
    const header_value value =
        header_value_of(path, name, (const char *)content, xmlStrlen(content));
    xmlFree(content);
    xmlFreeDoc(document);
    return value;
}

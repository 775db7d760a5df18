#include "formats/lime.h"

#include "formats/byte_order.h"

#include <endian.h>
#include <stdarg.h>

enum { MAGIC = 0x456789ab, VERSION = 1, ALIGNMENT = 8 };

typedef struct {
    uint32_t magic;
    uint16_t version, flags;
    uint64_t data_bytes;
    char type[128];
} lime_header;
_Static_assert(sizeof(lime_header) == LIME_HEADER_BYTES, "the header has no padding");

static size_t padded(size_t bytes)
{
    return (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

bool lime_recognise(const input_file *file)
{
    return file->size >= sizeof(uint32_t) && load_32(file->bytes, SWAP_BIG_ENDIAN) == MAGIC;
}

ql_status lime_next(const input_file *file, size_t *offset, lime_record *out)
{
    const size_t left = file->size - *offset;
    QL_REQUIRE(left >= sizeof(lime_header),
               "%s is truncated or too long: it ends with %zu bytes that make no LIME record",
               file->path, left);
    const lime_header *header = (const lime_header *)(file->bytes + *offset);
    QL_REQUIRE(be32toh(header->magic) == MAGIC, "%s is damaged: no LIME record starts at byte %zu",
               file->path, *offset);
    const uint64_t bytes = be64toh(header->data_bytes);
    QL_REQUIRE(bytes <= left - sizeof *header,
               "%s is truncated: its record at byte %zu has the size %llu, but %zu bytes are left",
               file->path, *offset, (unsigned long long)bytes, left - sizeof *header);
    *out = (lime_record){header->type, (const char *)(header + 1), bytes};
    *offset += sizeof *header + padded(bytes);
    return QL_OK;
}

bool lime_is(lime_record record, const char *type)
{
    return !strncasecmp(record.type, type, strlen(type) + 1);
}

void lime_add_header(lime_buffer *buffer, const char *type, unsigned flags, uint64_t data_bytes)
{
    lime_header header = {htobe32(MAGIC), htobe16(VERSION), htobe16(flags), htobe64(data_bytes),
                          ""};
    snprintf(header.type, sizeof header.type, "%s", type);
    memcpy(buffer->bytes + buffer->used, &header, sizeof header);
    buffer->used += sizeof header;
}

/* No NUL ends the text: XML parsers refuse one. */
void lime_add_text(lime_buffer *buffer, const char *type, unsigned flags, const char *format, ...)
{
    const size_t start = buffer->used + sizeof(lime_header);
    va_list arguments;
    va_start(arguments, format);
    const size_t bytes =
        vsnprintf(buffer->bytes + start, sizeof buffer->bytes - start, format, arguments);
    va_end(arguments);
    memset(buffer->bytes + start + bytes, 0, padded(bytes) - bytes);
    lime_add_header(buffer, type, flags, bytes);
    buffer->used += padded(bytes);
}

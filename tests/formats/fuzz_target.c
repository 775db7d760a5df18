#include "tests/formats/fuzz_target.h"

#include "formats/gauge_file.h"

#include <stdlib.h>

#define NAME "the input"

/* Every byte is read, so that a sanitizer sees a block that reaches past its memory. */
static ql_status read_block(const gauge_file *gauge, ql_block block)
{
    host_block links;
    const ql_status status = gauge_file_read(NULL, gauge, block, &links);
    if (status == QL_OK) {
        const size_t bytes =
            block_volume(block) * 8 * gauge->colours * gauge->colours * real_bytes(links.precision);
        void *volatile copy = malloc(bytes);
        if (copy)
            memcpy(copy, links.data, bytes);
        free(copy);
    }
    free(links.copy);
    return status;
}

/* Few changed files keep their checksums, so the last rank's block is also read without them. */
static ql_status read_links(gauge_file gauge)
{
    ql_block whole = {0}, last;
    for (int mu = 0; mu < 4; mu++) {
        whole.extents[mu] = gauge.links.extents[mu];
        last.origin[mu] = whole.extents[mu] / 2;
        last.extents[mu] = whole.extents[mu] - last.origin[mu];
    }
    gauge_file unchecked = gauge;
    unchecked.has_checksum = unchecked.link_trace.stored = false;
    read_block(&unchecked, last);
    return read_block(&gauge, whole);
}

ql_status read_as_gauge_file(const void *bytes, size_t size)
{
    char *copy = malloc(size); /* of the exact size, again for a sanitizer */
    if (!copy)
        return QL_ERROR_MEMORY;
    gauge_file gauge;
    ql_set_error("none");
    ql_status status =
        gauge_file_parse((input_file){NAME, memcpy(copy, bytes, size), size}, &gauge);
    if (status == QL_OK)
        status = read_links(gauge);
    free(copy);
    if (status != QL_OK && !strstr(ql_last_error(), NAME))
        abort();
    return status;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    read_as_gauge_file(bytes, size);
    return 0;
}

/* A Wilson-type operator of any number of colours, beside its naive twin. */
#ifndef QL_TEST_WILSON_FIXTURE_H
#define QL_TEST_WILSON_FIXTURE_H

#include "tests/support/fixture.h"
#include "tests/support/wilson_settings.h"

/* Between these two the caller makes the operator. Without `host` the links are unit ones. */
static inline fixture begin_wilson_fixture(box shape, int colours, const number *host,
                                           ql_links **links)
{
    const fixture f = {.lattice = make_lattice(shape)};
    OK(ql_links_create(f.lattice, colours, links));
    if (host)
        OK(ql_links_import(*links, host, (ql_host_layout){0}));
    return f;
}

static inline void end_wilson_fixture(fixture *f, box shape, ql_links *links)
{
    f->length = 4UL * ql_operator_field_shape(f->op).colours * volume_of(shape);
    ql_links_destroy(links);
}

static inline fixture make_wilson_fixture(const naive_wilson *twin)
{
    ql_links *links = NULL;
    fixture f = begin_wilson_fixture(twin->lattice, twin->colours, twin->links, &links);
    OK(create_like(twin, f.lattice, links, &f.op));
    end_wilson_fixture(&f, twin->lattice, links);
    return f;
}

#endif

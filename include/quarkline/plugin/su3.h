/* The check that comes before kernels built for three colours. */
#ifndef QUARKLINE_PLUGIN_SU3_H
#define QUARKLINE_PLUGIN_SU3_H

#include <quarkline/plugin/plugin.h>

/* The links have three colours and one lattice. Any but the first may be NULL. */
static inline ql_status ql_require_su3(const char *task, const ql_links *const *links, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (!links[i])
            continue;
        QL_REQUIRE(ql_links_colours(links[i]) == 3, "%s needs links of 3 colours, not %d", task,
                   ql_links_colours(links[i]));
        QL_REQUIRE(ql_links_lattice(links[i]) == ql_links_lattice(links[0]),
                   "%s was given links from different lattices", task);
    }
    return QL_OK;
}

#define QL_REQUIRE_SU3(task, ...)                                                                  \
    QL_TRY(ql_require_su3(task, (const ql_links *const[]){__VA_ARGS__},                            \
                          sizeof((const void *[]){__VA_ARGS__}) / sizeof(void *)))

#endif

#include "plugins/staggered/links.h"

#include "plugins/staggered/smear.h"

#include <string.h>

ql_status staggered_apply_phases(ql_links *links, const char *convention, const double boundary[4])
{
    enum { X = 1, Y = 2, Z = 4, T = 8 };
    static const struct {
        const char *name;
        ql_link_phases phases;
    } conventions[] = {{"milc", {.mask = {T, T | X, T | X | Y, 0}}},
                       {"tifr", {.mask = {Y | Z | T, Z | T, T, 0}, .offset = {1, 0, 1, 0}}},
                       {"chroma", {.mask = {0, X, X | Y, X | Y | Z}, .offset = {1, 1, 1, 1}}}};
    QL_REQUIRE_SU3("a staggered action", links);
    for (size_t i = 0; i < sizeof conventions / sizeof conventions[0]; i++) {
        if (strcmp(convention, conventions[i].name) != 0)
            continue;
        ql_link_phases phases = conventions[i].phases;
        memcpy(phases.boundary, boundary, sizeof phases.boundary);
        return ql_links_apply_phases(links, &phases);
    }
    return QL_FAIL(QL_ERROR_ARGUMENT,
                   "unknown staggered phases '%s': they must be milc, tifr or chroma", convention);
}

ql_status staggered_smear(const ql_links *links, ql_path_weights weights, ql_links *fat,
                          ql_links *long_links)
{
    QL_REQUIRE(fat != links && long_links != links && fat != long_links,
               "smearing needs different links for its input and each output");
    QL_REQUIRE_SU3("smearing", links, fat, long_links);
    QL_TRY(check_path_weights(weights));
    product_queue queue;
    matrix_field thin[4], made[4], lines[4];
    ql_matrices unused[4];
    queue_open(&queue, ql_links_lattice(links));
    queue_read_links(links, thin);
    queue_write_links(&queue, fat, made);
    if (long_links) {
        queue_write_links(&queue, long_links, lines);
        queue_borrow(&queue, long_links);
    }
    add_fat_links(&queue, made, thin, weights);
    queue_settle(&queue, 4, made, unused);
    if (long_links) {
        add_long_links(&queue, lines, thin, weights.naik);
        queue_settle(&queue, 4, lines, unused);
    }
    return queue_close(&queue);
}

ql_status staggered_project(ql_links *links)
{
    QL_REQUIRE_SU3("the projection on to U(3)", links);
    projection_arguments arguments = {0};
    double failures[QL_MAX_SUMS];
    QL_TRY(ql_links_write(links, arguments.links));
    ql_run_on_links(ql_links_lattice(links), QL_OWN_KERNELS, "project", &arguments, failures);
    QL_TRY(ql_wait(ql_links_lattice(links)));
    QL_REQUIRE(failures[0] == 0, "%.0f links are singular and have no projection on to U(3)",
               failures[0]);
    return QL_OK;
}

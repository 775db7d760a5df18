/* What the plugins that compute forces have in common on the host. */
#ifndef QUARKLINE_PLUGIN_FORCES_H
#define QUARKLINE_PLUGIN_FORCES_H

#include <math.h>
#include <quarkline/kernel/kick_arguments.h>
#include <quarkline/plugin/su3.h>

/* A bit for each direction in which a step can reach another rank. Along the others a kernel can
 * go any distance, with no call to ql_share_edges. */
static inline unsigned ql_split_directions(const ql_lattice *lattice)
{
    const ql_coordinates coordinates = ql_lattice_coordinates(lattice);
    unsigned split = 0;
    for (int mu = 0; mu < 4; mu++)
        split |= (unsigned)(coordinates.block_extents[mu] != coordinates.extents[mu]) << mu;
    return split;
}

/* Shares up to four fields, for kernels that take `crossings` steps in split directions. */
static inline ql_status ql_share_within(ql_lattice *lattice, const ql_matrices *fields, int count,
                                        int crossings)
{
    return crossings == 0   ? QL_OK
           : crossings == 1 ? ql_share_faces(lattice, fields, count)
                            : ql_share_edges(lattice, fields, count, QL_BOTH_PARITIES);
}

/* Scratch fields of one 3x3 matrix a site, with room for ghosts. Start with only the lattice. */
enum { QL_POOL_FIELDS = 32 };
typedef struct {
    ql_lattice *lattice;
    ql_links *links[QL_POOL_FIELDS / 4];
    ql_matrices fields[QL_POOL_FIELDS];
    bool taken[QL_POOL_FIELDS];
} ql_matrix_pool;

static inline ql_status ql_matrix_pool_take(ql_matrix_pool *pool, ql_matrices *out)
{
    for (int i = 0; i < QL_POOL_FIELDS; i++) {
        if (pool->taken[i])
            continue;
        if (!pool->links[i / 4]) {
            QL_TRY(ql_links_allocate(pool->lattice, 3, &pool->links[i / 4]));
            ql_links_read(pool->links[i / 4], &pool->fields[i]);
        }
        pool->taken[i] = true;
        *out = pool->fields[i];
        return QL_OK;
    }
    return QL_FAIL(QL_ERROR_MEMORY, "more than %d scratch fields are in use", QL_POOL_FIELDS);
}

static inline void ql_matrix_pool_give_back(ql_matrix_pool *pool, ql_matrices field)
{
    for (int i = 0; i < QL_POOL_FIELDS; i++)
        pool->taken[i] &= pool->fields[i].on[0] != field.on[0];
}

static inline void ql_matrix_pool_free(ql_matrix_pool *pool)
{
    for (int i = 0; i < QL_POOL_FIELDS / 4; i++)
        ql_links_destroy(pool->links[i]);
}

/* Checks the arguments that every step of molecular dynamics has. */
static inline ql_status ql_check_step(const char *task, const ql_links *momenta,
                                      const ql_links *links, double dt)
{
    QL_REQUIRE_SU3(task, momenta, links);
    QL_REQUIRE(momenta != links, "%s needs different fields for the links and the momenta", task);
    QL_REQUIRE(isfinite(dt), "the step dt is %g: it must be finite", dt);
    return QL_OK;
}

/* Runs a plugin's kernel that calls ql_kick, once `arguments` has its gradient and dt. */
static inline ql_status ql_run_kick(ql_kernel_table kernels, const char *name, ql_links *momenta,
                                    const ql_links *links, ql_kick_arguments arguments)
{
    QL_TRY(ql_links_write(momenta, arguments.momenta));
    ql_links_read(links, arguments.links);
    ql_run_on_links(ql_links_lattice(links), kernels, name, &arguments, NULL);
    return ql_wait(ql_links_lattice(links));
}

#endif

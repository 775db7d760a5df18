/* Link fields in double precision. Handles share their matrices until one of them writes. */
#include "core/links.h"

#include "core/kernels/arguments.h"
#include "core/transfer.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    void *memory;
    int handles;
} link_storage;

struct ql_links {
    ql_lattice *lattice;
    int colours;
    link_storage *storage;
};

/* The gap keeps a site's parts out of each other's cache sets. */
static size_t part_bytes(size_t sites, size_t site_bytes)
{
    enum { GAP = 4096 + 512 };
    return sites * site_bytes + GAP;
}

size_t ql_link_field_bytes(size_t sites, int parts, size_t site_bytes)
{
    return 2 * part_bytes(sites, site_bytes) * parts;
}

void ql_link_field_split(size_t sites, void *memory, int parts, size_t site_bytes, ql_matrices *out)
{
    for (int i = 0; i < 2 * parts; i++)
        out[i / 2].on[i % 2] = (char *)memory + i * part_bytes(sites, site_bytes);
}

static size_t matrix_bytes(const ql_links *links)
{
    return sizeof(ql_number) * links->colours * links->colours;
}

static size_t storage_bytes(const ql_links *links)
{
    return ql_link_field_bytes(ql_extended_sites(links->lattice), 4, matrix_bytes(links));
}

static void drop_storage(ql_links *links)
{
    if (!links->storage || --links->storage->handles > 0)
        return;
    ql_memory_recycle_modestly(links->lattice, links->storage->memory, storage_bytes(links));
    free(links->storage);
}

/* Gives the handle matrices that it alone owns. */
static ql_status detach(ql_links *links, bool keep_contents)
{
    QL_TRY(ql_ranks_doubt(links->lattice->ranks));
    if (links->storage && links->storage->handles == 1)
        return QL_OK;
    const size_t bytes = storage_bytes(links);
    link_storage *storage = ql_allocate(1, sizeof *storage);
    const ql_status status =
        storage ? ql_memory_allocate(links->lattice, bytes, &storage->memory) : QL_ERROR_MEMORY;
    if (status != QL_OK) {
        free(storage);
        return status;
    }
    ql_device *device = links->lattice->device;
    if (keep_contents && links->storage)
        device->operations->copy(device, storage->memory, links->storage->memory, bytes,
                                 QL_WITHIN_DEVICE);
    drop_storage(links);
    storage->handles = 1;
    links->storage = storage;
    return QL_OK;
}

ql_status ql_links_share(const ql_links *links, ql_links **out)
{
    QL_TRY(ql_ranks_doubt(links->lattice->ranks));
    *out = ql_allocate(1, sizeof **out);
    if (!*out)
        return QL_ERROR_MEMORY;
    **out = *links;
    links->storage->handles++;
    return QL_OK;
}

ql_status ql_links_allocate(ql_lattice *lattice, int colours, ql_links **out)
{
    QL_REQUIRE(out, "cannot make links: the result is NULL");
    *out = NULL;
    QL_REQUIRE(lattice, "cannot make links: the lattice is NULL");
    QL_REQUIRE(colours >= 1 && colours <= QL_MAX_COLOURS,
               "links with %d colours: there must be from 1 to %d", colours, QL_MAX_COLOURS);
    QL_EXPECT_SAME(lattice->ranks, colours);
    ql_links links = {lattice, colours, NULL};
    QL_TRY(detach(&links, false));
    const ql_status status = ql_links_share(&links, out);
    drop_storage(&links);
    return status;
}

static ql_status make_unit_links(ql_lattice *lattice, int colours, ql_links **out)
{
    QL_TRY(ql_links_allocate(lattice, colours, out));
    ql_phase_arguments arguments = {.colours = colours};
    ql_links_read(*out, arguments.links);
    ql_run_on_links(lattice, QL_OWN_KERNELS, "set_unit_links", &arguments, NULL);
    return ql_wait(lattice);
}

ql_status ql_links_create(ql_lattice *lattice, int colours, ql_links **out)
{
    const ql_status status = ql_agree(lattice, make_unit_links(lattice, colours, out));
    if (status != QL_OK && out) {
        ql_links_destroy(*out);
        *out = NULL;
    }
    return status;
}

void ql_links_destroy(ql_links *links)
{
    if (links)
        drop_storage(links);
    free(links);
}

ql_lattice *ql_links_lattice(const ql_links *links)
{
    return links->lattice;
}

int ql_links_colours(const ql_links *links)
{
    return links->colours;
}

void ql_links_read(const ql_links *links, ql_matrices along[4])
{
    ql_link_field_split(ql_extended_sites(links->lattice), links->storage->memory, 4,
                        matrix_bytes(links), along);
}

ql_status ql_links_write(ql_links *links, ql_matrices along[4])
{
    QL_TRY(detach(links, true));
    ql_links_read(links, along);
    return QL_OK;
}

static ql_transfer as_transfer(const ql_links *links)
{
    ql_transfer transfer = {.what = "links",
                            .parities = QL_BOTH_PARITIES,
                            .parts = 4,
                            .numbers = links->colours * links->colours};
    ql_links_read(links, transfer.field);
    return transfer;
}

ql_status ql_links_import(ql_links *links, const void *host, ql_host_layout layout)
{
    QL_REQUIRE(links, "ql_links_import was given NULL links");
    const ql_status status = detach(links, false);
    const ql_transfer transfer = as_transfer(links);
    return ql_agree(links->lattice,
                    status == QL_OK ? ql_import(links->lattice, &transfer, host, layout) : status);
}

ql_status ql_links_export(const ql_links *links, void *host, ql_host_layout layout)
{
    QL_REQUIRE(links, "ql_links_export was given NULL links");
    const ql_transfer transfer = as_transfer(links);
    return ql_agree(links->lattice, ql_export(links->lattice, &transfer, host, layout));
}

ql_number ql_half_turns(double turns)
{
    const double reduced = remainder(turns, 2);
    const ql_number phase = {cos(M_PI * reduced), sin(M_PI * reduced)};
    return 2 * reduced == round(2 * reduced) ? (ql_number){round(phase.re), round(phase.im)}
                                             : phase;
}

ql_status ql_links_apply_phases(ql_links *links, const ql_link_phases *phases)
{
    ql_phase_arguments arguments = {.colours = links->colours,
                                    .lattice = ql_lattice_coordinates(links->lattice)};
    for (int mu = 0; mu < 4; mu++) {
        QL_REQUIRE(isfinite(phases->boundary[mu]), "the boundary phase in %c is not finite",
                   "xyzt"[mu]);
        arguments.mask[mu] = phases->mask[mu];
        arguments.offset[mu] = phases->offset[mu];
        arguments.boundary[mu] = ql_half_turns(phases->boundary[mu]);
    }
    QL_TRY(ql_links_write(links, arguments.links));
    ql_run_on_links(links->lattice, QL_OWN_KERNELS, "apply_phases", &arguments, NULL);
    return ql_wait(links->lattice);
}

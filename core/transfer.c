#include "core/transfer.h"

#include "core/kernels/arguments.h"
#include "core/members.h"
#include "core/profile.h"
#include "core/ranks/redistribute.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

typedef struct {
    ql_lattice *lattice;
    const ql_transfer *field;
    char *host;
    ql_host_layout layout;
    size_t site_bytes;
    uint32_t last_position;
    void *custom_positions[2];
    ql_transfer_arguments arguments;
} transfer_job;

static ql_status check_layout(transfer_job *job)
{
    const ql_host_layout *layout = &job->layout;
    QL_REQUIRE(job->host, "the host array for the %s is NULL", job->field->what);
    QL_REQUIRE(layout->precision == QL_DOUBLE || layout->precision == QL_SINGLE,
               "a host array must be in double or single precision");
    QL_REQUIRE(layout->order <= QL_ORDER_TMLQCD_EVEN_ODD, "unknown site order %d",
               (int)layout->order);
    QL_REQUIRE(layout->basis <= QL_BASIS_UKQCD, "unknown gamma basis %d", (int)layout->basis);
    QL_REQUIRE((layout->order == QL_ORDER_CUSTOM) == (layout->positions != NULL),
               "positions go with QL_ORDER_CUSTOM, and only with it");
    const size_t real_bytes = layout->precision == QL_DOUBLE ? sizeof(double) : sizeof(float);
    job->site_bytes = 2 * real_bytes * job->field->parts * job->field->numbers;
    const size_t stride = layout->site_stride ? layout->site_stride : job->site_bytes;
    QL_REQUIRE(stride >= job->site_bytes && stride % real_bytes == 0,
               "a site stride of %zu bytes: it must be a multiple of %zu, and at least %zu", stride,
               real_bytes, job->site_bytes);
    job->arguments.stride = job->layout.site_stride = stride;
    const size_t volume = ql_volume_of(ql_lattice_block(job->lattice).extents);
    QL_REQUIRE(!ql_is_even_odd(layout->order) || volume % 2 == 0,
               "even-odd order needs an even number of sites on each rank, not %zu", volume);
    for (size_t index = 0; layout->positions && index < volume; index++)
        QL_REQUIRE(layout->positions[index] >= 0 && layout->positions[index] <= UINT32_MAX,
                   "positions[%zu] is %lld: it must lie between 0 and 2^32 - 1", index,
                   (long long)layout->positions[index]);
    return QL_OK;
}

static ql_status gather_custom_positions(transfer_job *job, int parity, uint32_t *positions)
{
    const ql_geometry *geometry = &job->lattice->geometry;
    for (ql_site site = 0; site < geometry->sites; site++) {
        const uint32_t index = geometry->lexicographic[parity][site];
        if (job->layout.positions) {
            positions[site] = (uint32_t)job->layout.positions[index];
        } else {
            int x[4];
            ql_coordinates_in(geometry->block.extents, index, x);
            positions[site] = (uint32_t)ql_host_position(&job->layout, &geometry->block, x);
        }
        if (positions[site] < job->arguments.first_position)
            job->arguments.first_position = positions[site];
        if (positions[site] > job->last_position)
            job->last_position = positions[site];
    }
    return ql_memory_upload(job->lattice, positions, geometry->sites * sizeof *positions,
                            &job->custom_positions[parity]);
}

/* Also finds the span of the host array that the transfer touches. */
static ql_status find_positions(transfer_job *job)
{
    const ql_site sites = job->lattice->geometry.sites;
    const unsigned parities = job->field->parities;
    ql_transfer_arguments *arguments = &job->arguments;
    if (job->layout.order < QL_ORDER_CUSTOM) {
        const bool halves = job->layout.order == QL_ORDER_EVEN_ODD;
        arguments->first_position = halves && !ql_has(parities, QL_EVEN) ? sites : 0;
        job->last_position = (halves && !ql_has(parities, QL_ODD) ? sites : 2 * sites) - 1;
        QL_FOR_MEMBERS (parity, parities)
            QL_TRY(ql_lattice_table(job->lattice,
                                    halves ? QL_TABLE_EVEN_ODD : QL_TABLE_LEXICOGRAPHIC, parity,
                                    (const void **)&arguments->positions[parity]));
        return QL_OK;
    }
    uint32_t *positions = ql_allocate(sites, sizeof *positions);
    ql_status status = positions ? QL_OK : QL_ERROR_MEMORY;
    arguments->first_position = UINT32_MAX;
    for (int parity = 0; parity < 2 && status == QL_OK; parity++) {
        if (ql_has(parities, parity))
            status = gather_custom_positions(job, parity, positions);
        arguments->positions[parity] = job->custom_positions[parity];
    }
    free(positions);
    return status;
}

/* A rank that has none lets the one that does speak. */
static ql_status name_bad_number(const transfer_job *job)
{
    const ql_geometry *geometry = &job->lattice->geometry;
    const ql_host_layout *layout = &job->layout;
    for (uint32_t index = 0; index < 2 * geometry->sites; index++) {
        int x[4];
        ql_coordinates_in(geometry->block.extents, index, x);
        const int parity = (x[0] + x[1] + x[2] + x[3]) % 2;
        if (!ql_has(job->field->parities, parity))
            continue;
        const char *site =
            job->host + ql_host_position(layout, &geometry->block, x) * layout->site_stride;
        for (int mu = 0; mu < 4; mu++)
            x[mu] += geometry->block.origin[mu];
        for (int k = 0; k < 2 * job->field->parts * job->field->numbers; k++) {
            const double value = layout->precision == QL_DOUBLE ? ((const double *)site)[k]
                                                                : ((const float *)site)[k];
            QL_REQUIRE(isfinite(value), "%s in the %s at site x=%d y=%d z=%d t=%d: not finite",
                       isnan(value) ? "NaN" : "infinity", job->field->what, x[0], x[1], x[2], x[3]);
            QL_REQUIRE(fabs(value) <= job->arguments.limit,
                       "%g in the %s at site x=%d y=%d z=%d t=%d: too large for single precision",
                       value, job->field->what, x[0], x[1], x[2], x[3]);
        }
    }
    return QL_OK;
}

/* A GPU gets a copy of the span. An export that leaves gaps in it has to bring them along. */
static ql_status convert(transfer_job *job, bool importing)
{
    ql_device *device = job->lattice->device;
    ql_transfer_arguments *arguments = &job->arguments;
    char *span = job->host + arguments->first_position * arguments->stride;
    const size_t span_bytes =
        (job->last_position - arguments->first_position) * arguments->stride + job->site_bytes;
    const size_t field_bytes = job->site_bytes * job->lattice->geometry.sites *
                               (size_t)__builtin_popcount(job->field->parities);
    void *staging = NULL;
    if (device->kind != QL_DEVICE_CPU)
        QL_TRY(importing || span_bytes != field_bytes
                   ? ql_memory_upload(job->lattice, span, span_bytes, &staging)
                   : ql_memory_allocate(job->lattice, span_bytes, &staging));
    arguments->host = staging ? staging : span;
    ql_member_sums bad_numbers = {0};
    ql_run(job->lattice, &(ql_launch){.kernels = QL_OWN_KERNELS,
                                      .name = importing ? "import_sites" : "export_sites",
                                      .arguments = arguments,
                                      .members = job->field->parities,
                                      .share_links = true,
                                      .sums = importing ? &bad_numbers : NULL});
    if (staging && !importing && !device->failure[0])
        device->operations->copy(device, span, staging, span_bytes, QL_TO_HOST);
    ql_memory_free(job->lattice, staging);
    QL_TRY(ql_wait(job->lattice));
    if (bad_numbers.of[QL_EVEN][0] + bad_numbers.of[QL_ODD][0] == 0)
        return QL_OK;
    QL_TRY(name_bad_number(job));
    QL_TRY(ql_ranks_vote(job->lattice->ranks));
    return QL_FAIL(QL_ERROR_ARGUMENT, "the %s overflows on changing its gamma basis",
                   job->field->what);
}

static ql_status move_own_sites(transfer_job *job, bool importing)
{
    ql_status status = find_positions(job);
    if (status == QL_OK)
        status = convert(job, importing);
    ql_memory_free(job->lattice, job->custom_positions[0]);
    ql_memory_free(job->lattice, job->custom_positions[1]);
    return status;
}

/* By way of a packed array of the block that this rank's fields hold. */
static ql_status move_through_field_block(transfer_job *job, bool importing)
{
    ql_lattice *lattice = job->lattice;
    const ql_spread_array given = {job->host, job->layout, ql_grid_host_block};
    job->layout =
        (ql_host_layout){.precision = job->layout.precision, .site_stride = job->site_bytes};
    job->arguments.stride = job->site_bytes;
    job->host = ql_allocate(2 * (size_t)lattice->geometry.sites, job->site_bytes);
    const ql_spread_array own = {job->host, job->layout, ql_grid_field_block};
    ql_status status = !job->host  ? QL_ERROR_MEMORY
                       : importing ? QL_OK
                                   : move_own_sites(job, false);
    if (status == QL_OK)
        status =
            ql_redistribute(lattice->ranks, &lattice->grid, job->site_bytes, job->field->parities,
                            importing ? own : given, importing ? given : own);
    if (status == QL_OK && importing)
        status = move_own_sites(job, true);
    free(own.data);
    return status;
}

/* Each takes a DeGrand-Rossi spinor to that basis. They are orthogonal. */
static void choose_mix(transfer_job *job, bool importing)
{
    static const double r = M_SQRT1_2;
    const double to_basis[][4][4] = {
        [QL_BASIS_HIREP] = {{0, 0, 0, -1}, {0, 0, 1, 0}, {0, 1, 0, 0}, {-1, 0, 0, 0}},
        [QL_BASIS_UKQCD] = {{0, r, 0, r}, {-r, 0, -r, 0}, {0, r, 0, -r}, {-r, 0, r, 0}}};
    if (job->field->spins != 4 || job->layout.basis == QL_BASIS_DEGRAND_ROSSI)
        return;
    job->arguments.colours = job->field->numbers / 4;
    for (int s = 0; s < 4; s++)
        for (int t = 0; t < 4; t++)
            job->arguments.mix[s][t] =
                to_basis[job->layout.basis][importing ? t : s][importing ? s : t];
}

static ql_status transfer(ql_lattice *lattice, const ql_transfer *field, void *host,
                          ql_host_layout layout, bool importing)
{
    QL_PROFILE_AS(lattice, importing ? QL_PHASE_IMPORT : QL_PHASE_EXPORT);
    transfer_job job = {
        .lattice = lattice,
        .field = field,
        .host = host,
        .layout = layout,
        .arguments = {.host_precision = layout.precision,
                      .field_precision = field->precision,
                      .field = {field->field[0], field->field[1], field->field[2], field->field[3]},
                      .parts = field->parts,
                      .numbers = field->numbers,
                      .in_triples = field->in_triples,
                      .limit = field->precision == QL_DOUBLE ? DBL_MAX : FLT_MAX}};
    QL_TRY(check_layout(&job));
    choose_mix(&job, importing);
    return lattice->grid.redistributes ? move_through_field_block(&job, importing)
                                       : move_own_sites(&job, importing);
}

ql_status ql_import(ql_lattice *lattice, const ql_transfer *to, const void *host,
                    ql_host_layout layout)
{
    return transfer(lattice, to, (void *)host, layout, true);
}

ql_status ql_export(ql_lattice *lattice, const ql_transfer *from, void *host, ql_host_layout layout)
{
    return transfer(lattice, from, host, layout, false);
}

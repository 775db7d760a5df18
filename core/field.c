#include "core/field.h"

#include "core/profile.h"
#include "core/transfer.h"

#include <stdlib.h>

enum { MAX_SITE_NUMBERS = 4096 };

unsigned ql_field_members(const ql_field *field, int first, int most)
{
    const int left = field->shape.count - first;
    return ql_first_members(left < most ? left : most);
}

ql_batch ql_field_batch(const ql_field *field, int parity, int first)
{
    ql_batch batch = {.lattice = field->lattice,
                      .triples = QL_TRIPLES(field->shape.spins * field->shape.colours),
                      .precision = field->shape.precision};
    QL_FOR_MEMBERS (m, ql_field_members(field, first, QL_MAX_BATCH))
        batch.vectors.of[m] = field->vectors[first + m][parity];
    return batch;
}

ql_lattice *ql_field_lattice(const ql_field *field)
{
    return field->lattice;
}

ql_field_shape ql_field_get_shape(const ql_field *field)
{
    return field->shape;
}

void *ql_field_vector(const ql_field *field, int index, int parity)
{
    return field->vectors[index][parity];
}

static size_t vector_bytes(const ql_field *field)
{
    const ql_batch batch = ql_field_batch(field, QL_EVEN, 0);
    return ql_vector_bytes(&batch);
}

static ql_status fill(ql_field *field)
{
    QL_PROFILE_AS(field->lattice, QL_PHASE_SETUP);
    ql_device *device = field->lattice->device;
    const size_t bytes = vector_bytes(field);
    const unsigned parities = ql_parities(field->shape.sites);
    const double total = (double)bytes * field->shape.count * __builtin_popcount(parities);
    if (total > (double)device->memory_bytes)
        return QL_FAIL(QL_ERROR_MEMORY,
                       "a field of %d vectors takes %.0f GB of memory, and the device has %.0f GB",
                       field->shape.count, total / 1e9, (double)device->memory_bytes / 1e9);
    for (int index = 0; index < field->shape.count; index++)
        QL_FOR_MEMBERS (parity, parities) {
            QL_TRY(ql_memory_allocate(field->lattice, bytes, &field->vectors[index][parity]));
            device->operations->zero(device, field->vectors[index][parity], bytes);
        }
    return ql_wait(field->lattice);
}

static ql_status create(ql_lattice *lattice, ql_field_shape shape, ql_field **out)
{
    QL_REQUIRE(lattice && out, "ql_field_create was given NULL");
    QL_REQUIRE(shape.spins > 0 && shape.colours > 0 &&
                   shape.spins <= MAX_SITE_NUMBERS / shape.colours,
               "a field of %d spins and %d colours: a site holds from 1 to %d numbers", shape.spins,
               shape.colours, MAX_SITE_NUMBERS);
    QL_REQUIRE(shape.count > 0, "a field of %d vectors: it needs at least one", shape.count);
    QL_REQUIRE(shape.sites <= QL_ALL_SITES, "unknown set of sites %d", (int)shape.sites);
    QL_REQUIRE(shape.precision <= QL_HALF, "unknown precision %d", (int)shape.precision);
    QL_EXPECT_SAME(lattice->ranks, shape.spins, shape.colours, shape.count, shape.sites,
                   shape.precision);
    ql_field *field = *out = ql_allocate(1, sizeof *field + shape.count * sizeof field->vectors[0]);
    if (!field)
        return QL_ERROR_MEMORY;
    field->lattice = lattice;
    field->shape = shape;
    return fill(field);
}

ql_status ql_field_create(ql_lattice *lattice, ql_field_shape shape, ql_field **out)
{
    if (out)
        *out = NULL;
    const ql_status status = ql_agree(lattice, create(lattice, shape, out));
    if (status != QL_OK && out) {
        ql_field_destroy(*out);
        *out = NULL;
    }
    return status;
}

void ql_field_destroy(ql_field *field)
{
    if (!field)
        return;
    for (int index = 0; index < field->shape.count; index++)
        for (int parity = 0; parity < 2; parity++)
            ql_memory_recycle(field->lattice, field->vectors[index][parity]);
    free(field);
}

static ql_status as_transfer(const ql_field *field, int index, ql_transfer *out)
{
    QL_REQUIRE(index >= 0 && index < field->shape.count, "vector %d of a field that has %d", index,
               field->shape.count);
    QL_EXPECT_SAME(field->lattice->ranks, index, field->shape.sites);
    *out = (ql_transfer){.what = "vector",
                         .parities = ql_parities(field->shape.sites),
                         .precision = field->shape.precision,
                         .parts = 1,
                         .numbers = field->shape.spins * field->shape.colours,
                         .in_triples = true,
                         .spins = field->shape.spins,
                         .field = {{{field->vectors[index][0], field->vectors[index][1]}}}};
    return QL_OK;
}

ql_status ql_field_import(ql_field *field, int index, const void *host, ql_host_layout layout)
{
    ql_transfer transfer;
    QL_REQUIRE(field, "the field is NULL");
    const ql_status status = as_transfer(field, index, &transfer);
    return ql_agree(field->lattice,
                    status == QL_OK ? ql_import(field->lattice, &transfer, host, layout) : status);
}

ql_status ql_field_export(const ql_field *field, int index, void *host, ql_host_layout layout)
{
    ql_transfer transfer;
    QL_REQUIRE(field, "the field is NULL");
    const ql_status status = as_transfer(field, index, &transfer);
    return ql_agree(field->lattice,
                    status == QL_OK ? ql_export(field->lattice, &transfer, host, layout) : status);
}

/* Contractions over many ranks, against the dense ones on the whole lattice. */
#include "tests/ranks/checks/world.h"
#include "tests/support/naive_contract.h"

#include <string.h>

typedef struct {
    const world *w;
    ql_lattice *lattice;
    ql_block block;
    size_t own_sites;
} spread;

static ql_field *spread_field(const spread *s, ql_field_shape shape, const number *whole)
{
    const size_t numbers = (size_t)shape.spins * shape.colours;
    ql_field *field = NULL;
    OK(ql_field_create(s->lattice, shape, &field));
    for (int index = 0; whole && index < shape.count;
         index++, whole += numbers * volume_of(s->w->shape))
        OK(ql_field_import(field, index,
                           own_part(s->w->shape, s->block, false, whole, numbers * sizeof(number)),
                           (ql_host_layout){0}));
    return field;
}

static void expect_first_vector(const spread *s, const ql_field *field, const number *whole)
{
    number *found = allocate(s->own_sites, 16 * sizeof(number));
    OK(ql_field_export(field, 0, found, (ql_host_layout){0}));
    const number *expected = own_part(s->w->shape, s->block, false, whole, 16 * sizeof(number));
    for (size_t i = 0; i < 16 * s->own_sites; i++)
        BELOW(cabs(found[i] - expected[i]), 1e-13);
}

/* One slice at a time builds up the whole. */
static void check_sites(const spread *s, const naive_pair *pair, ql_field *left, ql_field *right)
{
    ql_field *out = spread_field(s, (ql_field_shape){1, 16, pair->count, QL_ALL_SITES, 0}, NULL);
    ql_site_contraction how = {.mode = QL_RESULT_ADD, .on_one_slice = true};
    for (; how.time_slice < s->w->shape.extent[3]; how.time_slice++)
        OK(ql_contract_sites(out, left, right, how));
    how.time_slice = s->w->rank == 1 ? how.time_slice : 0;
    CHECK(ql_contract_sites(out, left, right, how) != QL_OK &&
          strstr(ql_last_error(), "on rank 1: time slice"));
    how.time_slice = s->w->rank == 1;
    CHECK(ql_contract_sites(out, left, right, how) != QL_OK && strstr(ql_last_error(), "disagree"));
    expect_first_vector(s, out, naive_site_contraction(pair, how.kind));
    ql_field_destroy(out);
}

static void check_slices(const naive_pair *pair, ql_field *left, ql_field *right, int direction)
{
    ql_slice_contraction how = random_projection(pair->lattice, QL_CONTRACT_MESONS, 4);
    how.direction = direction;
    const size_t count = 4UL * 16 * pair->lattice.extent[direction];
    number *found = allocate(count, sizeof *found);
    OK(ql_contract_slices(left, right, &how, (double *)found));
    BELOW(relative_error(count, found, naive_slice_contraction(pair, &how)), 1e-14);
    CHECK(same_everywhere(found, count * sizeof *found));
}

static void check_noise(const spread *s)
{
    const ql_field_shape shape = {4, 4, 1, QL_ALL_SITES, QL_DOUBLE};
    const ql_source source = {QL_SOURCE_Z2_VOLUME, .seed = 5};
    number *whole = allocate(volume_of(s->w->shape), 16 * sizeof *whole);
    spread alone = *s;
    OK(ql_lattice_create(s->w->shape.extent, QL_DEVICE_CPU, &alone.lattice));
    ql_field *one = spread_field(&alone, shape, NULL), *many = spread_field(s, shape, NULL);
    OK(ql_source_fill(one, source));
    OK(ql_source_fill(many, source));
    OK(ql_field_export(one, 0, whole, (ql_host_layout){0}));
    expect_first_vector(s, many, whole);
    ql_field_destroy(one);
    ql_field_destroy(many);
    ql_lattice_destroy(alone.lattice);
}

RANK_CHECK(contract)
{
    spread s = {.w = w, .own_sites = 1};
    OK(ql_lattice_create_on(w->partition, w->shape.extent, QL_DEVICE_AUTO, &s.lattice));
    s.block = ql_lattice_block(s.lattice);
    for (int mu = 0; mu < 4; mu++)
        s.own_sites *= s.block.extents[mu];
    const naive_pair pair = random_pair(w->shape, 4, 2, 4);
    const ql_field_shape shape = {4, 2, 4, QL_ALL_SITES, QL_DOUBLE};
    ql_field *left = spread_field(&s, shape, pair.left),
             *right = spread_field(&s, shape, pair.right);
    check_sites(&s, &pair, left, right);
    for (int direction = 2; direction < 4; direction++)
        check_slices(&pair, left, right, direction);
    check_noise(&s);
    ql_field_destroy(left);
    ql_field_destroy(right);
    ql_lattice_destroy(s.lattice);
}

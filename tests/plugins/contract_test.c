#include "tests/support/fixture.h"
#include "tests/support/naive_contract.h"

#include <math.h>
#include <omp.h>
#include <stdlib.h>

/* Each has another arrangement of lanes. */
static const box boxes[] = {
    {{4, 2, 4, 8}}, {{2, 4, 2, 6}}, {{6, 2, 2, 4}}, {{4, 4, 4, 4}}, {{2, 6, 10, 2}}};

typedef struct {
    naive_pair naive;
    ql_lattice *lattice;
    ql_field *left, *right;
} operands;

static ql_field *field_of(ql_lattice *lattice, ql_field_shape shape, box extents,
                          const number *data)
{
    ql_field *field = NULL;
    const size_t length = (size_t)volume_of(extents) * shape.spins * shape.colours;
    OK(ql_field_create(lattice, shape, &field));
    for (int index = 0; data && index < shape.count; index++)
        OK(ql_field_import(field, index, data + index * length, (ql_host_layout){0}));
    return field;
}

/* Destroys the field. */
static number *contents_of(ql_field *field, box extents)
{
    const ql_field_shape shape = ql_field_get_shape(field);
    const size_t length = (size_t)volume_of(extents) * shape.spins * shape.colours;
    number *data = allocate(shape.count * length, sizeof *data);
    for (int index = 0; index < shape.count; index++)
        OK(ql_field_export(field, index, data + index * length, (ql_host_layout){0}));
    ql_field_destroy(field);
    return data;
}

static operands load_operands(naive_pair naive, ql_precision precision)
{
    const ql_field_shape shape = {naive.spins, naive.colours, naive.count, QL_ALL_SITES, precision};
    ql_lattice *lattice = make_lattice(naive.lattice);
    return (operands){naive, lattice, field_of(lattice, shape, naive.lattice, naive.left),
                      field_of(lattice, shape, naive.lattice, naive.right)};
}

static void destroy_operands(operands *given)
{
    ql_field_destroy(given->left);
    ql_field_destroy(given->right);
    ql_lattice_destroy(given->lattice);
}

static number combine(ql_result_mode mode, number old, number value)
{
    return mode == QL_RESULT_STORE ? value : mode == QL_RESULT_ADD ? old + value : old - value;
}

static void check_sites(const operands *given, ql_site_contraction how)
{
    const box lattice = given->naive.lattice;
    ql_field_shape shape = ql_field_get_shape(given->left);
    shape.spins = 1;
    shape.colours = ql_contraction_channels(how.kind);
    const size_t length = (size_t)shape.count * volume_of(lattice) * shape.colours;
    const number *old = random_pair(lattice, 1, shape.colours, shape.count).left;
    ql_field *out = field_of(given->lattice, shape, lattice, old);
    OK(ql_contract_sites(out, given->left, given->right, how));
    const number *found = contents_of(out, lattice);
    number *expected = naive_site_contraction(&given->naive, how.kind);
    size_t disturbed = 0;
    for (size_t i = 0; i < length; i++) {
        const int site = (int)(i / shape.colours % volume_of(lattice));
        const bool kept = (how.on_one_parity && parity_of(lattice, site) != (int)how.parity) ||
                          (how.on_one_slice && coordinate(lattice, site, 3) != how.time_slice);
        expected[i] = kept ? old[i] : combine(how.mode, old[i], expected[i]);
        disturbed += kept && found[i] != old[i];
    }
    cr_expect_eq(disturbed, 0);
    BELOW(relative_error(length, found, expected), tolerance_of[shape.precision]);
}

Test(contract, sites_match_dense_matrices_in_every_mode_and_region)
{
    for (int i = 0; i < 10; i++) {
        const box lattice = boxes[i / 2];
        operands given = load_operands(
            random_pair(lattice, 4, (int[]){3, 2, 1, 8, 5}[i % 5], i == 2 ? 13 : 1), i % 2);
        for (int k = 0; k < 12; k++)
            check_sites(&given, (ql_site_contraction){.kind = k % 4,
                                                      .mode = k % 3,
                                                      .on_one_parity = (i + k) % 5 < 2,
                                                      .parity = (i + k) % 5 % 2,
                                                      .on_one_slice = (i / 2 + k / 4) % 2,
                                                      .time_slice = (i + k) % lattice.extent[3]});
        destroy_operands(&given);
    }
}

Test(contract, results_too_large_for_the_cache_are_right)
{
    for (int i = 0; i < 2; i++) {
        operands given = load_operands(random_pair((box){{6, 6, 6, 8}}, 4, 1, 20 << i), i);
        check_sites(&given, (ql_site_contraction){0});
        destroy_operands(&given);
    }
}

static void check_slices(naive_pair naive, ql_precision precision, ql_slice_contraction how)
{
    operands given = load_operands(naive, precision);
    const size_t channels = ql_contraction_channels(how.kind);
    const size_t rows = (size_t)how.momentum_count * naive.lattice.extent[how.direction];
    number *found = random_numbers(rows * channels),
           *expected = naive_slice_contraction(&naive, &how);
    for (size_t i = 0; i < rows * channels; i++)
        expected[i] = combine(how.mode, found[i], expected[i]);
    OK(ql_contract_slices(given.left, naive.left == naive.right ? given.left : given.right, &how,
                          (double *)found));
    BELOW(relative_error(rows * channels, found, expected), 1e-14);
    destroy_operands(&given);
}

Test(contract, slice_sums_match_dense_matrices_for_every_channel_and_wave)
{
    for (int i = 0; i < 20; i++) {
        const ql_contraction kind = i % QL_CONTRACT_NUCLEON;
        const int colours = (int[]){3, 2, 4}[i / 7];
        const int spins = kind == QL_CONTRACT_STAGGERED_MESONS || i == QL_CONTRACT_INNER ? 1 : 4;
        const int count = kind == QL_CONTRACT_MESONS ? 4 * (colours - i / 14) : 1 + i % 3;
        ql_slice_contraction how = random_projection(boxes[i % 5], kind, 11);
        how.direction = i / 5;
        how.mode = i / 2 % 3;
        check_slices(random_pair(boxes[i % 5], spins, colours, count), i / 6 % 2, how);
    }
}

Test(contract, the_nucleon_follows_wicks_theorem)
{
    for (int direction = 2; direction < 4; direction++) {
        ql_slice_contraction how = random_projection(boxes[1], QL_CONTRACT_NUCLEON, 3);
        how.direction = direction;
        naive_pair quarks = random_pair(boxes[1], 4, 3, 12);
        check_slices(quarks, direction % 2, how);
        quarks.right = quarks.left;
        check_slices(quarks, 1 - direction % 2, how);
    }
}

Test(contract, slice_sums_of_single_precision_fields_have_the_range_of_double)
{
    naive_pair naive = random_pair(boxes[1], 1, 3, 1);
    naive.left = naive.right = sum_of(pair_length(&naive), 0x1p-100, naive.left, 0, naive.left);
    check_slices(naive, QL_SINGLE, random_projection(boxes[1], QL_CONTRACT_INNER, 2));
}

Test(contract, slice_sums_do_not_depend_on_the_threads)
{
    const box lattice = {{4, 6, 4, 8}};
    operands given = load_operands(random_pair(lattice, 4, 3, 4), QL_DOUBLE);
    const ql_slice_contraction how = {.kind = QL_CONTRACT_MESONS, .direction = 3};
    number sums[2][8 * 16];
    for (int i = 0; i < 2; i++) {
        omp_set_num_threads(1 + 2 * i);
        OK(ql_contract_slices(given.left, given.right, &how, (double *)sums[i]));
    }
    cr_expect(relative_error(8UL * 16, sums[0], sums[1]) == 0);
    destroy_operands(&given);
}

Test(contract, a_mismatch_is_named_and_leaves_the_output_alone)
{
    const box extents = boxes[1];
    operands given = load_operands(random_pair(extents, 4, 2, 1), QL_DOUBLE);
    ql_lattice *other = make_lattice(extents);
    const number *old = random_numbers(16UL * volume_of(extents));
    ql_field *out =
        field_of(given.lattice, (ql_field_shape){1, 16, 1, QL_ALL_SITES, 0}, extents, old);
    number *sums = sum_of(96, 1, old, 0, old);
    const struct {
        ql_field_shape shape;
        const char *text;
    } misfits[] = {{{4, 2, 1, QL_ALL_SITES, QL_DOUBLE}, "different lattices"},
                   {{4, 2, 1, QL_ALL_SITES, QL_SINGLE}, "differ in precision: 64 and 32"},
                   {{4, 3, 1, QL_ALL_SITES, QL_DOUBLE}, "the right one has 4 and 3"},
                   {{4, 2, 2, QL_ALL_SITES, QL_DOUBLE}, "numbers of vectors: 1 and 2"},
                   {{4, 2, 1, QL_EVEN, QL_DOUBLE}, "the odd sites"}};
    for (int i = 0; i < 5; i++) {
        ql_field *right = field_of(i ? given.lattice : other, misfits[i].shape, extents, NULL);
        REFUSED(ql_contract_sites(out, given.left, right, (ql_site_contraction){0}),
                misfits[i].text);
        REFUSED(ql_contract_slices(given.left, right, &(ql_slice_contraction){0}, (double *)sums),
                misfits[i].text);
        ql_field_destroy(right);
    }
    const struct {
        ql_site_contraction how;
        const char *text;
    } site_cases[] = {{{.on_one_slice = true, .time_slice = 6}, "slice 6 is out of range"},
                      {{.on_one_slice = true, .time_slice = -1}, "has 0 to 5"},
                      {{.on_one_parity = true, .parity = QL_ALL_SITES}, "QL_EVEN or QL_ODD"},
                      {{.kind = QL_CONTRACT_INNER}, "needs 1 and 1"},
                      {{.kind = QL_CONTRACT_INSERTIONS, .basis = QL_BASIS_UKQCD}, "own basis"},
                      {{.mode = 3}, "unknown result mode"}};
    const struct {
        ql_slice_contraction how;
        const char *text;
    } slice_cases[] = {{{.kind = QL_CONTRACT_NUCLEON}, "3 colours, not 2"},
                       {{.kind = QL_CONTRACT_MESONS}, "not 1 in all"},
                       {{.kind = QL_CONTRACT_STAGGERED_MESONS}, "1 spins, not 4"},
                       {{.direction = 4}, "direction 4"},
                       {{.momentum_count = 2}, "2 momenta that is NULL"},
                       {{.momentum_count = 1, .momenta = &(ql_momentum){.p = {NAN}}}, "nan"}};
    for (int i = 0; i < 6; i++) {
        REFUSED(ql_contract_sites(out, given.left, given.right, site_cases[i].how),
                site_cases[i].text);
        REFUSED(ql_contract_slices(given.left, given.right, &slice_cases[i].how, (double *)sums),
                slice_cases[i].text);
    }
    REFUSED(ql_source_fill(out, (ql_source){.origin = {0, 4}}), "y=4 is out of range");
    cr_expect(relative_error(16UL * volume_of(extents), contents_of(out, extents), old) == 0);
    cr_expect(relative_error(96, sums, old) == 0);
    destroy_operands(&given);
    ql_lattice_destroy(other);
}

enum { NUMBERS = 8, VECTORS = 2 * NUMBERS };

static number *source_on(box extents, ql_precision precision, ql_source source)
{
    ql_lattice *lattice = make_lattice(extents);
    ql_field *field =
        field_of(lattice, (ql_field_shape){4, 2, VECTORS, QL_ALL_SITES, precision}, extents,
                 random_numbers((size_t)VECTORS * NUMBERS * volume_of(extents)));
    OK(ql_source_fill(field, source));
    number *data = contents_of(field, extents);
    ql_lattice_destroy(lattice);
    return data;
}

static bool is_covered(box extents, const ql_source *source, int site)
{
    bool covered = true;
    for (int mu = 0; mu < 4; mu++) {
        const int distance = abs(coordinate(extents, site, mu) - source->origin[mu]);
        covered &= !(distance && source->kind == QL_SOURCE_POINT);
        covered &= !(distance && mu == source->direction && source->kind != QL_SOURCE_Z2_VOLUME);
        covered &= !(distance % 2 && source->corners);
    }
    return covered;
}

Test(contract, sources_cover_their_sites_and_no_others)
{
    for (int i = 0; i < 8; i++) {
        const box extents = boxes[i % 3];
        const ql_source source = {i % 4, {1, 1, 0, 3}, 3 - i / 3, i >= 4, 7};
        const number *data = source_on(extents, i % 2, source);
        int wrong = 0;
        for (int k = 0; k < VECTORS * NUMBERS * volume_of(extents); k++) {
            const int site = k / NUMBERS % volume_of(extents),
                      vector = k / NUMBERS / volume_of(extents);
            const bool lit =
                is_covered(extents, &source, site) &&
                (source.kind == QL_SOURCE_Z2_VOLUME || k % NUMBERS == vector % NUMBERS);
            wrong += data[k] != lit && (source.kind < QL_SOURCE_Z2_WALL || data[k] != -lit);
        }
        cr_expect_eq(wrong, 0, "case %d", i);
    }
}

/* Five standard deviations of a sum of random signs. */
static void expect_uncorrelated(size_t length, const number *x, const number *y)
{
    BELOW(cabs(dot_product(length, x, y)), 5 * sqrt(creal(dot_product(length, x, x))));
}

Test(contract, noise_is_shared_within_a_propagator_and_independent_elsewhere)
{
    const box extents = {{8, 6, 6, 2}};
    const size_t length = (size_t)NUMBERS * volume_of(extents);
    ql_source source = {QL_SOURCE_Z2_WALL, .direction = 3};
    const number *wall = source_on(extents, QL_DOUBLE, source);
    cr_expect(relative_error(length - 5, wall, wall + 5 * length + 5) == 0);
    expect_uncorrelated(length, wall, wall + NUMBERS * length);
    expect_uncorrelated(length, wall, wall + NUMBERS);
    source.seed = 1ULL << 32;
    expect_uncorrelated(length, wall, source_on(extents, QL_DOUBLE, source));
    source.kind = QL_SOURCE_WALL;
    expect_uncorrelated(length, wall, source_on(extents, QL_DOUBLE, source));
    source.kind = QL_SOURCE_Z2_VOLUME;
    const number *volume = source_on(extents, QL_DOUBLE, source);
    expect_uncorrelated(length, volume, volume + 1);
    expect_uncorrelated(length, volume, volume + length);
    expect_uncorrelated(length, volume, volume + 12 * length);
}

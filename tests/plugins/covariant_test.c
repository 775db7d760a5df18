#include "tests/support/fixture.h"
#include "tests/support/naive_covariant.h"

#include <math.h>
#include <quarkline/covariant.h>

static const ql_leg_weights weights = {{0.3, 0, -1.1, 0.7}, {0.5, 2, 0, -0.2}};

/* Random links and vectors, in the library and out of it. */
typedef struct {
    naive_bundle bundle;
    size_t length;
    const number *data;
    ql_lattice *lattice;
    ql_links *links;
    ql_field *in, *out;
} scene;

static scene make_scene(box lattice, ql_field_shape shape)
{
    scene s = {.bundle = random_bundle(lattice, shape.spins, shape.colours),
               .lattice = make_lattice(lattice)};
    s.length = bundle_length(&s.bundle);
    s.data = random_numbers(s.length * shape.count);
    OK(ql_links_create(s.lattice, shape.colours, &s.links));
    OK(ql_links_import(s.links, s.bundle.links, (ql_host_layout){0}));
    OK(ql_field_create(s.lattice, shape, &s.in));
    if (shape.sites != QL_ALL_SITES)
        shape.sites = 1 - shape.sites;
    OK(ql_field_create(s.lattice, shape, &s.out));
    for (int i = 0; i < shape.count; i++)
        OK(ql_field_import(s.in, i, s.data + i * s.length, (ql_host_layout){0}));
    return s;
}

static void destroy_scene(const scene *s)
{
    ql_field_destroy(s->in);
    ql_field_destroy(s->out);
    ql_links_destroy(s->links);
    ql_lattice_destroy(s->lattice);
}

/* On the sites that the field has. */
static void expect_vector(const scene *s, const ql_field *field, int index, const number *expected)
{
    number *found = sum_of(s->length, 1, expected, 0, expected);
    OK(ql_field_export(field, index, found, (ql_host_layout){0}));
    BELOW(relative_error(s->length, found, expected),
          ql_field_get_shape(field).precision == QL_DOUBLE ? 1e-14 : 5e-7);
}

static const struct {
    box lattice;
    ql_field_shape shape;
} cases[] = {{{{4, 2, 6, 4}}, {1, 3, 1, QL_ALL_SITES, QL_DOUBLE}},
             {{{6, 4, 2, 6}}, {4, 3, 2, QL_ALL_SITES, QL_SINGLE}},
             {{{2, 4, 2, 4}}, {1, 3, 14, QL_ALL_SITES, QL_DOUBLE}},
             {{{4, 8, 2, 2}}, {4, 2, 1, QL_ALL_SITES, QL_DOUBLE}},
             {{{2, 2, 10, 4}}, {2, 5, 2, QL_ALL_SITES, QL_SINGLE}},
             {{{4, 4, 4, 2}}, {1, 1, 1, QL_ODD, QL_DOUBLE}},
             {{{6, 2, 4, 2}}, {1, 3, 2, QL_EVEN, QL_SINGLE}}};
enum { CASES = sizeof cases / sizeof cases[0] };

Test(covariant, a_shift_sums_its_weighted_legs)
{
    for (int c = 0; c < CASES; c++) {
        const scene s = make_scene(cases[c].lattice, cases[c].shape);
        OK(ql_covariant_shift(s.links, weights, s.out, s.in));
        for (int i = 0; i < cases[c].shape.count; i++) {
            const number *sum = allocate(s.length, sizeof *sum);
            for (int mu = 0; mu < 4; mu++)
                sum = sum_of(s.length, 1, sum, 1,
                             naive_shift(&s.bundle, mu, weights.forward[mu], weights.backward[mu],
                                         s.data + i * s.length));
            expect_vector(&s, s.out, i, sum);
        }
        destroy_scene(&s);
    }
}

Test(covariant, smearing_matches_its_formula_on_all_slices_or_one)
{
    for (int c = 0; c < CASES; c++)
        for (int variant = 0; variant < 4; variant++) {
            const ql_gaussian_smearing how = {1.3, (c + variant) % 4, variant % 2, variant / 2, 1};
            if (!how.two_link && cases[c].shape.sites != QL_ALL_SITES)
                continue;
            const scene s = make_scene(cases[c].lattice, cases[c].shape);
            OK(ql_covariant_smear(s.links, how, s.in));
            for (int i = 0; i < cases[c].shape.count; i++)
                expect_vector(&s, s.in, i,
                              naive_smear(&s.bundle, 1 + how.two_link, how.width, how.steps,
                                          how.one_slice ? how.slice : -1, s.data + i * s.length));
            destroy_scene(&s);
        }
}

/* exp(-x^2 / width^2) has the variance width^2 / 2, and so has any number of steps. */
Test(covariant, a_point_on_unit_links_spreads_to_the_width)
{
    const box shape = {{20, 2, 2, 2}};
    ql_lattice *lattice = make_lattice(shape);
    ql_links *links = make_links(lattice, NULL);
    ql_field *field = NULL;
    OK(ql_field_create(lattice, (ql_field_shape){1, 3, 1, QL_ALL_SITES, QL_DOUBLE}, &field));
    for (int two_link = 0; two_link < 2; two_link++) {
        number(*v)[3] = allocate(volume_of(shape), sizeof *v);
        v[10][0] = 1;
        OK(ql_field_import(field, 0, v, (ql_host_layout){0}));
        OK(ql_covariant_smear(
            links, (ql_gaussian_smearing){.width = 1.5, .steps = 4, .two_link = two_link}, field));
        OK(ql_field_export(field, 0, v, (ql_host_layout){0}));
        double variance = 0;
        for (int site = 0; site < volume_of(shape); site++)
            variance += creal(v[site][0]) * pow(coordinate(shape, site, 0) - 10, 2);
        BELOW(fabs(variance - 1.5 * 1.5 / 2), 1e-14);
    }
    ql_field_destroy(field);
    ql_links_destroy(links);
    ql_lattice_destroy(lattice);
}

Test(covariant, every_spin_and_taste_matches_its_definition_from_any_origin)
{
    const scene s =
        make_scene((box){{4, 2, 2, 4}}, (ql_field_shape){1, 2, 2, QL_ALL_SITES, QL_DOUBLE});
    for (unsigned pair = 0; pair < 256; pair++) {
        ql_spin_taste gammas = {.spin = pair / 16, .taste = pair % 16};
        for (int mu = 0; mu < 4; mu++)
            gammas.origin[mu] = (int)(4 * uniform()) - 1;
        OK(ql_covariant_spin_taste(gammas.spin == gammas.taste ? NULL : s.links, gammas, s.out,
                                   s.in));
        const int index = (int)(pair % 3 % 2);
        expect_vector(&s, s.out, index,
                      naive_spin_taste(&s.bundle, gammas.spin, gammas.taste, gammas.origin,
                                       s.data + index * s.length));
    }
    destroy_scene(&s);
}

Test(covariant, bad_arguments_are_named)
{
    const box shape = {{2, 2, 2, 4}};
    const scene s = make_scene(shape, (ql_field_shape){1, 3, 1, QL_ALL_SITES, QL_DOUBLE});
    const scene other = make_scene(shape, (ql_field_shape){4, 2, 1, QL_EVEN, QL_DOUBLE});
    const scene half = make_scene(shape, (ql_field_shape){1, 3, 1, QL_ALL_SITES, QL_HALF});
    ql_field *even = NULL, *two_colours = NULL;
    OK(ql_field_create(s.lattice, (ql_field_shape){1, 3, 1, QL_EVEN, QL_DOUBLE}, &even));
    OK(ql_field_create(s.lattice, (ql_field_shape){1, 2, 1, QL_EVEN, QL_DOUBLE}, &two_colours));
    REFUSED(ql_covariant_shift(NULL, weights, s.out, s.in), "links are NULL");
    REFUSED(ql_covariant_shift(s.links, weights, NULL, s.in), "output field is NULL");
    REFUSED(ql_covariant_shift(s.links, weights, s.in, s.in), "in place");
    REFUSED(ql_covariant_shift(s.links, weights, s.out, even), "lacks sites");
    REFUSED(ql_covariant_shift(s.links, weights, s.out, two_colours), "has 2 colours");
    REFUSED(ql_covariant_shift(other.links, weights, s.out, s.in), "different lattices");
    REFUSED(ql_covariant_shift(half.links, weights, half.out, half.in), "double or single");
    REFUSED(ql_covariant_shift(s.links, (ql_leg_weights){.backward = {0, NAN}}, s.out, s.in),
            "weight in y");
    REFUSED(ql_covariant_smear(s.links, (ql_gaussian_smearing){0}, even), "all sites");
    REFUSED(ql_covariant_smear(s.links, (ql_gaussian_smearing){.width = NAN}, s.in), "width");
    REFUSED(ql_covariant_smear(s.links, (ql_gaussian_smearing){.steps = -1}, s.in), "negative");
    REFUSED(
        ql_covariant_smear(s.links, (ql_gaussian_smearing){.one_slice = true, .slice = 4}, s.in),
        "0 to 3");
    REFUSED(ql_covariant_spin_taste(s.links, (ql_spin_taste){.spin = 16}, s.out, s.in), "0 to 15");
    REFUSED(ql_covariant_spin_taste(NULL, (ql_spin_taste){.spin = 1}, s.out, s.in), "not local");
    REFUSED(ql_covariant_spin_taste(NULL, (ql_spin_taste){0}, other.out, other.in), "one spin");
    ql_field_destroy(even);
    ql_field_destroy(two_colours);
    destroy_scene(&s);
    destroy_scene(&other);
    destroy_scene(&half);
}

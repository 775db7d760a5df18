#include "tests/support/fixture.h"

#include <math.h>

enum { UNTOUCHED = 0x5a };

static int64_t *positions_of(box shape, ql_site_order order)
{
    const int volume = volume_of(shape);
    int64_t *positions = allocate(volume, sizeof *positions);
    for (int site = 0; site < volume; site++) {
        const int *size = shape.extent;
        const int z_fastest =
            coordinate(shape, site, 2) +
            size[2] *
                (coordinate(shape, site, 1) +
                 size[1] * (coordinate(shape, site, 0) + size[0] * coordinate(shape, site, 3)));
        const int odd = parity_of(shape, site) * volume;
        positions[site] = (int[]){site, (site + odd) / 2, 2 * (volume - site), z_fastest,
                                  (z_fastest + odd) / 2}[order];
    }
    return positions;
}

/* Lays out by hand the sites of a lexicographic array, which must hold exact floats. */
static char *laid_out(box shape, ql_sites sites, int reals, const double *data,
                      ql_host_layout layout, size_t *bytes)
{
    const size_t real_bytes = layout.precision == QL_DOUBLE ? 8 : 4;
    const size_t stride = layout.site_stride ? layout.site_stride : reals * real_bytes;
    const int64_t *positions = positions_of(shape, layout.order);
    *bytes = (2 * volume_of(shape) + 1) * stride;
    char *host = memset(allocate(*bytes, 1), UNTOUCHED, *bytes);
    for (int site = 0; site < volume_of(shape); site++)
        for (int k = 0; k < reals && parity_of(shape, site) != 1 - (int)sites; k++) {
            char *at = host + positions[site] * stride + k * real_bytes;
            if (layout.precision == QL_DOUBLE)
                *(double *)at = data[site * reals + k];
            else
                *(float *)at = (float)data[site * reals + k];
        }
    return host;
}

static double *exact_floats(size_t count)
{
    double *data = allocate(count, sizeof *data);
    for (size_t i = 0; i < count; i++)
        data[i] = round(uniform() * 4096) / 512;
    return data;
}

static ql_host_layout layout_number(box shape, int which, int reals)
{
    const ql_site_order order = which % 5;
    return (ql_host_layout){which / 3 % 2, order, which / 6 % 2 ? 8 * reals + 24 : 0,
                            order == QL_ORDER_CUSTOM ? positions_of(shape, order) : NULL,
                            QL_BASIS_DEGRAND_ROSSI};
}

Test(transfer, vectors_pass_between_any_two_layouts_and_touch_nothing_else)
{
    seed_random(1);
    for (int trial = 0; trial < 36; trial++) {
        const box shape = random_box();
        const ql_field_shape field_shape = {1 + trial % 4, 2 + trial % 3, 2, trial / 12, trial % 2};
        const int reals = 2 * field_shape.spins * field_shape.colours;
        const double *data = exact_floats((size_t)volume_of(shape) * reals);
        const ql_host_layout in = layout_number(shape, trial, reals);
        const ql_host_layout out = layout_number(shape, 7 * trial + 1, reals);
        ql_lattice *lattice = make_lattice(shape);
        ql_field *field = NULL;
        size_t bytes = 0;
        OK(ql_field_create(lattice, field_shape, &field));
        OK(ql_field_import(field, 1, laid_out(shape, QL_ALL_SITES, reals, data, in, &bytes), in));
        const char *expected = laid_out(shape, field_shape.sites, reals, data, out, &bytes);
        char *found = memset(allocate(bytes, 1), UNTOUCHED, bytes);
        OK(ql_field_export(field, 1, found, out));
        cr_expect(!memcmp(found, expected, bytes), "trial %d", trial);
        ql_field_destroy(field);
        ql_lattice_destroy(lattice);
    }
}

Test(transfer, links_pass_between_any_two_layouts)
{
    seed_random(2);
    for (int trial = 0; trial < 12; trial++) {
        const box shape = random_box();
        const double *data = exact_floats((size_t)volume_of(shape) * 72);
        const ql_host_layout in = layout_number(shape, trial, 72);
        const ql_host_layout out = layout_number(shape, 7 * trial + 2, 72);
        ql_lattice *lattice = make_lattice(shape);
        ql_links *links = make_links(lattice, NULL);
        size_t bytes = 0;
        OK(ql_links_import(links, laid_out(shape, QL_ALL_SITES, 72, data, in, &bytes), in));
        const char *expected = laid_out(shape, QL_ALL_SITES, 72, data, out, &bytes);
        char *found = memset(allocate(bytes, 1), UNTOUCHED, bytes);
        OK(ql_links_export(links, found, out));
        cr_expect(!memcmp(found, expected, bytes), "trial %d", trial);
        ql_links_destroy(links);
        ql_lattice_destroy(lattice);
    }
}

Test(transfer, half_precision_keeps_sixteen_bits_at_every_scale)
{
    fixture f = make_bare_fixture((box){{2, 4, 2, 6}}, (recipe){.action = "wilson"});
    number *data = random_numbers(f.length);
    for (size_t i = 0; i < f.length; i++)
        data[i] *= i < 3 ? 0 : pow(10, (int)(i / 3 % 41) - 20);
    const number *found = vector_of(&f, make_field(&f, QL_ALL_SITES, QL_HALF, 1, data), 0);
    cr_expect(found[0] == 0 && found[1] == 0 && found[2] == 0);
    for (size_t i = 3; i < f.length; i += 3)
        BELOW(relative_error(3, found + i, data + i), sqrt(6) / 65532 * 1.01);
    destroy_fixture(&f);
}

Test(transfer, names_the_site_of_a_bad_number)
{
    const box shape = {{2, 4, 6, 2}};
    fixture f = make_bare_fixture(shape, (recipe){.action = "staggered"});
    const ql_host_layout packed = {0};
    const size_t site = 1 + 2 * (3 + 4 * (5 + 6 * 0));
    number *data = random_numbers(f.length);
    data[3 * site + 2] = __builtin_complex(0.0, (double)NAN);
    REFUSED(ql_field_import(make_field(&f, QL_ALL_SITES, QL_DOUBLE, 1, NULL), 0, data, packed),
            "NaN in the vector at site x=1 y=3 z=5 t=0");
    OK(ql_field_import(make_field(&f, QL_EVEN, QL_DOUBLE, 1, NULL), 0, data, packed));
    data[3 * site + 2] = 1e300;
    REFUSED(ql_field_import(make_field(&f, QL_ODD, QL_HALF, 1, NULL), 0, data, packed),
            "too large");
    matrix *host = random_links(shape, 1);
    host[4 * site + 3].e[2][2] = -INFINITY;
    ql_links *links = make_links(f.lattice, NULL);
    REFUSED(ql_links_import(links, host, packed), "infinity in the links at site x=1 y=3 z=5 t=0");
    ql_links_destroy(links);
    destroy_fixture(&f);
}

Test(transfer, refuses_bad_layouts_and_shapes)
{
    fixture f = make_bare_fixture((box){{2, 2, 2, 2}}, (recipe){.action = "staggered"});
    ql_field *field = make_field(&f, QL_ALL_SITES, QL_DOUBLE, 2, NULL), *none = NULL;
    number *data = random_numbers(f.length);
    const int64_t positions[16] = {-1};
    REFUSED(ql_field_import(field, 2, data, (ql_host_layout){0}), "vector 2 of a field that has 2");
    REFUSED(ql_field_import(field, 0, NULL, (ql_host_layout){0}), "NULL");
    REFUSED(ql_field_export(field, 0, data, (ql_host_layout){.site_stride = 40}), "at least 48");
    REFUSED(ql_field_export(field, 0, data, (ql_host_layout){.precision = QL_HALF}), "single");
    REFUSED(ql_field_export(field, 0, data, (ql_host_layout){.order = QL_ORDER_CUSTOM}),
            "positions");
    REFUSED(ql_field_export(field, 0, data,
                            (ql_host_layout){.order = QL_ORDER_CUSTOM, .positions = positions}),
            "positions[0] is -1");
    REFUSED(ql_field_create(f.lattice, (ql_field_shape){1, 3, 0, 0, 0}, &none), "at least one");
    REFUSED(ql_field_create(f.lattice, (ql_field_shape){0, 3, 1, 0, 0}, &none), "0 spins");
    destroy_fixture(&f);
}

Test(transfer, fields_combine_and_multiply_on_the_sites_asked_for)
{
    enum { COUNT = 13 };
    fixture f = make_bare_fixture((box){{2, 4, 2, 2}}, (recipe){.action = "staggered"});
    const number *x = random_numbers(COUNT * f.length), *y = random_numbers(COUNT * f.length);
    ql_field *first = make_field(&f, QL_ALL_SITES, QL_DOUBLE, COUNT, x),
             *second = make_field(&f, QL_ODD, QL_DOUBLE, COUNT, y);
    double products[COUNT][2];
    OK(ql_field_dot(first, QL_ODD, second, products));
    OK(ql_field_combine(first, QL_ODD, 3, first, -2, second));
    for (int i = 0; i < COUNT; i++) {
        const number *own = x + i * f.length,
                     *other = on_parity(&f.naive, QL_ODD, y + i * f.length);
        BELOW(cabs(products[i][0] + I * products[i][1] - dot_product(f.length, own, other)), 1e-13);
        const number *change = sum_of(f.length, 2, on_parity(&f.naive, QL_ODD, own), -2, other);
        BELOW(
            relative_error(f.length, vector_of(&f, first, i), sum_of(f.length, 1, own, 1, change)),
            1e-15);
    }
    REFUSED(ql_field_dot(first, QL_ALL_SITES, second, products), "lacks some");
    REFUSED(ql_field_combine(first, QL_ODD, 1, make_field(&f, QL_ODD, QL_SINGLE, 1, NULL), 0, NULL),
            "13 and 1 vectors");
    destroy_fixture(&f);
}

Test(transfer, converts_gamma_bases_as_their_gamma_matrices_require)
{
    /* g_t of each basis. On unit links the forward leg in time is -(1 - g_t) / 2 on a constant. */
    const double gamma_t[][4][4] = {{{0, 0, 1, 0}, {0, 0, 0, 1}, {1, 0, 0, 0}, {0, 1, 0, 0}},
                                    {{0, 0, -1, 0}, {0, 0, 0, -1}, {-1, 0, 0, 0}, {0, -1, 0, 0}},
                                    {{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, -1, 0}, {0, 0, 0, -1}}};
    const box shape = {{2, 2, 2, 2}};
    fixture f =
        make_bare_fixture(shape, (recipe){.action = "wilson", .links = random_links(shape, 0)});
    const number *v = random_numbers(12);
    number *in = allocate(f.length, sizeof *in), *found = allocate(f.length, sizeof *found);
    for (size_t i = 0; i < f.length; i++)
        in[i] = v[i % 12];
    ql_field *from = make_field(&f, QL_ALL_SITES, QL_DOUBLE, 1, NULL),
             *to = make_field(&f, QL_ALL_SITES, QL_DOUBLE, 1, NULL);
    for (ql_gamma_basis basis = 0; basis <= QL_BASIS_UKQCD; basis++) {
        OK(ql_field_import(from, 0, in, (ql_host_layout){.basis = basis}));
        OK(ql_operator_leg(f.op, false, 3, to, from));
        OK(ql_field_export(to, 0, found, (ql_host_layout){.basis = basis}));
        number expected[12] = {0};
        for (int k = 0; k < 48; k++)
            expected[k % 12] -= ((k % 12 / 3 == k / 12) - gamma_t[basis][k % 12 / 3][k / 12]) / 2 *
                                v[k / 12 * 3 + k % 3];
        BELOW(relative_error(12, found, expected), 1e-15);
    }
    const number *own = vector_of(&f, from, 0);
    for (int c = 0; c < 3; c++)
        BELOW(relative_error(4,
                             (number[]){own[3 + c] + own[9 + c], -own[c] - own[6 + c],
                                        own[3 + c] - own[9 + c], own[6 + c] - own[c]},
                             (number[]){M_SQRT2 * v[c], M_SQRT2 * v[3 + c], M_SQRT2 * v[6 + c],
                                        M_SQRT2 * v[9 + c]}),
              1e-15);
    destroy_fixture(&f);
}

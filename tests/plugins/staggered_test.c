#include "tests/support/fixture.h"

#include <math.h>
#include <quarkline/staggered.h>

static const box shape = {{2, 6, 4, 2}};
static const size_t numbers = 36UL * 2 * 6 * 4 * 2;

Test(staggered, phases_follow_each_convention_and_come_out_again)
{
    const char *conventions[] = {"milc", "tifr"};
    const double boundary[4] = {0.3, 0, -0.5, 1}, undo[4] = {-0.3, 0, 0.5, -1};
    const matrix *thin = random_links(shape, 1);
    ql_lattice *lattice = make_lattice(shape);
    ql_links *links = make_links(lattice, thin);
    for (int i = 0; i < 2; i++) {
        OK(ql_staggered_apply_phases(links, conventions[i], boundary));
        BELOW(relative_error(numbers, links_of(shape, links),
                             with_phases(shape, thin, conventions[i], boundary)),
              1e-15);
        OK(ql_staggered_apply_phases(links, conventions[i], undo));
        BELOW(relative_error(numbers, links_of(shape, links), thin), 1e-15);
    }
    ql_links_destroy(links);
    ql_lattice_destroy(lattice);
}

Test(staggered, chroma_phases_are_minus_the_textbook_ones)
{
    matrix *expected = random_links(shape, 1);
    ql_lattice *lattice = make_lattice(shape);
    ql_links *links = make_links(lattice, expected);
    for (int link = 0; link < 4 * volume_of(shape); link++) {
        int exponent = 1;
        for (int nu = 0; nu < link % 4; nu++)
            exponent += coordinate(shape, link / 4, nu);
        expected[link] = combined(exponent % 2 ? -1 : 1, expected[link], 0, expected[link]);
    }
    OK(ql_staggered_apply_phases(links, "chroma", (double[4]){0}));
    cr_expect_eq(relative_error(numbers, links_of(shape, links), expected), 0);
    ql_links_destroy(links);
    ql_lattice_destroy(lattice);
}

/* On matrices that are not unitary, a path that doubles back does not cancel. */
Test(staggered, smearing_sums_exactly_the_listed_paths)
{
    const matrix *thin = (const matrix *)random_numbers(numbers);
    ql_lattice *lattice = make_lattice(shape);
    ql_links *links = make_links(lattice, thin), *fat = make_links(lattice, NULL),
             *naik = make_links(lattice, NULL);
    for (int variant = 0; variant < 4; variant++) {
        const double c[6] = {0.6, -0.04, -0.06, 0.015, -0.003, variant % 2 ? -0.11 : 0};
        const ql_path_weights weights = {c[0], c[1], c[2], c[3], c[4], c[5]};
        OK(ql_staggered_smear(links, weights, fat, variant / 2 ? naik : NULL));
        BELOW(relative_error(numbers, links_of(shape, fat), fat_links(shape, thin, c)), 1e-14);
    }
    BELOW(relative_error(numbers, links_of(shape, naik), long_links(shape, thin, -0.04)), 1e-14);
    REFUSED(ql_staggered_smear(links, (ql_path_weights){0}, links, NULL), "different links");
    REFUSED(ql_staggered_smear(links, (ql_path_weights){.naik = NAN}, fat, NULL), "not finite");
    ql_links_destroy(links);
    ql_links_destroy(fat);
    ql_links_destroy(naik);
    ql_lattice_destroy(lattice);
}

/* V = A S B with S diagonal and positive has the projection A B. */
Test(staggered, projection_handles_degenerate_and_nearly_singular_links)
{
    const struct {
        double singular_values[3], tolerance;
    } cases[] = {{{1, 1, 1}, 1e-15},
                 {{2, 2, 0.5}, 2e-15},
                 {{3e8, 2e8, 1e8}, 2e-15},
                 {{1, 0.5, 1e-6}, 1e-9},
                 {{1, 1e-3, 1e-4}, 1e-11},
                 {{1, 1e-6, 1e-6}, 1e-9},
                 {{1, 1 + 1e-9, 1 - 1e-9}, 1e-15}};
    ql_lattice *lattice = make_lattice(shape);
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        matrix *v = random_links(shape, 3), *w = random_links(shape, 3), s = {0};
        for (int k = 0; k < 3; k++)
            s.e[k][k] = cases[i].singular_values[k];
        for (size_t link = 0; link < numbers / 9; link++) {
            const matrix a = combined(cexp(3 * I * uniform()), v[link], 0, s);
            v[link] = product(product(a, s), w[link]);
            w[link] = product(a, w[link]);
        }
        ql_links *links = make_links(lattice, v);
        OK(ql_staggered_project(links));
        BELOW(relative_error(numbers, links_of(shape, links), w), cases[i].tolerance);
        v[5] = (matrix){0};
        OK(ql_links_import(links, v, (ql_host_layout){0}));
        REFUSED(ql_staggered_project(links), "1 links are singular");
        ql_links_destroy(links);
    }
    ql_lattice_destroy(lattice);
}

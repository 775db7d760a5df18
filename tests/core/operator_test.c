/* What every action must do, against the naive operators and against physics. */
#include "tests/support/fixture.h"

#include <math.h>

static recipe random_recipe(const char *action)
{
    return (recipe){
        action, 0.3 * uniform(), {uniform(), uniform(), uniform(), uniform()}, NULL, NULL};
}

static void expect_naive_result(fixture *f)
{
    const number *in = random_numbers(f->length);
    for (int dagger = 0; dagger < 2; dagger++) {
        const number *expected = naive_apply(&f->naive, dagger, in);
        for (ql_precision precision = QL_DOUBLE; precision <= QL_HALF; precision++) {
            ql_field *out = make_field(f, QL_ALL_SITES, precision, 1, NULL);
            OK(ql_operator_apply(f->op, dagger, out,
                                 make_field(f, QL_ALL_SITES, precision, 1, in)));
            BELOW(relative_error(f->length, vector_of(f, out, 0), expected),
                  tolerance_of[precision]);
        }
    }
    destroy_fixture(f);
}

Test(operator, matches_the_naive_one_on_every_pattern_of_extents)
{
    seed_random(3);
    /* The layout depends on which half-extents are odd; 2 is shorter than the long hop. */
    for (int pattern = 0; pattern < 16; pattern++) {
        box shape;
        for (int mu = 0; mu < 4; mu++)
            shape.extent[mu] = !(pattern >> mu & 1) ? 4 : (pattern + mu) % 3 ? 2 : 6;
        for (int action = 0; action < 3; action++) {
            fixture f = make_fixture(shape, random_recipe(all_actions[action]));
            expect_naive_result(&f);
        }
    }
}

Test(operator, matches_the_naive_one_on_random_lattices)
{
    seed_random(4);
    for (int trial = 0; trial < 12; trial++) {
        const box shape = random_box();
        recipe how = random_recipe(all_actions[trial % 4]);
        how.phases = trial % 4 && trial / 4 == 1 ? "tifr" : NULL;
        fixture f = make_fixture(shape, how);
        expect_naive_result(&f);
    }
}

Test(operator, matches_the_naive_one_where_the_sweep_is_tiled)
{
    const box shapes[] = {{{68, 2, 2, 2}}, {{2, 38, 4, 2}}, {{20, 32, 28, 2}}};
    for (int i = 0; i < 3; i++) {
        fixture f = make_fixture(shapes[i], random_recipe("staggered"));
        expect_naive_result(&f);
    }
}

/* Compression must notice each of these, or not be hurt by it. */
Test(operator, takes_links_that_are_not_su3_as_they_are)
{
    const box shape = {{4, 2, 6, 4}};
    for (int kind = 0; kind < 5; kind++) {
        matrix *links = random_links(shape, kind == 4 ? 0 : 1);
        for (int link = 0; link < 4 * volume_of(shape); link++)
            for (int k = 0; k < 9; k++) {
                number *entry = &links[link].e[k / 3][k % 3];
                const number changed[] = {(float complex) * entry, *entry * cexp(I * link),
                                          *entry + 0.1 * uniform(),
                                          link == 77 && k > 5 ? -*entry : *entry, *entry};
                *entry = changed[kind];
            }
        fixture f = make_fixture(shape, (recipe){"wilson", 0.1, {0, 0, 0, 1}, NULL, links});
        expect_naive_result(&f);
    }
}

static void expect_batch_results(fixture *f, ql_precision precision, int parity, bool dagger)
{
    enum { COUNT = 14 }; /* more than one launch holds */
    const number *in = random_numbers(COUNT * f->length), *add = random_numbers(COUNT * f->length);
    const double shift = f->naive.diagonal * f->naive.diagonal;
    ql_field *hopped = make_field(f, QL_ALL_SITES, precision, COUNT, add);
    ql_field *schur = make_field(f, parity, precision, COUNT, in);
    OK(ql_operator_hop(f->op, dagger, parity, hopped, -0.7,
                       make_field(f, 1 - parity, precision, COUNT, in), 1.5, hopped));
    OK(ql_operator_schur(f->op, dagger, parity, schur, schur));
    for (int index = 0; index < COUNT; index++) {
        const number *own_in = in + index * f->length, *own_add = add + index * f->length;
        const number *change =
            sum_of(f->length, -0.7, naive_hop(&f->naive, dagger, own_in), 0.5, own_add);
        BELOW(
            relative_error(f->length, vector_of(f, hopped, index),
                           sum_of(f->length, 1, own_add, 1, on_parity(&f->naive, parity, change))),
            tolerance_of[precision]);
        BELOW(relative_error(
                  f->length, vector_of(f, schur, index),
                  naive_schur(&f->naive, dagger, shift, on_parity(&f->naive, parity, own_in))),
              2 * tolerance_of[precision]);
    }
}

Test(operator, fuses_hop_and_axpy_and_forms_the_schur_operator_in_batches)
{
    for (int action = 0; action < 4; action++) {
        fixture f = make_fixture((box){{6, 2, 4, 2}}, random_recipe(all_actions[action]));
        for (int variant = 0; variant < 12; variant++)
            expect_batch_results(&f, variant % 3, variant / 3 % 2, variant / 6);
        destroy_fixture(&f);
    }
}

static number *rotated(const fixture *f, const matrix *gauge, const number *in)
{
    number *out = allocate(f->length, sizeof *out);
    for (size_t i = 0; i < f->length; i++)
        for (int k = 0; k < 3; k++)
            out[i] += gauge[i / 3 / f->naive.spins].e[i % 3][k] * in[i - i % 3 + k];
    return out;
}

static const box awkward = {{2, 4, 6, 10}};

Test(operator, is_gauge_covariant)
{
    for (int action = 0; action < 4; action++) {
        recipe how = random_recipe(all_actions[action]);
        fixture f = make_bare_fixture(awkward, how);
        const matrix *gauge = random_links(awkward, 3);
        matrix *links = random_links(awkward, 0);
        for (int link = 0; link < 4 * volume_of(awkward); link++)
            links[link] = product(product(gauge[link / 4], f.thin_links[link]),
                                  adjoint(gauge[neighbour(awkward, link / 4, link % 4, 1)]));
        how.links = links;
        fixture transformed = make_bare_fixture(awkward, how);
        const number *in = random_numbers(f.length);
        BELOW(relative_error(f.length, applied(&transformed, false, rotated(&f, gauge, in)),
                             rotated(&f, gauge, applied(&f, false, in))),
              1e-14);
        destroy_fixture(&transformed);
        destroy_fixture(&f);
    }
}

/* gamma_5 for Wilson fields, and the site's parity for staggered ones. */
static number *chirally_flipped(const fixture *f, const number *in)
{
    number *out = allocate(f->length, sizeof *out);
    for (size_t i = 0; i < f->length; i++) {
        const bool flip =
            f->naive.spins == 4 ? i % 12 >= 6 : parity_of(f->naive.lattice, (int)i / 3);
        out[i] = flip ? -in[i] : in[i];
    }
    return out;
}

Test(operator, is_gamma5_hermitian_and_dagger_is_the_adjoint)
{
    for (int action = 0; action < 4; action++) {
        fixture f = make_bare_fixture(awkward, random_recipe(all_actions[action]));
        const number *x = random_numbers(f.length), *y = random_numbers(f.length);
        const number *adjoint_y = applied(&f, true, y);
        BELOW(cabs(dot_product(f.length, y, applied(&f, false, x)) -
                   dot_product(f.length, adjoint_y, x)),
              1e-14 * (double)f.length);
        BELOW(relative_error(f.length,
                             chirally_flipped(&f, applied(&f, false, chirally_flipped(&f, y))),
                             adjoint_y),
              1e-14);
        destroy_fixture(&f);
    }
}

/* The eigenvalue of M^+ M on unit links. Both improved actions have the Naik derivative there. */
static double free_eigenvalue(int action, double mass, const double p[4])
{
    double scalar = action == 0 ? mass : 2 * mass, kinetic = 0;
    for (int mu = 0; mu < 4; mu++) {
        const double derivative[] = {sin(p[mu]), 2 * sin(p[mu]),
                                     9. / 4 * sin(p[mu]) - sin(3 * p[mu]) / 12};
        kinetic += pow(derivative[action < 2 ? action : 2], 2);
        scalar += action == 0 ? 1 - cos(p[mu]) : 0;
    }
    return scalar * scalar + kinetic;
}

Test(operator, has_plane_waves_as_free_eigenvectors)
{
    for (int action = 0; action < 4; action++) {
        recipe how = random_recipe(all_actions[action]);
        how.links = random_links(awkward, 0);
        fixture f = make_bare_fixture(awkward, how);
        const size_t per_site = 3UL * f.naive.spins;
        const number *polarisation = random_numbers(per_site);
        number *wave = allocate(f.length, sizeof *wave);
        double p[4];
        for (int mu = 0; mu < 4; mu++)
            p[mu] = M_PI * (2 * mu + how.boundary[mu]) / awkward.extent[mu];
        for (size_t i = 0; i < f.length; i++) {
            wave[i] = polarisation[i % per_site];
            for (int mu = 0; mu < 4; mu++)
                wave[i] *= cexp(I * p[mu] * coordinate(awkward, (int)(i / per_site), mu));
        }
        BELOW(relative_error(f.length, applied(&f, true, applied(&f, false, wave)),
                             sum_of(f.length, free_eigenvalue(action, how.mass, p), wave, 0, wave)),
              1e-13);
        destroy_fixture(&f);
    }
}

Test(operator, keeps_its_links_when_the_caller_changes_them)
{
    const box shape = {{2, 4, 2, 4}};
    fixture f = make_fixture(shape, (recipe){.action = "staggered", .mass = 0.1});
    ql_links *links = make_links(f.lattice, f.naive.links);
    ql_operator_destroy(f.op);
    OK(ql_operator_create(f.lattice, "improved-staggered",
                          (ql_setting[]){{"fat-links", .links = links}, {0}}, &f.op));
    OK(ql_operator_set_mass(f.op, 0.1));
    OK(ql_links_import(links, random_links(shape, 1), (ql_host_layout){0}));
    ql_links_destroy(links);
    expect_naive_result(&f);
}

Test(operator, refuses_bad_settings)
{
    ql_lattice *lattice = make_lattice((box){{2, 2, 2, 2}}),
               *other = make_lattice((box){{2, 2, 2, 2}});
    ql_links *links = make_links(lattice, NULL), *none = NULL;
    ql_operator *op = NULL;
    const struct {
        const char *action;
        ql_setting setting;
        const char *message;
    } cases[] = {{"overlap", {0}, "unknown action 'overlap'"},
                 {"../wilson", {0}, "unknown action"},
                 {"gauge", {0}, "does not offer action/gauge"},
                 {"wilson", {"u0", .value = {1}}, "'u0' does not apply to the action wilson"},
                 {"wilson", {"mass", .value = {NAN}}, "'mass' is nan"},
                 {"wilson", {"links", .links = links}, "given twice"},
                 {"asqtad", {"u0", .value = {-1}}, "must be positive"},
                 {"hisq", {"phases", .text = "cps"}, "'cps'"},
                 {"hisq", {.name = "phases"}, "needs text"}};
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++)
        REFUSED(ql_operator_create(lattice, cases[i].action,
                                   (ql_setting[]){{"links", .links = links}, cases[i].setting, {0}},
                                   &op),
                cases[i].message);
    REFUSED(ql_operator_create(lattice, "hisq", (ql_setting[]){{0}}, &op),
            "needs the setting 'links'");
    REFUSED(ql_operator_create(other, "hisq", (ql_setting[]){{"links", .links = links}, {0}}, &op),
            "another lattice");
    REFUSED(ql_links_create(lattice, 33, &none), "33 colours");
    cr_expect_null(op);
    ql_links_destroy(links);
    ql_lattice_destroy(lattice);
    ql_lattice_destroy(other);
}

Test(operator, refuses_fields_that_do_not_fit)
{
    fixture f = make_bare_fixture((box){{2, 2, 2, 2}}, (recipe){.action = "wilson"});
    fixture other = make_bare_fixture((box){{2, 2, 2, 2}}, (recipe){.action = "wilson"});
    ql_field *good = make_field(&f, QL_ALL_SITES, QL_DOUBLE, 1, NULL);
    REFUSED(ql_operator_apply(f.op, false, good, good), "in place");
    REFUSED(ql_operator_apply(other.op, false, good, good), "another lattice");
    REFUSED(ql_operator_apply(f.op, false, good, make_field(&f, QL_ODD, QL_DOUBLE, 1, NULL)),
            "only the odd");
    REFUSED(ql_operator_apply(f.op, false, good, make_field(&f, QL_ALL_SITES, QL_HALF, 1, NULL)),
            "precision");
    REFUSED(ql_operator_apply(f.op, false, good, make_field(&f, QL_ALL_SITES, QL_DOUBLE, 2, NULL)),
            "1 and 2");
    REFUSED(ql_operator_schur(f.op, false, QL_ALL_SITES, good, good), "parity");
    f.naive.spins = 1;
    REFUSED(ql_operator_apply(f.op, false, good, make_field(&f, QL_ALL_SITES, QL_DOUBLE, 1, NULL)),
            "1 spins");
    destroy_fixture(&f);
    destroy_fixture(&other);
}

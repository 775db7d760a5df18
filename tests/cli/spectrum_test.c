#include "tests/support/command.h"
#include "tests/support/naive_contract.h"
#include "tests/support/naive_covariant.h"

#include <math.h>
#include <stdio.h>

#define SPECTRUM "quarkline spectrum --gauge u.npy --tol 1e-13 "
#define WILSON "--action wilson --mass 0.4 "
#define TWIST 0.6 /* of the boundary in x */
enum { RHO = 16, NUCLEON, CHANNELS = 19 };

TestSuite(spectrum, .init = enter_scratch_directory, .fini = leave_scratch_directory);

static const char *shape_of(box lattice, const char *before, const char *after)
{
    char *text = allocate(100, 1);
    const int *extent = lattice.extent;
    sprintf(text, "(%s%d, %d, %d, %d, %s)", before, extent[3], extent[2], extent[1], extent[0],
            after);
    return text;
}

static const matrix *save_links(box lattice, const matrix *links)
{
    save_array("u.npy", shape_of(lattice, "", "4, 3, 3"), links, 36UL * volume_of(lattice));
    return links;
}

static void save_unit_links(box lattice)
{
    matrix *links = allocate(volume_of(lattice), 4 * sizeof *links);
    for (int i = 0; i < 12 * volume_of(lattice); i++)
        links[i / 3].e[i % 3][i % 3] = 1;
    save_links(lattice, links);
}

static double series_at(const json_t *object, const char *key, const char *channel, int t)
{
    const json_t *value = json_array_get(json_object_get(json_object_get(object, key), channel), t);
    cr_assert(value, "no %s %s at %d", key, channel, t);
    return json_is_null(value) ? NAN : json_number_value(value);
}

/* With M(p) = w + i sum of g_mu s_mu, S(t, p) is the sum over p_t of (w - i g s) / (w^2 + s^2).
 * The staggered pion has the same form for each colour, with w = 2m and s = 2 sin p. */
static double free_pion(box lattice, bool wilson, double mass, int t)
{
    const int slices = lattice.extent[3], points = volume_of(lattice) / slices;
    double sum = 0;
    for (int k = 0; k < points; k++) {
        number parts[5] = {0};
        for (int site = k; site < volume_of(lattice); site += points) {
            double terms[5] = {[4] = wilson ? mass : 2 * mass}, norm = 0, p = 0;
            for (int mu = 0; mu < 4; mu++) {
                p = M_PI * (2 * coordinate(lattice, site, mu) + (mu == 3)) / lattice.extent[mu];
                terms[mu] = (wilson ? 1 : 2) * sin(p);
                terms[4] += wilson ? 1 - cos(p) : 0;
            }
            for (int i = 0; i < 5; i++)
                norm += terms[i] * terms[i];
            for (int i = 0; i < 5; i++)
                parts[i] += cexp(I * p * t) * terms[i] / norm / slices;
        }
        sum += creal(dot_product(5, parts, parts));
    }
    return (wilson ? 12 : 3) * sum / points;
}

Test(spectrum, the_free_pion_is_its_momentum_sum)
{
    const box lattice = {{4, 2, 6, 10}};
    save_unit_links(lattice);
    for (int wilson = 0; wilson < 2; wilson++) {
        const outcome run =
            SUCCEEDS(SPECTRUM "--mass 0.3 --json --action %s", wilson ? "wilson" : "staggered");
        for (int t = 0; t < 10; t++)
            BELOW(fabs(series_at(run.json, "correlators", "pion", t) /
                           free_pion(lattice, wilson, 0.3, t) -
                       1),
                  1e-11);
    }
}

/* A wall on unit links makes quarks at rest, whose mass is known. */
Test(spectrum, effective_masses_are_those_of_free_quarks)
{
    save_unit_links((box){{2, 2, 2, 48}});
    outcome run = SUCCEEDS(SPECTRUM "--action wilson --mass 0.2 --source-type wall --json");
    for (int t = 1; t < 47; t++) {
        BELOW(fabs(series_at(run.json, "effective_masses", "pion", t) - 2 * log(1.2)), 1e-6);
        BELOW(fabs(series_at(run.json, "effective_masses", "rho", t) - 2 * log(1.2)), 1e-6);
    }
    cr_expect_gt(series_at(run.json, "correlators", "nucleon", 5), 0);
    BELOW(fabs(series_at(run.json, "effective_masses", "nucleon", 5) - 3 * log(1.2)), 1e-6);
    cr_expect(isnan(series_at(run.json, "effective_masses", "nucleon", 47)));
    run = SUCCEEDS(SPECTRUM "--action staggered --mass 0.4 --source-type wall --json");
    BELOW(fabs(series_at(run.json, "effective_masses", "pion", 4) - 2 * asinh(0.4)), 1e-6);
}

static naive_bundle represented(box lattice, const matrix *links, int spins, const char *name,
                                int dimension)
{
    ql_lattice *device = make_lattice(lattice);
    ql_links *fundamental = make_links(device, links), *made = NULL;
    const size_t each = (size_t)dimension * dimension;
    number *host = allocate(volume_of(lattice), 4 * each * sizeof *host);
    OK(ql_links_represent(fundamental, name, &made));
    OK(ql_links_export(made, host, (ql_host_layout){0}));
    ql_links_destroy(made);
    ql_links_destroy(fundamental);
    ql_lattice_destroy(device);
    for (int site = lattice.extent[0] - 1; site < volume_of(lattice); site += lattice.extent[0])
        for (size_t k = 0; k < each; k++)
            host[4 * each * site + k] *= cexp(I * M_PI * TWIST);
    return (naive_bundle){lattice, spins, dimension, host};
}

/* From `quarkline solve`, with the source and the sink smeared here. */
static const number *smeared_propagator(const naive_bundle *bundle, const char *options)
{
    const int numbers = bundle->spins * bundle->colours, hop = bundle->spins == 1 ? 2 : 1;
    const size_t length = bundle_length(bundle);
    number *field = allocate(numbers * length, sizeof *field);
    char batch[20], site[20];
    sprintf(batch, "%d, ", numbers);
    sprintf(site, bundle->spins == 1 ? "%d" : "4, %d", bundle->colours);
    for (int i = 0; i < numbers; i++)
        field[i * length + i] = 1;
    for (bool solved = false;; solved = true) {
        for (number *vector = field; vector < field + numbers * length; vector += length)
            memcpy(vector, naive_smear(bundle, hop, 1.2, 4, -1, vector), length * sizeof *field);
        if (solved)
            return field;
        save_array("s.npy", shape_of(bundle->lattice, batch, site), field, numbers * length);
        SUCCEEDS("quarkline solve --gauge u.npy --tol 1e-13 --boundary %g,0,0,1 %s --source s.npy "
                 "--out x.npy",
                 TWIST, options);
        field = load_array("x.npy", NULL, NULL);
    }
}

static void check_against_dense(const char *options, int spins, const char *representation,
                                int colours)
{
    const box lattice = {{4, 2, 2, 6}};
    const matrix *links = save_links(lattice, random_links(lattice, 0.6));
    const naive_bundle bundle = represented(lattice, links, spins, representation, colours);
    const number *field = smeared_propagator(&bundle, options);
    SUCCEEDS(SPECTRUM "--boundary %g,0,0,1 %s --source-type gaussian --smear-sink --width 1.2 "
                      "--smearing-steps 4 --momenta -1,0,1 --out c.npy",
             TWIST, options);
    const int channels = spins == 4 && colours == 3 ? CHANNELS : NUCLEON;
    const number *found =
        load_array("c.npy", channels == NUCLEON ? "(2, 17, 6)" : "(2, 19, 6)", NULL);

    const naive_pair pair = {lattice, spins, colours, spins * colours, field, field};
    ql_momentum momenta[2] = {[1].p = {-1, 0, 1}};
    ql_slice_contraction how = {
        spins == 1 ? QL_CONTRACT_STAGGERED_MESONS : QL_CONTRACT_MESONS, 0, 3, {0}, 2, momenta};
    const number *mesons = naive_slice_contraction(&pair, &how);
    how.kind = QL_CONTRACT_NUCLEON;
    for (int m = 0; m < 2; m++)
        momenta[m].p[0] += 1 - 1.5 * TWIST;
    const number *nucleon = channels == NUCLEON ? mesons : naive_slice_contraction(&pair, &how);
    for (int channel = 0; channel < channels; channel++) {
        number expected[12], got[12];
        for (size_t row = 0; row < 12; row++) {
            const number *at = mesons + 16 * row;
            got[row] = found[(row / 6 * channels + channel) * 6 + row % 6];
            expected[row] = channel < RHO    ? at[channel]
                            : channel == RHO ? (at[1] + at[2] + at[3]) / 3
                                             : nucleon[2 * row + channel - NUCLEON];
        }
        BELOW(relative_error(12, got, expected), 1e-10);
    }
}

Test(spectrum, every_smeared_channel_matches_the_dense_one)
{
    check_against_dense(
        "--action clover --mass 0.4 --csw 1 --twisted-mass 0.2 --chemical-potential 0.1,0.2", 4,
        "fundamental", 3);
    check_against_dense("--action exp-clover --mass 0.4 --csw 1 --representation symmetric", 4,
                        "symmetric", 6);
    check_against_dense("--action hisq --mass 0.3", 1, "fundamental", 3);
}

Test(spectrum, moving_the_source_with_the_links_changes_nothing)
{
    const box lattice = {{4, 2, 4, 6}};
    const int origin[4] = {3, 1, 1, 5};
    const matrix *links = random_links(lattice, 0.6);
    matrix *moved = allocate(volume_of(lattice), 4 * sizeof *moved);
    for (int site = 0; site < volume_of(lattice); site++) {
        int to = site;
        for (int mu = 0; mu < 4; mu++)
            to = neighbour(lattice, to, mu, origin[mu]);
        memcpy(moved + 4L * to, links + 4L * site, 4 * sizeof *moved);
    }
    const char *cases[] = {WILSON "--source-type gaussian --width 1", WILSON "--slices z",
                           "--action staggered --mass 0.3"};
    for (int i = 0; i < 3; i++) {
        size_t count = 0;
        for (int k = 0; k < 2; k++) {
            save_links(lattice, k ? moved : links);
            SUCCEEDS(SPECTRUM "%s --boundary 0.3,0,0.5,1 --momenta 1,0,1 --origin %s --out %d.npy",
                     cases[i], k ? "3,1,1,5" : "0,0,0,0", k);
        }
        const number *expected = load_array("0.npy", NULL, &count),
                     *found = load_array("1.npy", NULL, NULL);
        const size_t slices = i == 1 ? 4 : 6;
        for (size_t at = 0; at < count; at += slices)
            BELOW(relative_error(slices, found + at, expected + at), 1e-8);
    }
}

Test(spectrum, theta_gives_the_correlators_of_the_same_boundary)
{
    const box lattice = {{4, 2, 2, 6}};
    save_links(lattice, random_links(lattice, 0.6));
    const char *command = SPECTRUM WILSON "--momenta 1,0,1 --origin 3,1,1,4 --out c.npy";
    SUCCEEDS("%s --boundary 0.3,0,0.9,0.8", command);
    size_t count = 0;
    const number *expected = load_array("c.npy", NULL, &count);
    const char *cases[] = {"0.3,0,0.9,0.8", "0.5,0,0.9,-0.2 --boundary -0.2,0,0,1"};
    for (int i = 0; i < 2; i++) {
        SUCCEEDS("%s --theta %s", command, cases[i]);
        const number *found = load_array("c.npy", NULL, NULL);
        for (size_t at = 0; at < count; at += 6)
            BELOW(relative_error(6, found + at, expected + at), 1e-8);
    }
}

/* On unit links the noise's error is of the order of one over the root of the points on a slice. */
Test(spectrum, noise_estimates_the_point_source)
{
    const box lattice = {{8, 8, 8, 2}};
    save_unit_links(lattice);
    for (int wilson = 0; wilson < 2; wilson++) {
        const outcome run =
            SUCCEEDS(SPECTRUM "--mass 2 --tol 1e-4 --source-type z2 --seed 3 --json --action %s",
                     wilson ? "wilson" : "staggered");
        BELOW(
            fabs(series_at(run.json, "correlators", "pion", 0) / free_pion(lattice, wilson, 2, 0) -
                 1),
            0.1);
        cr_expect(!strstr(text_at(run.json, "channels"), "nucleon"));
    }
}

Test(spectrum, the_table_and_both_files_agree)
{
    const box lattice = {{2, 2, 4, 4}};
    save_links(lattice, random_links(lattice, 0.6));
    const char *command = SPECTRUM WILSON "--momenta 0,0,1:0,1,-1 --channels axial_t,pion --out";
    const outcome run = SUCCEEDS("%s c.json && %s c.npy", command, command);
    const json_t *saved = json_load_file("c.json", 0, NULL);
    const json_t *last = json_array_get(json_object_get(saved, "momenta"), 1);
    const number value =
        load_array("c.npy", "(3, 19, 4)", NULL)[(2 * CHANNELS + QL_GAMMA_5) * 4 + 1];
    cr_expect_str_eq(text_at(last, "momentum"), "[0,1,-1,0]");
    cr_expect(series_at(last, "correlators", "pion", 1) == creal(value) &&
              series_at(last, "imaginary_parts", "pion", 1) == cimag(value));
    char row[40];
    sprintf(row, "%13.6e %7.4f\n", series_at(saved, "correlators", "pion", 1),
            series_at(saved, "effective_masses", "pion", 1));
    cr_expect(strstr(run.output, row) && strstr(run.output, "axial_t"), "%s", run.output);

    const outcome short_run = shell(SPECTRUM WILSON "--max-iterations 2 --json");
    cr_expect(short_run.status == 1 && series_at(short_run.json, "correlators", "pion", 0) > 0);
}

Test(spectrum, bad_requests_are_named)
{
    const char *cases[][2] = {{"--origin 0,0,0,4", "t=4 is out of range"},
                              {"--origin 0.5,0,0,0", "whole numbers"},
                              {"--momenta 1,0", "in threes"},
                              {"--momenta 1,0,0:", "in threes"},
                              {"--momenta 1,0,0 --source-type wall", "only zero momentum"},
                              {"--smear-sink --slices z", "needs --slices t"},
                              {"--width 2", "need --source-type gaussian"},
                              {"--smear-sink --width 0", "must be positive"},
                              {"--seed 1", "only with --source-type z2"},
                              {"--set boundary=0,0,0,0", "needs --boundary"},
                              {"--source-type z2 --channels pion,nucleon", "'nucleon'"}};
    save_unit_links((box){{2, 2, 2, 4}});
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++)
        expect_refusal(shell(SPECTRUM WILSON "--out c.npy %s", cases[i][0]), cases[i][1]);
    SUCCEEDS("test ! -e c.npy");
}

/* Results computed by MILC and Grid, reproduced through the command and the C API. */
#include "tests/support/command.h"

#include <math.h>
#include <quarkline/staggered.h>
#include <stdio.h>

#define MILC SHARED_DATA "/reference/milc/"
#define GRID SHARED_DATA "/reference/grid/"
#define MILC_GAUGE "--gauge '" MILC "gauge/gauge.npy' "

TestSuite(reference, .init = enter_scratch_directory, .fini = leave_scratch_directory);

static const box milc_shape = {{4, 4, 4, 8}};
static const struct {
    const char *name, *options;
} actions[] = {{"asqtad", "--action asqtad --u0 0.86"},
               {"hisq_eps0", "--action hisq"},
               {"hisq_eps", "--action hisq --naik-epsilon -0.2"}};

static const char *path_of(const char *root, const char *name, const char *file)
{
    char *path = allocate(strlen(root) + strlen(name) + strlen(file) + 1, 1);
    sprintf(path, "%s%s%s", root, name, file);
    return path;
}

static number *milc_array(const char *name, const char *file)
{
    return load_array(path_of(MILC, name, file), NULL, NULL);
}

static json_t *milc_case(const char *name, const char *file)
{
    return json_load_file(path_of(MILC, name, file), 0, NULL);
}

static double error_of_output(const number *expected)
{
    size_t count = 0;
    const number *found = load_array("out.npy", NULL, &count);
    return relative_error(count, found, expected);
}

Test(reference, grid_wilson)
{
    const char *cases[][2] = {{"wilson", "--mass 0.1 --boundary 0,0,0,0"},
                              {"wilson_phases", "--mass -0.35 --boundary 0.2,-0.45,0.7,1"}};
    const char *results[][2] = {
        {"/M.npy", ""}, {"/Mdag.npy", "--dagger"}, {"/Dhop.npy", "--mass -4"}};
    for (int i = 0; i < 6; i++) {
        const char *name = cases[i / 3][0];
        SUCCEEDS("quarkline apply --action wilson --gauge '%s' --source '%s' --out out.npy %s %s",
                 path_of(GRID, name, "/gauge.npy"), path_of(GRID, name, "/source.npy"),
                 cases[i / 3][1], results[i % 3][1]);
        BELOW(error_of_output(load_array(path_of(GRID, name, results[i % 3][0]), NULL, NULL)),
              1e-12);
    }
}

/* MILC's operator is 2 kappa gamma_5 M gamma_5. */
static number *from_milc_wilson(const char *file, double factor)
{
    number *v = milc_array("wilson", file);
    for (int i = 0; i < 12 * volume_of(milc_shape); i++)
        v[i] *= i % 12 < 6 ? factor : -factor;
    return v;
}

Test(reference, milc_wilson)
{
    const double two_kappa = 0.28;
    const size_t count = 12UL * volume_of(milc_shape);
    const char *options =
        "--action wilson --kappa 0.14 " MILC_GAUGE "--source in.npy --out out.npy";
    save_array("in.npy", "(8, 4, 4, 4, 4, 3)", from_milc_wilson("_apply/source.npy", two_kappa),
               count);
    SUCCEEDS("quarkline apply %s", options);
    BELOW(error_of_output(from_milc_wilson("_apply/result.npy", 1)), 1e-12);
    const number *source = from_milc_wilson("_solve/source.npy", 1 / two_kappa);
    save_array("in.npy", "(8, 4, 4, 4, 4, 3)", source, count);
    SUCCEEDS("quarkline solve %s --tol 1e-13", options);
    BELOW(error_of_output(from_milc_wilson("_solve/solution.npy", 1)), 1e-12);
}

/* Solutions are judged by their residual under MILC's own links. */
static naive_operator milc_operator(const char *name, double mass)
{
    return (naive_operator){milc_shape, 1, 2 * mass, (matrix *)milc_array(name, "_links/fat.npy"),
                            (matrix *)milc_array(name, "_links/long.npy")};
}

Test(reference, milc_staggered_operators_and_solutions)
{
    for (int i = 0; i < 3; i++) {
        const char *name = actions[i].name;
        SUCCEEDS("quarkline apply " MILC_GAUGE "%s --mass 0 --source '%s' --out out.npy",
                 actions[i].options, path_of(MILC, name, "_dslash/source.npy"));
        BELOW(error_of_output(milc_array(name, "_dslash/result.npy")), 1e-12);

        const double mass = number_at(milc_case(name, "_solve/case.json"), "mass");
        const naive_operator op = milc_operator(name, mass);
        SUCCEEDS("quarkline solve " MILC_GAUGE
                 "%s --mass %.17g --tol 1e-13 --source '%s' --out out.npy",
                 actions[i].options, mass, path_of(MILC, name, "_solve/source.npy"));
        BELOW(relative_error(vector_length(&op),
                             naive_apply(&op, false, load_array("out.npy", NULL, NULL)),
                             milc_array(name, "_solve/source.npy")),
              1e-12);
    }
}

Test(reference, milc_multi_shift_solutions)
{
    const double shifts[] = {0.0016, 0.01, 0.09, 0.64, 4};
    for (int i = 0; i < 3; i++) {
        const naive_operator op = milc_operator(actions[i].name, 0);
        const char *source = path_of(MILC, actions[i].name, "_multishift/source.npy");
        SUCCEEDS("quarkline solve " MILC_GAUGE
                 "%s --shifts 0.0016,0.01,0.09,0.64,4 --tol 2e-13 --source '%s' --out out.npy",
                 actions[i].options, source);
        const number *x = load_array("out.npy", "(5, 8, 4, 4, 4, 3)", NULL);
        const size_t length = vector_length(&op);
        for (int k = 0; k < 5; k++)
            BELOW(relative_error(length, naive_schur(&op, false, shifts[k], x + k * length),
                                 on_parity(&op, 0, load_array(source, NULL, NULL))),
                  1e-12);
    }
}

static ql_path_weights weights_of(const char *name, const char *key)
{
    ql_path_weights w;
    cr_assert_eq(json_unpack(json_object_get(milc_case(name, "_links/case.json"), key), "[FFFFFF]",
                             &w.one_link, &w.naik, &w.three_staple, &w.five_staple, &w.seven_staple,
                             &w.lepage),
                 0);
    return w;
}

static void expect_links(const ql_links *links, const char *name, const char *file)
{
    BELOW(relative_error(36UL * volume_of(milc_shape), links_of(milc_shape, links),
                         milc_array(name, file)),
          1e-12);
}

Test(reference, milc_link_construction)
{
    ql_lattice *lattice = make_lattice(milc_shape);
    ql_links *thin = make_links(lattice, (matrix *)milc_array("gauge", "/gauge.npy"));
    ql_links *w = make_links(lattice, NULL), *fat = make_links(lattice, NULL),
             *naik = make_links(lattice, NULL);
    OK(ql_staggered_apply_phases(thin, "milc", (double[]){0, 0, 0, 1}));
    OK(ql_staggered_smear(thin, weights_of("hisq_eps0", "level1_coefficients"), w, NULL));
    expect_links(w, "hisq_eps0", "_links/V.npy");
    OK(ql_staggered_project(w));
    expect_links(w, "hisq_eps0", "_links/W.npy");
    for (int i = 0; i < 3; i++) {
        OK(ql_staggered_smear(
            i ? w : thin, weights_of(actions[i].name, i ? "level2_coefficients" : "coefficients"),
            fat, naik));
        expect_links(fat, actions[i].name, "_links/fat.npy");
        expect_links(naik, actions[i].name, "_links/long.npy");
    }
    ql_links *made[] = {thin, w, fat, naik};
    for (int i = 0; i < 4; i++)
        ql_links_destroy(made[i]);
    ql_lattice_destroy(lattice);
}

Test(reference, milc_files_give_their_plaquettes)
{
    const char *name = NULL;
    const json_t *file = NULL;
    int read = 0;
    json_t *files =
        json_object_get(json_load_file(SHARED_DATA "/configs/milc/configs.json", 0, NULL), "files");
    json_object_foreach(files, name, file)
    {
        if (strcmp(text_at(file, "format"), "MILC v5") != 0)
            continue;
        const outcome run = shell("quarkline info '" SHARED_DATA "/configs/milc/%s' --json", name);
        if (!strcmp(name, "lat.sample.5p7")) {
            expect_refusal(run, "checksum");
            continue;
        }
        const json_t *expected = json_object_get(file, "milc_prints");
        cr_expect_str_eq(text_at(expect_success(run).json, "lattice"), text_at(file, "dims_xyzt"));
        BELOW(fabs(3 * number_at(run.json, "spatial_plaquette") - number_at(expected, "plaq_ss")),
              1e-12);
        BELOW(fabs(3 * number_at(run.json, "temporal_plaquette") - number_at(expected, "plaq_st")),
              1e-12);
        read++;
    }
    cr_expect_geq(read, 6);
}

Test(reference, reunitarising_a_file_gives_the_links_that_milc_uses)
{
    const char *apply =
        "quarkline apply --gauge '" SHARED_DATA "/configs/milc/lat.sample.l4448' --action hisq "
        "--mass 0 --source '" MILC "hisq_eps0_dslash/source.npy' --out out.npy";
    const number *expected = milc_array("hisq_eps0", "_dslash/result.npy");
    SUCCEEDS("%s --reunitarise", apply);
    BELOW(error_of_output(expected), 1e-12);
    SUCCEEDS("%s", apply);
    cr_expect_gt(error_of_output(expected), 1e-9);
}

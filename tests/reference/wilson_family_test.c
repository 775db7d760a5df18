/* Every Wilson-type array computed by Grid, HiRep, CL2QCD and MILC, reproduced to 1e-12. */
#include "tests/support/command.h"
#include "tests/support/wilson_fixture.h"

#include <dirent.h>
#include <math.h>
#include <stdio.h>

TestSuite(wilson_reference, .init = enter_scratch_directory, .fini = leave_scratch_directory);

typedef struct {
    char folder[512];
    json_t *about;
    box shape;
    int colours;
    ql_host_layout layout;
    const char *action;
    ql_setting settings[10]; /* all but the first, which is for the links */
    const char *links_file;
} reference_case;

static reference_case open_case(const char *program, const char *name, const char *shape_key)
{
    reference_case c = {.colours = 3, .action = "wilson", .links_file = "gauge.npy"};
    char path[600];
    snprintf(c.folder, sizeof c.folder, SHARED_DATA "/reference/%s/%s", program, name);
    snprintf(path, sizeof path, "%s/case.json", c.folder);
    c.about = json_load_file(path, 0, NULL);
    for (int mu = 0; mu < 4; mu++)
        c.shape.extent[mu] =
            shape_key ? (int)number_at(json_object_get(c.about, shape_key), (char[]){"xyzt"[mu], 0})
            : mu < 3  ? 4
                      : 8;
    return c;
}

static number *array_of(const reference_case *c, const char *file)
{
    char path[900];
    snprintf(path, sizeof path, "%s/%s", c->folder, file);
    return load_array(path, NULL, NULL);
}

static void add_setting(reference_case *c, ql_setting setting)
{
    ql_setting *next = &c->settings[1];
    while (next->name)
        next++;
    *next = setting;
}

static fixture fixture_of(reference_case c)
{
    ql_links *links = NULL;
    fixture f = begin_wilson_fixture(c.shape, c.colours, array_of(&c, c.links_file), &links);
    c.settings[0] = (ql_setting){"links", .links = links};
    OK(ql_operator_create(f.lattice, c.action, c.settings, &f.op));
    end_wilson_fixture(&f, c.shape, links);
    return f;
}

static bool is(const char *file, const char *first, const char *second)
{
    return !strcmp(file, first) || !strcmp(file, second);
}

/* What the file's name says, applied to the case's source. */
static number *computed(reference_case c, const char *file)
{
    fixture f = fixture_of(c);
    ql_field *in = make_field(&f, QL_ALL_SITES, QL_DOUBLE, 1, NULL),
             *out = make_field(&f, QL_ALL_SITES, QL_DOUBLE, 1, NULL);
    OK(ql_field_import(in, 0, array_of(&c, "source.npy"), c.layout));
    const bool inverse = is(file, "MooeeInv.npy", "cphi_diag_inv.npy");
    if (!strncmp(file, "DhopDir_", 8))
        OK(ql_operator_leg(f.op, false,
                           (file[8] == 't' ? 3 : file[8] - 'x') + (file[10] == 'm' ? 4 : 0), out,
                           in));
    else if (is(file, "Dhop.npy", "hop.npy"))
        for (int parity = 0; parity < 2; parity++)
            OK(ql_operator_hop(f.op, false, parity, out, 1, in, 0, NULL));
    else if (inverse || is(file, "Mooee.npy", "cphi_diag.npy"))
        OK(ql_operator_site_term(f.op, (ql_site_term_form){.inverse = inverse}, QL_ALL_SITES, out,
                                 in));
    else if (strstr(file, "_eopre"))
        OK(ql_operator_schur(f.op, false, QL_EVEN, out, in));
    else
        OK(ql_operator_apply(f.op, !strcmp(file, "Mdag.npy"), out, in));
    number *result = allocate(f.length, sizeof *result);
    OK(ql_field_export(out, 0, result, c.layout));
    destroy_fixture(&f);
    return result;
}

static void expect_array(const reference_case *c, const char *file, int per_site,
                         const number *found)
{
    const double error =
        relative_error((size_t)per_site * volume_of(c->shape), found, array_of(c, file));
    cr_expect_lt(error, 1e-12, "%s/%s is off by %g", c->folder, file, error);
}

Test(wilson_reference, grid)
{
    const char *names[] = {"wilson", "wilson_phases", "twisted_mass", "clover", "exp_clover"},
               *file = NULL;
    int arrays = 0;
    for (int i = 0; i < 5; i++) {
        reference_case c = open_case("grid", names[i], "lattice");
        json_t *given = json_object_get(c.about, "parameters"), *meaning = NULL;
        ql_setting boundary = {.name = "boundary"};
        for (int mu = 0; mu < 4; mu++)
            boundary.value[mu] = json_number_value(
                json_array_get(json_object_get(given, "boundary_angles_over_pi"), mu));
        add_setting(&c, boundary);
        add_setting(&c, (ql_setting){"mass", .value = {number_at(given, "mass")}});
        if (i >= 2)
            add_setting(&c,
                        (ql_setting){i == 2 ? "twisted-mass" : "csw",
                                     .value = {number_at(given, i == 2 ? "twisted_mass" : "csw")}});
        c.action = i < 3 ? "wilson" : i == 3 ? "clover" : "exp-clover";
        json_object_foreach(json_object_get(c.about, "outputs"), file, meaning)
        {
            expect_array(&c, file, 12, computed(c, file));
            arrays++;
        }
    }
    cr_expect_eq(arrays, 22);
}

static void expect_represented_links(const reference_case *c, int n, int d)
{
    ql_links *links = NULL, *represented = NULL;
    fixture f = begin_wilson_fixture(c->shape, n, array_of(c, "gauge.npy"), &links);
    number *found = allocate(volume_of(c->shape), 4UL * d * d * sizeof *found);
    OK(ql_links_represent(links, text_at(c->about, "representation"), &represented));
    OK(ql_links_export(represented, found, (ql_host_layout){0}));
    const bool antiperiodic = json_is_true(json_object_get(c->about, "antiperiodic_time"));
    for (int k = 0; k < 4 * d * d * volume_of(c->shape); k++)
        if (antiperiodic && k / (d * d) % 4 == 3 && coordinate(c->shape, k / (4 * d * d), 3) == 0)
            found[k] = -found[k];
    expect_array(c, "gauge_rep.npy", 4 * d * d, found);
    ql_links_destroy(links);
    ql_links_destroy(represented);
    destroy_fixture(&f);
}

/* HiRep's represented links have its antiperiodic sign in them, at a slice of its own choosing. */
static void expect_hirep_array(reference_case c, const char *file)
{
    const int d = (int)number_at(c.about, "dimension");
    c.colours = d;
    c.links_file = "gauge_rep.npy";
    add_setting(&c, (ql_setting){"mass", .value = {number_at(c.about, "m0")}});
    if (file[0] == 'c') {
        c.action = strstr(text_at(c.about, "clover"), "exp") ? "exp-clover" : "clover";
        add_setting(&c, (ql_setting){"csw", .value = {number_at(c.about, "csw")}});
    }
    if (file[0] == 'q')
        add_setting(&c, (ql_setting){"twisted-mass", .value = {number_at(c.about, "twisted_mu")}});
    number *found = computed(c, file);
    for (int k = 0; k < 4 * d * volume_of(c.shape) && file[0] == 'q'; k++)
        found[k] *= k / (2 * d) % 2 ? -1 : 1;
    expect_array(&c, file, 4 * d, found);
}

static reference_case open_hirep_case(const char *name, const char *theta_key, double unit)
{
    reference_case c = open_case("hirep", name, "extents");
    ql_setting theta = {.name = "theta"};
    for (int mu = 0; mu < 4; mu++)
        theta.value[mu] =
            number_at(json_object_get(c.about, theta_key), (char[]){"xyzt"[mu], 0}) / unit;
    add_setting(&c, theta);
    add_setting(&c, (ql_setting){"gamma-basis", .text = "hirep"});
    c.layout.basis = QL_BASIS_HIREP;
    return c;
}

Test(wilson_reference, hirep)
{
    int arrays = 0;
    DIR *cases = opendir(SHARED_DATA "/reference/hirep");
    for (const struct dirent *entry = readdir(cases); entry; entry = readdir(cases)) {
        if (entry->d_name[0] == '.' || strstr(entry->d_name, "cl2qcd"))
            continue;
        const reference_case c = open_hirep_case(entry->d_name, "theta", M_PI);
        const char *file = NULL;
        json_t *meaning = NULL;
        expect_represented_links(&c, (int)number_at(c.about, "N"),
                                 (int)number_at(c.about, "dimension"));
        json_object_foreach(json_object_get(c.about, "files"), file, meaning)
        {
            if (is(file, "gauge.npy", "gauge_rep.npy") || !strcmp(file, "source.npy"))
                continue;
            expect_hirep_array(c, file);
            arrays++;
        }
    }
    closedir(cases);
    cr_expect_eq(arrays, 31);
}

Test(wilson_reference, cl2qcd_through_the_command)
{
    const reference_case c = open_hirep_case("su3_cl2qcd_chemical_potential", "theta_over_pi", 1);
    SUCCEEDS("quarkline apply --action wilson --mass -4 --theta 0.25,0.25,0.25,1 "
             "--chemical-potential 0.2,0.35 --gamma-basis hirep "
             "--gauge '%s/gauge.npy' --source '%s/source.npy' --out out.npy",
             c.folder, c.folder);
    const number *hop = load_array("out.npy", NULL, NULL);
    expect_array(&c, "dslash.npy", 12, sum_of(12UL * volume_of(c.shape), 0.25, hop, 0, hop));
}

Test(wilson_reference, hirep_representations_through_the_command)
{
    const reference_case c = open_hirep_case("su4_antisym_clover", "theta", M_PI);
    const outcome run = SUCCEEDS(
        "quarkline apply --action clover --mass -0.4 --csw 1.2 --boundary 0,0,0,0 --representation "
        "antisymmetric "
        "--gamma-basis hirep --gauge '%s/gauge.npy' --source '%s/source.npy' --out out.npy --json",
        c.folder, c.folder);
    expect_array(&c, "cphi.npy", 24, load_array("out.npy", "(4, 6, 4, 4, 4, 6)", NULL));
    cr_expect_str_eq(text_at(run.json, "plugins"), "[\"clover\"]");
}

/* MILC's operator is 2 kappa gamma_5 M gamma_5. */
static number *flipped(const number *v, double factor)
{
    number *out = allocate(12UL * 512, sizeof *out);
    for (int i = 0; i < 12 * 512; i++)
        out[i] = v[i] * (i % 12 < 6 ? factor : -factor);
    return out;
}

Test(wilson_reference, milc_clover)
{
    const char *runs[][3] = {{"clover_apply", "apply", "result.npy"},
                             {"clover_solve", "solve --tol 1e-13", "solution.npy"}};
    const double csw = pow(0.86, -3);
    for (int i = 0; i < 2; i++) {
        const reference_case c = open_case("milc", runs[i][0], NULL);
        save_array("in.npy", "(8, 4, 4, 4, 4, 3)",
                   flipped(array_of(&c, "source.npy"), i ? 4 : 0.25), 12UL * 512);
        SUCCEEDS("quarkline %s --action clover --kappa 0.125 --csw %.17g --gauge "
                 "'%s/../gauge/gauge.npy' --source in.npy --out out.npy",
                 runs[i][1], csw, c.folder);
        expect_array(&c, runs[i][2], 12, flipped(load_array("out.npy", NULL, NULL), 1));
    }
    reference_case c = open_case("milc", "clover_apply", NULL);
    c.action = "clover";
    c.links_file = "../gauge/gauge.npy";
    add_setting(&c, (ql_setting){"csw", .value = {csw}});
    fixture f = fixture_of(c);
    number *units = allocate(6 * f.length, sizeof *units),
           *blocks = allocate(6 * f.length, sizeof *blocks);
    for (size_t k = 0; k < 6 * f.length; k++)
        units[k] = (k % 6 == k / f.length) * 0.25;
    ql_field *columns = make_field(&f, QL_ALL_SITES, QL_DOUBLE, 6, units);
    OK(ql_operator_site_term(f.op, (ql_site_term_form){0}, QL_ALL_SITES, columns, columns));
    for (int column = 0; column < 6; column++) {
        const number *entries = vector_of(&f, columns, column);
        for (size_t row = 0; row < f.length; row++)
            blocks[6 * row + column] = entries[row];
    }
    expect_array(&c, "clover_blocks.npy", 72, blocks);
    destroy_fixture(&f);
}

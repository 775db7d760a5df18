/* Configurations that Grid, HiRep, tmLQCD, CL2QCD and MILC wrote. */
#include "tests/support/gauge_files.h"

#include <math.h>

#define CONFIGS SHARED_DATA "/configs/"

TestSuite(configs, .init = enter_scratch_directory, .fini = leave_scratch_directory);

Test(configs, one_field_is_the_same_in_each_of_its_formats)
{
    const struct {
        const char *file, *twin;
        double tolerance;
    } pairs[] = {{"grid/nersc_3x3.cfg", "grid/gauge.npy", 0},
                 {"grid/nersc_2row.cfg", "grid/gauge.npy", 1e-15},
                 {"grid/openqcd.cfg", "grid/gauge.npy", 0},
                 {"milc/lat.sample.l4444.ildg", "milc/lat.sample.l4444", 0},
                 {"milc/lat.sample.l4444.scidac", "milc/lat.sample.l4444", 0},
                 {"milc/lat.sample.l4448.foreign", "milc/lat.sample.l4448", 0},
                 {"milc/l4448.nersc", "milc/lat.sample.l4448", 5e-7}};
    for (size_t i = 0; i < sizeof pairs / sizeof pairs[0]; i++) {
        SUCCEEDS("quarkline convert '" CONFIGS "%s' a.npy && quarkline convert '" CONFIGS
                 "%s' b.npy",
                 pairs[i].file, pairs[i].twin);
        size_t count = 0;
        const number *found = load_array("a.npy", NULL, &count);
        cr_expect_leq(relative_error(count, found, load_array("b.npy", NULL, NULL)),
                      pairs[i].tolerance, "%s", pairs[i].file);
    }
}

Test(configs, hirep_and_ildg_files_give_their_plaquettes)
{
    const char *names[] = {"hirep_su2_x4y6z4t8", "hirep_su3_x6y4z4t4", "cl2qcd_conf.00200",
                           "tmlqcd_conf"};
    for (int i = 0; i < 4; i++) {
        const json_t *about =
            json_load_file(printed(CONFIGS "hirep/%s.json", names[i]).bytes, 0, NULL);
        const json_t *found =
            SUCCEEDS("quarkline info '" CONFIGS "hirep/%s' --json", text_at(about, "file")).json;
        const json_t *expected = json_object_get(about, "numpy");
        BELOW(fabs(number_at(found, "plaquette") - number_at(expected, "plaquette")), 1e-13);
        cr_expect(strstr(text_at(found, "verified"), "plaquette"));
    }
}

/* The plaquette cannot tell the quaternions' signs apart. */
Test(configs, a_hirep_su2_link_is_the_matrix_in_hireps_memory)
{
    const json_t *about = json_load_file(CONFIGS "hirep/hirep_su2_x4y6z4t8.json", 0, NULL);
    double re[4], im[4];
    cr_assert_eq(json_unpack((json_t *)about, "{s{s{s[[FF][FF]] s[[FF][FF]]}}}", "numpy",
                             "sample_link", "re", re, re + 1, re + 2, re + 3, "im", im, im + 1,
                             im + 2, im + 3),
                 0);
    SUCCEEDS("quarkline convert '" CONFIGS "hirep/%s' u.npy", text_at(about, "file"));
    const int site = 1 + 4 * (2 + 6 * (3 + 4 * 1)), mu = 1;
    const number *link = load_array("u.npy", "(8, 4, 6, 4, 4, 2, 2)", NULL) + 4 * (4 * site + mu);
    for (int k = 0; k < 4; k++)
        BELOW(cabs(link[k] - (re[k] + I * im[k])), 1e-15);
}

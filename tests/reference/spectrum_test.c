/* CL2QCD's pion correlators, reproduced by `quarkline spectrum`. */
#include "tests/support/command.h"

#include <math.h>

#define CL2QCD SHARED_DATA "/configs/hirep/cl2qcd_conf.00200"

TestSuite(cl2qcd, .init = enter_scratch_directory, .fini = leave_scratch_directory);

Test(cl2qcd, twisted_mass_pions_along_t_and_z)
{
    const json_t *cases = json_object_get(
        json_object_get(json_load_file(CL2QCD ".json", 0, NULL), "pion_correlators"), "cases");
    cr_assert_eq(json_array_size(cases), 5);
    save_array("unit.npy", "(4, 4, 4, 4, 4, 3, 3)", random_links((box){{4, 4, 4, 4}}, 0),
               36UL * 256);
    for (size_t i = 0; i < 5; i++) {
        const json_t *given = json_array_get(cases, i);
        const outcome run =
            SUCCEEDS("quarkline spectrum --gauge '%s' --action wilson --kappa %g --twisted-mass %g "
                     "--gamma-basis hirep --boundary 0,0,0,0 --slices %s --tol 1e-13 --json",
                     strcmp(text_at(given, "gauge"), "unit links") ? CL2QCD ".ildg" : "unit.npy",
                     number_at(given, "kappa"), number_at(given, "mu"), text_at(given, "slices"));
        const json_t *pion = json_object_get(json_object_get(run.json, "correlators"), "pion");
        for (size_t slice = 0; slice < 4; slice++) {
            /* Theirs is a mean over the slice. */
            const double found = json_number_value(json_array_get(pion, slice)) / 64;
            const json_t *published = json_array_get(json_object_get(given, "published"), slice);
            BELOW(fabs(found / json_number_value(published) - 1), 1e-10);
        }
    }
}

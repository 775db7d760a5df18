#include "tests/ranks/mpirun.h"

TestSuite(contract_ranks, .init = prepare_for_mpirun, .fini = leave_scratch_directory);

Test(contract_ranks, match_the_dense_result_on_odd_and_unequal_blocks)
{
    run_check("contract", 4, "2x2x6x8 1x1x2x2");
    run_check("contract", 3, "4x2x2x10 1x1x1x3");
}

Test(contract_ranks, commands_give_what_one_rank_does)
{
    const char *contract = "quarkline contract --left x.npy --right x.npy --time-slice 4 --gamma5";
    const char *spectrum = "quarkline spectrum --gauge u.npy --action wilson --mass 1 --tol 1e-13 "
                           "--source-type gaussian --width 1 --origin 3,1,0,4 --momenta 1,0,0";
    save_array("x.npy", "(2, 6, 2, 2, 4, 4, 2)", random_numbers(16UL * 96), 16UL * 96);
    save_array("u.npy", "(6, 2, 2, 4, 4, 3, 3)", random_links((box){{4, 2, 2, 6}}, 0.5), 36UL * 96);
    SUCCEEDS("%s --out one.npy && " MPIRUN
             "4 %s --grid 2x1x1x2 --out many.npy && cmp one.npy many.npy",
             contract, contract);
    SUCCEEDS("%s --out one.npy && " MPIRUN "2 %s --grid 2x1x1x1 --out many.npy", spectrum,
             spectrum);
    BELOW(relative_error(2UL * 19 * 6, load_array("many.npy", "(2, 19, 6)", NULL),
                         load_array("one.npy", NULL, NULL)),
          1e-11);
}

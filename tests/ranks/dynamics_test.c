#include "tests/ranks/mpirun.h"

TestSuite(dynamics, .init = prepare_for_mpirun, .fini = leave_scratch_directory);

Test(dynamics, forces_and_loops_match_one_rank)
{
    run_check("dynamics", 2, "4x2x4x12 1x1x1x2");
    run_check("dynamics", 3, "6x4x2x4 3x1x1x1");
    run_check("dynamics", 4, "6x2x4x8 2x1x1x2");
    run_check("dynamics", 8, "2x4x4x4 1x2x2x2");
}

Test(dynamics, so_does_a_trajectory_on_milcs_odd_blocks)
{
    run_check("milc_dynamics", 2, "6x2x2x4 2x1x1x1");
}

Test(dynamics, and_so_do_measurements_of_other_colours)
{
    run_check("five_colours", 2, "4x2x2x6 1x1x1x2");
}

#include "tests/ranks/mpirun.h"

TestSuite(eigen_ranks, .init = prepare_for_mpirun, .fini = leave_scratch_directory);

Test(eigen_ranks, finds_and_learns_low_modes)
{
    run_check("eigen", 2, "6x4x4x2 2x1x1x1");
}

#include "tests/ranks/mpirun.h"

TestSuite(wilson_ranks, .init = prepare_for_mpirun, .fini = leave_scratch_directory);

Test(wilson_ranks, the_family_matches_the_naive_operators)
{
    run_check("wilson", 2, "6x2x2x4 2x1x1x1");
    run_check("wilson", 3, "2x2x4x14 1x1x1x3");
    run_check("wilson", 4, "2x4x2x4 1x2x1x2");
    run_check("wilson", 8, "4x4x4x2 2x2x2x1");
}

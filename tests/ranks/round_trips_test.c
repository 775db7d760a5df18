#include "tests/ranks/mpirun.h"

#include <stdlib.h>

TestSuite(round_trips, .init = prepare_for_mpirun, .fini = leave_scratch_directory);

Test(round_trips, leave_the_legs_between_ranks_to_the_second_hop)
{
    if (getenv("QL_TEST_EMULATED"))
        cr_skip_test("only a CPU makes round trips");
    run_check("round_trips", 2, "32x8x8x8 2x1x1x1");
    run_check("round_trips", 2, "6x10x8x40 1x1x1x2");
}

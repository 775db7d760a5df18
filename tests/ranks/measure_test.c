#include "tests/ranks/mpirun.h"

TestSuite(measure, .init = prepare_for_mpirun, .fini = leave_scratch_directory);

Test(measure, shifts_smearing_and_gauge_fixing_work_on_any_grid)
{
    run_check("measure", 2, "6x4x2x4 2x1x1x1");
    run_check("measure", 3, "4x2x2x12 1x1x1x3");
    run_check("measure", 4, "2x6x4x2 1x2x2x1");
}

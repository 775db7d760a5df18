/* The Fortran checks and the example, on real ranks. */
#include "tests/interfaces/tifr/hmc_output.h"
#include "tests/ranks/mpirun.h"

TestSuite(tifr, .init = prepare_for_mpirun, .fini = leave_scratch_directory);

#define CHECKS MPIRUN "%d '" TIFR_CHECKS "' \"with_mpi=T %s\""

Test(tifr, matches_fortran_with_x_running_fastest)
{
    SUCCEEDS(CHECKS, 4, "task='staggered' lattice=4,2,2,4 grid=2,1,1,2 host_scale=0.5");
}

Test(tifr, matches_fortran_when_the_padded_direction_is_split)
{
    SUCCEEDS(CHECKS, 2, "task='all' lattice=2,2,8,2 grid=1,1,2,1 pad=2");
}

Test(tifr, refuses_ranks_without_a_grid)
{
    const outcome run = shell(CHECKS, 2, "task='staggered'");
    cr_expect(run.status == 1 && strstr(run.errors, "1x1x1x1, but the number of ranks is 2"), "%s",
              run.errors);
}

Test(tifr, runs_the_example_as_on_one_rank)
{
    const char *one = SUCCEEDS(MPIRUN "1 '" TIFR_HMC "' '" HMC_CHECK " check=F'").output,
               *two = SUCCEEDS(MPIRUN "2 '" TIFR_HMC "' '" HMC_CHECK " grid=1,1,1,2'").output;
    expect_sound_integrator(two);
    BELOW(fabs(number_after(one, "delta_H") - number_after(two, "delta_H")), 1e-7);
}

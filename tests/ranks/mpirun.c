#include "tests/ranks/mpirun.h"

#include <stdlib.h>

void prepare_for_mpirun(void)
{
    enter_scratch_directory();
    const char *settings[][2] = {{"OMPI_ALLOW_RUN_AS_ROOT", "1"},
                                 {"OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1"},
                                 {"OMPI_MCA_rmaps_base_oversubscribe", "1"},
                                 {"OMPI_MCA_pml", "ob1"},
                                 {"OMPI_MCA_btl", "self,vader"},
                                 {"OMP_NUM_THREADS", "1"},
                                 {"QUARKLINE_CACHE_DIR", "cache/inner"}};
    for (size_t i = 0; i < sizeof settings / sizeof settings[0]; i++)
        setenv(settings[i][0], settings[i][1], 1);
#ifdef SANITIZED
    /* MPI leaks, in modules that it unloads before they can be named in a suppression. */
    setenv("LSAN_OPTIONS", "detect_leaks=0", 1);
#endif
}

void run_check(const char *check, int ranks, const char *lattice_and_grid)
{
    const outcome run = shell(MPIRUN "%d '" RANK_CHECKS "' %s %s", ranks, check, lattice_and_grid);
    cr_expect(run.status == 0 && strstr(run.output, "passed"), "%s %s: %s", check, lattice_and_grid,
              run.errors);
}

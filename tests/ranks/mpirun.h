/* Starting real MPI ranks from a test. */
#ifndef QL_TEST_MPIRUN_H
#define QL_TEST_MPIRUN_H

#include "tests/support/command.h"

#define MPIRUN "timeout 300 '" MPIEXEC "' -n "

/* For a suite's .init, with leave_scratch_directory as its .fini. */
void prepare_for_mpirun(void);

/* Runs a RANK_CHECK of checks/, on a lattice and grid such as "6x4x2x6 2x1x1x1". */
void run_check(const char *check, int ranks, const char *lattice_and_grid);

#endif

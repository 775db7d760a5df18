#include "tests/support/fixture.h"

#include "tests/interfaces/eigen_replay.h"

#include <criterion/redirect.h>

static const box shape = {{4, 2, 2, 4}};

static void start(void)
{
    qudaInit((QudaInitArgs_t){QUDA_SILENT, {shape.extent, (int[]){1, 1, 1, 1}, 0}});
}

TestSuite(milc_eigen, .init = start, .fini = qudaFinalize);

Test(milc_eigen, serves_the_eigensolver_and_multigrid_calls)
{
    for (int precision = 1; precision <= 2; precision++) {
        eigen_replay replay =
            replay_start(shape, (ql_block){.extents = {4, 2, 2, 4}}, precision, NULL);
        const double *dense = naive_eigenvalues(&replay.naive);
        for (ql_sites sites = QL_EVEN; sites <= QL_ALL_SITES; sites++)
            replay_eigensolve(&replay, sites, dense);
        replay_multigrid(&replay);
    }
}

Test(milc_eigen, ends_the_job_without_links, .exit_code = 1, .init = cr_redirect_stderr)
{
    eigensolveQuda((void *[1]){0}, (number[1]){0},
                   &(QudaEigParam){.invert_param = &(QudaInvertParam){0}, .n_conv = 1});
}

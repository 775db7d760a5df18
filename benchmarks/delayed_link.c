/* An MPI profiling layer that makes each halo message take QL_DELAY_MICROSECONDS from the moment
 * that its receive is started, as on a slow network. Load it with LD_PRELOAD. */
#include <mpi.h>
#include <stdlib.h>

static double latest_start;

__attribute__((visibility("default"))) int MPI_Start(MPI_Request *request)
{
    latest_start = PMPI_Wtime();
    return PMPI_Start(request);
}

__attribute__((visibility("default"))) int MPI_Test(MPI_Request *request, int *flag,
                                                    MPI_Status *status)
{
    const char *delay = getenv("QL_DELAY_MICROSECONDS");
    const int result = PMPI_Test(request, flag, status);
    if (delay && PMPI_Wtime() < latest_start + 1e-6 * strtod(delay, NULL))
        *flag = 0;
    return result;
}

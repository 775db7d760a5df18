#include "core/solvers/small_eigen.h"

#include <dlfcn.h>
#include <lapacke.h>
#include <math.h>
#include <omp.h>
#include <pthread.h>
#include <quarkline/plugin/slices.h>
#include <stdlib.h>
#include <string.h>

static const char LIBRARY[] = "liblapacke.so.3";

static struct {
    __typeof__(LAPACKE_dsyevr) *dsyevr;
    __typeof__(LAPACKE_zheevr) *zheevr;
    int (*get_threads)(void); /* these two only if the BLAS beneath is OpenBLAS */
    void (*set_threads)(int);
} lapack;

static ql_status load(void)
{
    if (lapack.dsyevr && lapack.zheevr)
        return QL_OK;
    void *library = dlopen(LIBRARY, RTLD_NOW | RTLD_LOCAL);
    if (library) {
        *(void **)&lapack.get_threads = dlsym(library, "openblas_get_num_threads");
        *(void **)&lapack.set_threads = dlsym(library, "openblas_set_num_threads");
        *(void **)&lapack.dsyevr = dlsym(library, "LAPACKE_dsyevr");
        *(void **)&lapack.zheevr = dlsym(library, "LAPACKE_zheevr");
    }
    return lapack.dsyevr && lapack.zheevr
               ? QL_OK
               : QL_FAIL(QL_ERROR_PLUGIN, "eigenvalues need LAPACKE: %s", dlerror());
}

/* A BLAS's own threads would compete with OpenMP's, and their number would change the bits. */
static int solve_on_one_thread(int n, double *matrix, int parts, double *out, lapack_int *support)
{
    const bool threaded = lapack.get_threads && lapack.set_threads;
    const int openmp_threads = omp_get_max_threads();
    const int blas_threads = threaded ? lapack.get_threads() : 1;
    if (threaded)
        lapack.set_threads(1);
    omp_set_num_threads(1);
    lapack_int found = 0;
    const lapack_int info =
        parts == 2 ? lapack.zheevr(LAPACK_COL_MAJOR, 'V', 'A', 'U', n,
                                   (lapack_complex_double *)matrix, n, 0, 0, 0, 0, 0, &found, out,
                                   (lapack_complex_double *)(out + n), n, support)
                   : lapack.dsyevr(LAPACK_COL_MAJOR, 'V', 'A', 'U', n, matrix, n, 0, 0, 0, 0, 0,
                                   &found, out, out + n, n, support);
    if (threaded)
        lapack.set_threads(blas_threads);
    omp_set_num_threads(openmp_threads);
    return info;
}

static ql_status solve_here(int n, const double *matrix, int stride, int parts, double *out)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    double *copy = ql_allocate((size_t)n * n * parts, sizeof *copy);
    lapack_int *support = ql_allocate(2 * (size_t)n, sizeof *support);
    pthread_mutex_lock(&lock);
    ql_status status = copy && support ? load() : QL_ERROR_MEMORY;
    for (int j = 0; j < n && status == QL_OK; j++)
        for (int i = 0; i < (j + 1) * parts; i++) {
            const double entry = copy[(size_t)j * n * parts + i] =
                matrix[(size_t)j * stride * parts + i];
            if (!isfinite(entry))
                status = QL_FAIL(QL_ERROR_ARGUMENT, "the operator overflows in the eigensolver");
        }
    const int info = status == QL_OK ? solve_on_one_thread(n, copy, parts, out, support) : 0;
    if (info)
        status = QL_FAIL(info == LAPACK_WORK_MEMORY_ERROR ? QL_ERROR_MEMORY : QL_ERROR_ARGUMENT,
                         "LAPACKE's eigensolver failed with code %d", info);
    pthread_mutex_unlock(&lock);
    free(copy);
    free(support);
    return status;
}

ql_status ql_small_eigen(ql_lattice *lattice, int n, const double *matrix, int stride, int parts,
                         double *out)
{
    const int numbers = n * (n * parts + 1);
    memset(out, 0, numbers * sizeof *out);
    QL_TRY(ql_ranks_doubt(lattice->ranks));
    QL_TRY(ql_wait(lattice));
    if (ql_ranks_own(lattice->ranks) == 0)
        QL_TRY(solve_here(n, matrix, stride, parts, out));
    return ql_sum_over_ranks(lattice, out, numbers);
}

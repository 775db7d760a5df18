#include "core/solvers/small_eigen.h"

#include <dlfcn.h>
#include <lapacke.h>
#include <math.h>
#include <omp.h>
#include <pthread.h>
#include <quarkline/plugin/slices.h>
#include <string.h>

static const char LIBRARY[] = "liblapacke.so.3";

static struct {
    __typeof__(LAPACKE_dsyevd) *dsyevd;
    __typeof__(LAPACKE_zheevd) *zheevd;
    int (*get_threads)(void); /* these two only if the BLAS beneath is OpenBLAS */
    void (*set_threads)(int);
} lapack;

static ql_status load(void)
{
    if (lapack.dsyevd && lapack.zheevd)
        return QL_OK;
    void *library = dlopen(LIBRARY, RTLD_NOW | RTLD_LOCAL);
    if (library) {
        *(void **)&lapack.get_threads = dlsym(library, "openblas_get_num_threads");
        *(void **)&lapack.set_threads = dlsym(library, "openblas_set_num_threads");
        *(void **)&lapack.dsyevd = dlsym(library, "LAPACKE_dsyevd");
        *(void **)&lapack.zheevd = dlsym(library, "LAPACKE_zheevd");
    }
    return lapack.dsyevd && lapack.zheevd
               ? QL_OK
               : QL_FAIL(QL_ERROR_PLUGIN, "eigenvalues need LAPACKE: %s", dlerror());
}

/* A BLAS's own threads would compete with OpenMP's, and their number would change the bits. */
static int solve_on_one_thread(int n, int parts, double *out)
{
    const bool threaded = lapack.get_threads && lapack.set_threads;
    const int openmp_threads = omp_get_max_threads();
    const int blas_threads = threaded ? lapack.get_threads() : 1;
    if (threaded)
        lapack.set_threads(1);
    omp_set_num_threads(1);
    const lapack_int info = parts == 2
                                ? lapack.zheevd(LAPACK_COL_MAJOR, 'V', 'U', n,
                                                (lapack_complex_double *)(out + n), n, out)
                                : lapack.dsyevd(LAPACK_COL_MAJOR, 'V', 'U', n, out + n, n, out);
    if (threaded)
        lapack.set_threads(blas_threads);
    omp_set_num_threads(openmp_threads);
    return info;
}

static ql_status solve_here(int n, const double *matrix, int stride, int parts, double *out)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    for (size_t j = 0; j < (size_t)n; j++)
        for (size_t i = 0; i < (j + 1) * parts; i++) {
            const double entry = out[n + j * n * parts + i] = matrix[j * stride * parts + i];
            QL_REQUIRE(isfinite(entry), "the operator overflows in the eigensolver");
        }
    pthread_mutex_lock(&lock);
    const ql_status status = load();
    const int info = status == QL_OK ? solve_on_one_thread(n, parts, out) : 0;
    pthread_mutex_unlock(&lock);
    if (info)
        return QL_FAIL(info == LAPACK_WORK_MEMORY_ERROR ? QL_ERROR_MEMORY : QL_ERROR_ARGUMENT,
                       "LAPACKE's eigensolver failed with code %d", info);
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

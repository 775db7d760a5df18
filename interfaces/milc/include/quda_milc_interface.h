/* The calls that MILC makes under WANTQUDA and WANT_FN_CG_GPU, served by Quarkline.
 *
 * A precision is 1 for float and 2 for double. Fields are in MILC's order, even sites first, and a
 * vector pointer addresses the whole lattice. A call that fails names the cause and ends the job.
 */
#ifndef QUARKLINE_QUDA_MILC_INTERFACE_H
#define QUARKLINE_QUDA_MILC_INTERFACE_H

#include <quda.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef struct {
    const int *latsize;  /* global extents in x, y, z, t */
    const int *machsize; /* ranks along each */
    int device;
} QudaLayout_t;

typedef struct {
    QudaVerbosity verbosity;
    QudaLayout_t layout;
} QudaInitArgs_t;

/* The staggered calls read the first three members at most; MILC leaves others unset. */
typedef struct {
    int max_iter;
    QudaParity evenodd;
    int mixed_precision; /* 0, 1, 2: iterations may use the solve's precision, single, half */
    double boundary_phase[4];
    int make_resident_solution;
    int use_resident_solution;
    QudaInverterType solver_type;
    double tadpole;
    double naik_epsilon;
} QudaInvertArgs_t;

/* Site i starts at site + i * size, and holds its links and momenta at the given offsets. */
typedef struct {
    void *site;
    void *link;
    size_t link_offset;
    void *mom;
    size_t mom_offset;
    size_t size;
} QudaMILCSiteArg_t;

void qudaSetMPICommHandle(void *communicator);
void qudaInit(QudaInitArgs_t args);
void qudaFinalize(void);

/* Ordinary host memory, aligned to 64 bytes. */
void *qudaAllocatePinned(size_t bytes);
void qudaFreePinned(void *memory);

/* dst = D src on the sites of args.evenodd. The two may be the same array. */
void qudaDslash(int host_precision, int solve_precision, QudaInvertArgs_t args, const void *fat,
                const void *long_links, void *src, void *dst, int *iterations);

/* (4 mass^2 - D^2) solution = source on one parity, starting from the guess in `solution`. */
void qudaInvert(int host_precision, int solve_precision, double mass, QudaInvertArgs_t args,
                double tolerance, double fermilab_tolerance, const void *fat,
                const void *long_links, void *source, void *solution, double *residual,
                double *fermilab_residual, int *iterations);

/* (offsets[i] - D^2) solutions[i] = source on one parity, for any number of offsets in any order.
 */
void qudaMultishiftInvert(int host_precision, int solve_precision, int count, double *offsets,
                          QudaInvertArgs_t args, const double *tolerances,
                          const double *fermilab_tolerances, const void *fat,
                          const void *long_links, void *source, void **solutions, double *residuals,
                          double *fermilab_residuals, int *iterations);

/* Measurements of the bare links; `phased` says that the site's links carry staggered phases. */
void qudaPlaquettePhased(int host_precision, double plaquette[3], QudaMILCSiteArg_t *site,
                         int phased);
void qudaPolyakovLoopPhased(int host_precision, double trace[2], int direction,
                            QudaMILCSiteArg_t *site, int phased);

/* The sum over links of tr(P^+ P) / 2 - 4. */
double qudaMomAction(int host_precision, QudaMILCSiteArg_t *site);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif

/* Start-up, memory and the common types. Include through quda_milc_interface.h. */
#ifndef QUARKLINE_QUDA_MILC_SESSION_H
#define QUARKLINE_QUDA_MILC_SESSION_H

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

#endif

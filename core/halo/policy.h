/* The parameters of a halo exchange, and the tuner that chooses among them. No policy changes a
 * result's bits, so the tuner times the job's own hops and needs no runs of its own. */
#ifndef QL_CORE_HALO_POLICY_H
#define QL_CORE_HALO_POLICY_H

#include "core/lattice.h"

typedef enum {
    QL_WAIT,            /* for every message, then compute */
    QL_OVERLAP,         /* the interior while messages fly, then the whole exterior */
    QL_OVERLAP_BY_FACE, /* the same, but each part of the exterior as its faces arrive */
    QL_SCHEDULE_COUNT
} ql_schedule;

typedef enum {
    QL_DIRECT, /* MPI is given the device's own memory */
    QL_SHARED, /* CPU ranks on one node read each other's buffers */
    QL_STAGED, /* copied through pinned memory */
    QL_MAPPED, /* GPU kernels use the pinned memory themselves */
    QL_ROUTE_COUNT
} ql_route;

typedef struct {
    ql_schedule schedule;
    ql_route route;
} ql_policy;

typedef enum { QL_DEFAULT, QL_TUNING, QL_TUNED, QL_CACHED, QL_PINNED } ql_tuner_stage;

enum { QL_POLICY_COUNT = QL_SCHEDULE_COUNT * QL_ROUTE_COUNT, QL_POLICY_TEXT = 48 };

typedef struct {
    ql_policy policy;
    ql_tuner_stage stage;
    uint64_t key;
    int candidate_count;
    ql_policy candidates[QL_POLICY_COUNT]; /* the default first */
    double seconds[QL_POLICY_COUNT];
    long hops;
    double started;
} ql_tuner;

/* Collective. `routes` has a bit for each that works; `job` tells this kind of hop from others. */
ql_status ql_tuner_open(ql_tuner *tuner, ql_lattice *lattice, unsigned routes, uint64_t job);

/* Bracket every hop. */
ql_policy ql_tuner_begin(ql_tuner *tuner, ql_lattice *lattice);
void ql_tuner_end(ql_tuner *tuner, ql_lattice *lattice, int members);

void ql_tuner_describe(const ql_tuner *tuner, char text[QL_POLICY_TEXT]);

#endif

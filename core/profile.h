/* A stopwatch that runs for one phase at a time. It waits for the device only when the phase
 * changes, so a GPU's time goes to the phase that queued the work, and launches still run ahead. */
#ifndef QL_CORE_PROFILE_H
#define QL_CORE_PROFILE_H

#include "core/lattice.h"

#include <quarkline/monitor.h>

/* Whether this rank asks for a profile. */
ql_status ql_profile_wanted(bool *wanted);

/* `born` is when the lattice's set-up began, by omp_get_wtime. */
ql_status ql_profile_open(ql_lattice *lattice, double born);
void ql_profile_close(ql_lattice *lattice);

void ql_stopwatch_turn(ql_stopwatch *watch, ql_phase phase);

/* What follows is `phase`, until the next turn or the end of the public call. Between
 * ql_profile_enter and ql_profile_leave this does nothing. */
static inline void ql_profile_turn(const ql_lattice *lattice, ql_phase phase)
{
    if (lattice->stopwatch)
        ql_stopwatch_turn(lattice->stopwatch, phase);
}

static inline void ql_profile_leave_block(ql_lattice *const *lattice)
{
    ql_profile_leave(*lattice);
}

/* Counts the rest of the enclosing block as `phase`. */
#define QL_PROFILE_AS(lattice, phase)                                                              \
    ql_lattice *const ql_profiled __attribute__((cleanup(ql_profile_leave_block), unused)) =       \
        (ql_profile_enter(lattice, phase), (lattice))

#endif

/* Seeing what the library does: a log, residual histories, and a profile. All are off unless asked
 * for, and none changes a result. */
#ifndef QUARKLINE_MONITOR_H
#define QUARKLINE_MONITOR_H

#include <quarkline/quarkline.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- The log ---- */

/* Each level includes those before it. */
typedef enum {
    QL_LOG_OFF,
    QL_LOG_WARNING, /* calls that fail, solves that fall short or stall */
    QL_LOG_INFO,    /* lattices, operators, and a line for each solution */
    QL_LOG_DEBUG,   /* every iteration */
} ql_log_level;

/* The line has no newline, and lasts until the callback returns. Calls never overlap, and must not
 * call the library. What all ranks have in common is logged by rank 0 alone. */
typedef void ql_log_callback(void *context, ql_log_level level, const char *line);

/* Both are for the whole process. Until a level is set, the environment variable QUARKLINE_LOG
 * names it: off, warning, info or debug. With a NULL callback, lines go to standard error. */
QL_API void ql_log_set_level(ql_log_level level);
QL_API void ql_log_set_callback(ql_log_callback *callback, void *context);

/* ---- Residual histories ---- */

/* Sources are solved in batches, and a step describes the slowest of one batch. */
typedef struct {
    int first_source, sources;
    int iterations;
    double residual; /* |r| / |b|, as the method estimates it */
} ql_history_step;

/* The steps of the solver's latest solve, if its options have keep_history. They last until its
 * next solve. Not collective. */
QL_API ql_status ql_solver_history(const ql_solver *solver, const ql_history_step **steps,
                                   size_t *count);

/* ---- The profile ---- */

/* Each moment of a lattice's life belongs to one phase. Import, set-up and export include the
 * kernels and messages within them. */
typedef enum {
    QL_PHASE_IMPORT,
    QL_PHASE_SETUP, /* making lattices, fields, operators, solvers and preconditioners */
    QL_PHASE_KERNELS,
    QL_PHASE_HALO_WAIT,  /* the part of a halo exchange that no kernel hides */
    QL_PHASE_REDUCTIONS, /* adding partial sums, and waiting for the other ranks' */
    QL_PHASE_EXPORT,
    QL_PHASE_OUTSIDE, /* the program's own time */
    QL_PHASE_COUNT
} ql_phase;

/* "import", "setup", "kernels", "halo_wait", "reductions", "export" or "outside"; else NULL. */
QL_API const char *ql_phase_name(ql_phase phase);

typedef struct {
    int ranks; /* 0 if the lattice is not profiled */
    double mean_seconds[QL_PHASE_COUNT], most_seconds[QL_PHASE_COUNT]; /* over the ranks */
} ql_profile;

/* Whether lattices made from now on are profiled. Until this is called, QUARKLINE_PROFILE says: 0
 * or 1. A profile that is never read is logged, at any level, when its lattice is destroyed. */
QL_API void ql_profile_enable(bool on);

/* Wall-clock times since the lattice was made. */
QL_API ql_status ql_lattice_profile(ql_lattice *lattice, ql_profile *out);

/* A table for people, in whole lines. */
enum { QL_PROFILE_TEXT = 1024 };
QL_API void ql_profile_describe(const ql_profile *profile, char text[QL_PROFILE_TEXT]);

/* Counts everything between the two calls as `phase`: a program's own reordering of its arrays, for
 * instance. Pairs may nest, and the outermost decides. */
QL_API void ql_profile_enter(ql_lattice *lattice, ql_phase phase);
QL_API void ql_profile_leave(ql_lattice *lattice);

#ifdef __cplusplus
}
#endif
#endif

/* What the interfaces share. Their calls have no way to report a failure, so these end the job. */
#ifndef QL_INTERFACES_SHIM_H
#define QL_INTERFACES_SHIM_H

#include <quarkline/monitor.h>
#include <quarkline/ranks.h>

/* Names the entry point in progress, for messages. */
void shim_begin(const char *call);

_Noreturn void shim_fail(const char *format, ...) __attribute__((format(printf, 1, 2)));
void shim_check(ql_status status);

/* Zeroed, and for free(). */
void *shim_allocate(size_t count, size_t size);

/* Unit links of three colours, which the caller destroys. */
ql_links *shim_new_links(ql_lattice *lattice);

/* Prints its profile first, if it has one. Collective; accepts NULL. */
void shim_destroy_lattice(const ql_ranks *ranks, ql_lattice *lattice);

/* Each prints a line on rank 0. `parameter` and `value` say which solve it was. */
void shim_print_device(const ql_ranks *ranks, const ql_lattice *lattice);
void shim_print_solve(const ql_ranks *ranks, const char *parameter, double value,
                      const ql_solve_result *result);

static inline size_t shim_real_bytes(ql_precision precision)
{
    return precision == QL_DOUBLE ? sizeof(double) : sizeof(float);
}

static inline double shim_real(const void *reals, ql_precision precision, size_t index)
{
    return precision == QL_DOUBLE ? ((const double *)reals)[index] : ((const float *)reals)[index];
}

static inline void shim_set_real(void *reals, ql_precision precision, size_t index, double value)
{
    if (precision == QL_DOUBLE)
        ((double *)reals)[index] = value;
    else
        ((float *)reals)[index] = (float)value;
}

#endif

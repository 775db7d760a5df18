/* Checks on the caller's parameters. Each ends the job with the member's name and value. */
#ifndef QL_TIFR_PARAMETERS_H
#define QL_TIFR_PARAMETERS_H

#include "interfaces/common/shim.h"
#include "interfaces/tifr/entry_points.h"

/* `needed` ends the sentence "... is 3; it must be ". */
_Noreturn void tifr_refuse(const char *member, double value, const char *needed);

#define TIFR_REQUIRE(condition, from, member, needed)                                              \
    ((condition) ? (void)0 : tifr_refuse(#member, (double)(from)->member, needed))

/* The value, which must be among the constants that follow. The message lists them. */
#define TIFR_ONE_OF(from, member, ...)                                                             \
    tifr_one_of(#member, (double)(from)->member, #__VA_ARGS__, (const double[]){__VA_ARGS__},      \
                sizeof((const double[]){__VA_ARGS__}) / sizeof(double))
int tifr_one_of(const char *member, double value, const char *names, const double *allowed,
                int count);

/* The value, which must be set, finite and not below `least`. `index` counts from 1 as Fortran
 * does, and is 0 for a scalar. */
double tifr_real(const char *member, int index, double value, double least);

/* The precision of a host array. */
#define TIFR_PRECISION(from, member)                                                               \
    (TIFR_ONE_OF(from, member, QUDA_SINGLE_PRECISION, QUDA_DOUBLE_PRECISION) ==                    \
             QUDA_DOUBLE_PRECISION                                                                 \
         ? QL_DOUBLE                                                                               \
         : QL_SINGLE)

/* These check what every call that takes the type needs. */
void tifr_check_gauge_param(const quda_gauge_param *g);
void tifr_check_invert_param(const quda_invert_param *p);

/* num_offset, once it and perhaps that many residues have been checked. */
int tifr_offset_count(const quda_invert_param *p, bool with_residues);

ql_sites tifr_parity(const int *parity);

/* With neither the adjoint nor a guess. */
ql_solver_options tifr_solver_options(const quda_invert_param *p);

#endif

/* Starting a solve from earlier solutions, as molecular dynamics does. */
#ifndef QUARKLINE_GUESS_H
#define QUARKLINE_GUESS_H

#include <quarkline/quarkline.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { QL_MAX_GUESSES = 64 };

/* Sets x on `sites` to the complex combination of the guesses that leaves the smallest residual:
 * that of ql_solve for QL_ALL_SITES, and that of ql_solve_schur for a parity. A guess that depends
 * on those before it is left out, so put the best first; with none, x is zero. The fields are
 * double and have one count, and x is none of the others. Takes one application of the operator and
 * one work vector for each guess. */
QL_API ql_status ql_operator_combine_guesses(ql_operator *op, bool dagger, ql_sites sites,
                                             ql_field *x, const ql_field *b, int count,
                                             const ql_field *const *guesses);

#ifdef __cplusplus
}
#endif
#endif

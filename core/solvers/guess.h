/* Least squares over a few guesses, by Gram-Schmidt on their images under the operator. */
#ifndef QL_CORE_GUESS_H
#define QL_CORE_GUESS_H

#include <quarkline/guess.h>

/* ql_operator_combine_guesses, on checked arguments. */
ql_status ql_combine_guesses(ql_operator *op, bool dagger, ql_sites sites, ql_field *x,
                             const ql_field *b, int count, const ql_field *const *guesses);

#endif

/* Earlier solutions, for chronological guesses. */
#ifndef QL_TIFR_HISTORY_H
#define QL_TIFR_HISTORY_H

#include "interfaces/tifr/operator.h"

bool tifr_wants_history(const quda_invert_param *p);

/* Sets x on the system's sites to the best combination of p's history, or to zero. */
void tifr_guess_from_history(const quda_invert_param *p, const tifr_system *system, ql_field *x,
                             const ql_field *b);

/* Keeps a copy of x, if p says so. */
void tifr_remember(const tifr_session *session, const quda_invert_param *p, const ql_field *x);

#endif

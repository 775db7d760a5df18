/* QUDA's operators in terms of the library's M and S. In its kappa normalisation they are:
 *     staggered   2m - D = M^+            on one parity, S
 *     Wilson      1 - kappa D = 2 kappa M on one parity, (2 kappa)^2 S
 *     clover      A - kappa D = 2 kappa M on one parity, 2 kappa S, or A^-1 of it if symmetric */
#ifndef QL_TIFR_OPERATOR_H
#define QL_TIFR_OPERATOR_H

#include "interfaces/tifr/session.h"

/* The operator of p's dslash type on the resident fields, with the site term 1 / (2 kappa) unless
 * it is staggered. The session owns it. */
ql_operator *tifr_operator(tifr_session *session, const quda_invert_param *p, double kappa);

/* What solution_type and matpc_type ask for. */
typedef struct {
    ql_operator *op;
    ql_sites sites;
    bool dagger; /* of the library's operator */
    /* QUDA's operator, in p's normalisation, is this times M or S; if `symmetric`, times S with
     * the inverse of the library's site term on its left. */
    double factor;
    bool symmetric;
} tifr_system;

tifr_system tifr_system_of(tifr_session *session, const quda_invert_param *p);

bool tifr_dagger(const quda_invert_param *p);
double tifr_kappa(const quda_invert_param *p);
int tifr_normalisation(const quda_invert_param *p);

#endif

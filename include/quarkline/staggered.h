/* The steps of staggered link construction, for callers who assemble their own action, and the
 * staggered forces. These calls load the staggered plugin, and need three colours. The actions
 * "asqtad" and "hisq" build their links themselves. */
#ifndef QUARKLINE_STAGGERED_H
#define QUARKLINE_STAGGERED_H

#include <quarkline/quarkline.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Multiplies in the staggered phases of `convention` ("milc", "tifr" or "chroma"), and exp(i pi
 * boundary[mu]) on the links that wrap round. The negated boundary undoes it. */
QL_API ql_status ql_staggered_apply_phases(ql_links *links, const char *convention,
                                           const double boundary[4]);

/* Weights of each path, with the signs that phased links need. */
typedef struct {
    double one_link, naik, three_staple, five_staple, seven_staple, lepage;
} ql_path_weights;

/* Builds fat links, and long links unless they are NULL, from phased links. All three differ. */
QL_API ql_status ql_staggered_smear(const ql_links *links, ql_path_weights weights, ql_links *fat,
                                    ql_links *long_links);

/* V becomes V (V^+ V)^(-1/2), the nearest matrix in U(3). */
QL_API ql_status ql_staggered_project(ql_links *links);

/* ---- Forces, in the conventions of <quarkline/gauge.h> ---- */

/* The vectors X_k of a force: their even sites from one field and their odd sites from another,
 * which may be the same one. Both are double and staggered, and have one count. */
typedef struct {
    const ql_field *even, *odd;
} ql_force_vectors;

/* With s(x) = 1 on even sites and -1 on odd ones, and U the links with their phases, this is the
 * force of the sum over k, x and mu of weights[k] s(x) Re X_k(x)^+ U_mu(x) X_k(x + mu), at fixed X:
 *     P_mu(x) += dt TA(s(x) U_mu(x) sum_k weights[k] X_k(x + mu) X_k(x)^+)
 * For an action sum_k r_k phi^+ (shift_k - D^2)^-1 phi, X_k is solution k on even sites and D of it
 * on odd ones, and weights[k] = 2 r_k. */
QL_API ql_status ql_staggered_one_link_force(ql_links *momenta, const ql_links *links,
                                             ql_force_vectors vectors, const double *weights,
                                             double dt);

typedef struct {
    const ql_links *thin;          /* U, with its phases */
    const ql_links *smeared;       /* V, the fat links of U under `first` */
    const ql_links *projected;     /* W, the projection of V */
    ql_path_weights first, second; /* the force reads neither Naik weight */
    /* Where V^+ V has an eigenvalue below this, the projection is differentiated as if it were
     * V (V^+ V + filter)^(-1/2). MILC uses 5e-5; 0 gives the exact force. */
    double filter;
} ql_hisq_links;

/* What one vector is coupled to: the fat links of W under `second`, W itself, and the product of
 * three W in a line. A quark with residue r and Naik epsilon e has 2 r (1, e / 8, -(1 + e) / 24).
 */
typedef struct {
    double fat, one_link, three_links;
} ql_hisq_weights;

/* As the one-link force, with each of those three in the place of U. One entry of `weights` for
 * each vector. */
QL_API ql_status ql_staggered_hisq_force(ql_links *momenta, ql_hisq_links links,
                                         ql_force_vectors vectors, const ql_hisq_weights *weights,
                                         double dt);

#ifdef __cplusplus
}
#endif
#endif

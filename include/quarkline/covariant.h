/* Covariant shifts of fermion fields, and what is built of them. These calls load the covariant
 * plugin. Fields are double or single, with any number of spins and the links' number of colours,
 * and every vector of a batch is treated alike. Links are taken as they are: they need not be
 * unitary, and any phases must be in them. */
#ifndef QUARKLINE_COVARIANT_H
#define QUARKLINE_COVARIANT_H

#include <quarkline/quarkline.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    double forward[4], backward[4];
} ql_leg_weights;

/* out(x) = sum over mu of forward[mu] U_mu(x) in(x + mu) + backward[mu] U_mu(x - mu)^+ in(x - mu),
 * on the sites that `out` has. The fields differ, and agree in all but their sites. */
QL_API ql_status ql_covariant_shift(const ql_links *links, ql_leg_weights weights, ql_field *out,
                                    const ql_field *in);

typedef struct {
    double width;
    int steps;
    bool two_link;  /* hops of two links, which keep a staggered quark's taste */
    bool one_slice; /* change only the sites whose global time is `slice` */
    int slice;
} ql_gaussian_smearing;

/* `steps` times v += width^2 / (4 steps h^2) (the six spatial hops of v - 6 v), for hops of h
 * links. On unit links a point tends to exp(-r^2 / width^2). With h = 1 the field has all sites. */
QL_API ql_status ql_covariant_smear(const ql_links *links, ql_gaussian_smearing smearing,
                                    ql_field *field);

/* Gamma matrices are products of those whose bit is set: 1 for x, 2 for y, 4 for z and 8 for t. */
typedef struct {
    unsigned spin, taste;
    int origin[4]; /* of the hypercubes; the links' phases must count from it too */
} ql_spin_taste;

/* Applies a staggered meson operator in MILC's convention, the antiquark's sign included; see
 * docs/smearing.md. The links carry MILC's phases, and may be NULL if spin and taste are equal. The
 * fields differ, and have one spin and all sites. */
QL_API ql_status ql_covariant_spin_taste(const ql_links *links, ql_spin_taste gammas, ql_field *out,
                                         const ql_field *in);

#ifdef __cplusplus
}
#endif
#endif

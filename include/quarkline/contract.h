/* Sources, and contractions of fermion fields where they lie. These calls load the contract plugin.
 * A call that is refused leaves its output alone. docs/contractions.md gives the formulas. */
#ifndef QUARKLINE_CONTRACT_H
#define QUARKLINE_CONTRACT_H

#include <quarkline/quarkline.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The order of the channels that have a gamma matrix G. sigma_jk = i g_j g_k. */
typedef enum {
    QL_GAMMA_UNIT,
    QL_GAMMA_X,
    QL_GAMMA_Y,
    QL_GAMMA_Z,
    QL_GAMMA_T,
    QL_GAMMA_5,
    QL_GAMMA_5X,
    QL_GAMMA_5Y,
    QL_GAMMA_5Z,
    QL_GAMMA_5T,
    QL_SIGMA_XY,
    QL_SIGMA_XZ,
    QL_SIGMA_XT,
    QL_SIGMA_YZ,
    QL_SIGMA_YT,
    QL_SIGMA_ZT,
    QL_GAMMA_COUNT
} ql_gamma;

/* What is formed of `left` and `right` at a site. The two agree in lattice, spins, colours, count
 * and precision, which is double or single; they may be one field. A propagator is a field whose
 * vector number is source spin * colours + source colour. */
typedef enum {
    QL_CONTRACT_OPEN_SPIN,        /* channel 4a + b: sum over c of conj(left_ac) right_bc */
    QL_CONTRACT_OPEN_SPIN_GAMMA5, /* the same with g5 left */
    QL_CONTRACT_INSERTIONS,       /* left^+ G right */
    QL_CONTRACT_INNER,            /* one channel: left^+ right, for any number of spins */
    /* These take propagators, and are for slices only. */
    QL_CONTRACT_MESONS,           /* tr[left^+ g5 G right g5 G] */
    QL_CONTRACT_STAGGERED_MESONS, /* tr[left^+ right] with the sign of spin and taste G x G */
    QL_CONTRACT_NUCLEON,          /* quarks left, left, right; two channels, of parity + and - */
} ql_contraction;

QL_API int ql_contraction_channels(ql_contraction kind);

typedef enum { QL_RESULT_STORE, QL_RESULT_ADD, QL_RESULT_SUBTRACT } ql_result_mode;

/* All zeros stores the open-spin contraction on every site that `out` has. */
typedef struct {
    ql_contraction kind;
    ql_result_mode mode;
    bool on_one_parity;
    ql_sites parity;
    bool on_one_slice;
    int time_slice; /* of the whole lattice */
    /* Whose g5 goes with open spins. It is another only for fields imported without conversion. */
    ql_gamma_basis basis;
} ql_site_contraction;

/* Vector by vector. `out` has one spin, a colour for each channel, and the others' count and
 * precision. Its other sites are left alone. */
QL_API ql_status ql_contract_sites(ql_field *out, const ql_field *left, const ql_field *right,
                                   ql_site_contraction how);

/* A direction's factor, with theta = 2 pi p (n - origin) / extent. */
typedef enum { QL_WAVE_EXP, QL_WAVE_COS, QL_WAVE_I_SIN } ql_wave; /* exp(+i theta), ... */

typedef struct {
    double p[4]; /* whole numbers, unless the boundary twists what is summed */
    ql_wave wave[4];
} ql_momentum;

typedef struct {
    ql_contraction kind;
    ql_result_mode mode;
    int direction; /* that numbers the slices: 0 to 3 for x, y, z, t */
    int origin[4];
    int momentum_count;
    const ql_momentum *momenta; /* NULL, with a count of 0, for zero momentum alone */
} ql_slice_contraction;

/* Sums over the vectors and over each slice, in double, for fields on all sites. Every rank gets
 * out[momentum][slice][channel][re, im]; slices are not shifted by the origin. */
QL_API ql_status ql_contract_slices(const ql_field *left, const ql_field *right,
                                    const ql_slice_contraction *how, double *out);

typedef enum {
    QL_SOURCE_POINT,
    QL_SOURCE_WALL,      /* 1 on the slice */
    QL_SOURCE_Z2_WALL,   /* +1 or -1 on the slice */
    QL_SOURCE_Z2_VOLUME, /* +1 or -1, drawn afresh for each site, spin, colour and vector */
} ql_source_kind;

typedef struct {
    ql_source_kind kind;
    int origin[4];
    int direction; /* a wall lies across it, through the origin */
    bool corners;  /* only the sites at even distances from the origin, as staggered walls need */
    uint64_t seed;
} ql_source;

/* With n = spins * colours, vector i has only its number i % n, so that n of them are the source
 * of a propagator; those share their noise. QL_SOURCE_Z2_VOLUME fills all numbers. Noise does not
 * depend on the device, threads or ranks. */
QL_API ql_status ql_source_fill(ql_field *field, ql_source source);

#ifdef __cplusplus
}
#endif
#endif

/* What libquda.so exports, as Fortran calls it: every argument by address. docs/tifr.md says what
 * each call does. */
#ifndef QL_TIFR_ENTRY_POINTS_H
#define QL_TIFR_ENTRY_POINTS_H

#include <enum_quda_fortran.h>
#include <float.h>
#include <quda_constants.h>
#include <stdint.h>

#define TIFR_UNSET QUDA_INVALID_ENUM
#define TIFR_UNSET_REAL DBL_MIN
#include <parameter_types.h>

#pragma GCC visibility push(default)

void comm_set_gridsize_(const int grid[4]);
void init_quda_(const int *dev);
void init_quda_device_(const int *dev);
void init_quda_memory_(void);
void end_quda_(void);
void register_pinned_quda_(void *array, const int64_t *bytes);
void unregister_pinned_quda_(void *array);
void set_kernel_pack_t_(const int *pack);

void new_quda_gauge_param_(quda_gauge_param *g);
void new_quda_invert_param_(quda_invert_param *p);

void load_gauge_quda_(const void *u, const quda_gauge_param *g);
void free_gauge_quda_(void);
void free_sloppy_gauge_quda_(void);
void apply_staggered_phase_quda_(void);
void remove_staggered_phase_quda_(void);
void plaq_quda_(double plaquette[3]);

void dslash_quda_(void *out, const void *in, const quda_invert_param *p, const int *parity);
void mat_quda_(void *out, const void *in, const quda_invert_param *p);
void mat_dag_mat_quda_(void *out, const void *in, const quda_invert_param *p);

void invert_quda_(void *x, const void *b, quda_invert_param *p);
void invert_multishift_quda_(void *x, const void *b, quda_invert_param *p);
void flush_chrono_quda_(const int *index);

/* A logical of any kind has its truth in its first byte. */
void update_gauge_field_quda_(void *u, const void *mom, const double *dt, const uint8_t *conj_mom,
                              const uint8_t *exact, const quda_gauge_param *g);
void compute_gauge_force_quda_(void *mom, const void *u, const int *num_loop_types,
                               const double *coeff, const double *dt, const quda_gauge_param *g);
void compute_staggered_force_quda_(void *mom, const double *dt, const double *delta, const void *u,
                                   const void *x, const quda_gauge_param *g,
                                   const quda_invert_param *p);
void kinetic_quda_(double *kinetic, const void *mom, const quda_gauge_param *g);

void load_clover_quda_(void *clover, void *inverse, quda_invert_param *p);
void free_clover_quda_(void);
void clover_quda_(void *out, const void *in, const quda_invert_param *p, const int *parity,
                  const int *inverse);

#pragma GCC visibility pop

#endif

/* WANT_EIG_GPU. Include through quda.h.
 *
 * MILC fills in far more than an eigensolver needs. In each structure the members that are read
 * come first; the rest exist so that MILC compiles. */
#ifndef QUARKLINE_QUDA_MILC_EIGEN_H
#define QUARKLINE_QUDA_MILC_EIGEN_H

typedef enum { QUDA_BOOLEAN_FALSE, QUDA_BOOLEAN_TRUE } QudaBoolean;
typedef enum { QUDA_INVALID_PRECISION, QUDA_SINGLE_PRECISION, QUDA_DOUBLE_PRECISION } QudaPrecision;
typedef enum { QUDA_SU3_LINKS, QUDA_ASQTAD_FAT_LINKS, QUDA_ASQTAD_LONG_LINKS } QudaLinkType;
typedef enum { QUDA_ASQTAD_DSLASH, QUDA_STAGGERED_DSLASH, QUDA_LAPLACE_DSLASH } QudaDslashType;
typedef enum { QUDA_MATPC_EVEN_EVEN, QUDA_MATPC_ODD_ODD } QudaMatPCType;

/* Values for members that are not read. */
enum {
    QUDA_MAT_SOLUTION,
    QUDA_MATPC_SOLUTION,
    QUDA_DIRECT_SOLVE,
    QUDA_NORMOP_PC_SOLVE,
    QUDA_DAG_NO,
    QUDA_MASS_NORMALIZATION,
    QUDA_PRESERVE_SOURCE_YES,
    QUDA_DEGRAND_ROSSI_GAMMA_BASIS,
    QUDA_DIRAC_ORDER,
    QUDA_CPU_FIELD_LOCATION,
    QUDA_L2_RELATIVE_RESIDUAL,
    QUDA_POWER_BASIS,
    QUDA_RECONSTRUCT_NO,
    QUDA_MILC_GAUGE_ORDER,
    QUDA_PERIODIC_T,
    QUDA_GAUGE_FIXED_NO,
    QUDA_STAGGERED_PHASE_NO,
    QUDA_STAGGERED_PHASE_MILC,
    QUDA_EIG_TR_LANCZOS,
    QUDA_EIG_BLK_TR_LANCZOS,
    QUDA_SPECTRUM_SR_EIG
};

typedef struct {
    QudaLinkType type;
    QudaPrecision cpu_prec;

    int X[4], ga_pad, mom_ga_pad, gauge_order, gauge_fix, t_boundary, staggered_phase_type;
    int cuda_prec, cuda_prec_sloppy, cuda_prec_refinement_sloppy, cuda_prec_precondition,
        cuda_prec_eigensolver;
    int reconstruct, reconstruct_sloppy, reconstruct_refinement_sloppy, reconstruct_precondition,
        reconstruct_eigensolver;
    double anisotropy, tadpole_coeff, scale;
} QudaGaugeParam;

typedef struct {
    QudaDslashType dslash_type;
    QudaMatPCType matpc_type;
    QudaPrecision cpu_prec;

    int verbosity, verbosity_precondition, inv_type, inv_type_precondition, solution_type,
        solve_type;
    int dagger, mass_normalization, laplace3D, Ls, gamma_basis, dirac_order, preserve_source;
    int cuda_prec, cuda_prec_sloppy, cuda_prec_refinement_sloppy, cuda_prec_precondition,
        cuda_prec_eigensolver;
    int input_location, output_location, native_blas_lapack, residual_type, heavy_quark_check;
    int maxiter, maxiter_precondition, Nsteps, gcrNkrylov, ca_basis, pipeline;
    int use_alternative_reliable, use_sloppy_partial_accumulator, solution_accumulator_pipeline;
    double mass, kappa, tol, tol_restart, tol_hq, tol_precondition, reliable_delta;
    double ca_lambda_min, ca_lambda_max;
} QudaInvertParam;

typedef struct {
    QudaInvertParam *invert_param;
    int n_conv, n_kr; /* the pairs wanted, and the vectors to work in */
    double tol;       /* for |A v - value v| */
    QudaBoolean use_pc, require_convergence;

    int eig_type, spectrum, n_ev, n_ev_deflate, block_size, max_restarts, check_interval;
    int use_poly_acc, poly_deg, use_norm_op, use_dagger, use_eigen_qr, batched_rotate;
    int compute_gamma5, compute_svd, arpack_check, save_prec, io_parity_inflate;
    double a_min, a_max, qr_tol;
    char arpack_logfile[256], vec_infile[256], vec_outfile[256];
} QudaEigParam;

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

QudaGaugeParam newQudaGaugeParam(void);
QudaInvertParam newQudaInvertParam(void);
QudaEigParam newQudaEigParam(void);

/* Notes where the fat links are, and then the long ones. They are read by the next eigensolve. */
void loadGaugeQuda(void *links, QudaGaugeParam *parameters);

/* The lowest eigenpairs of -D^2. With use_pc, on the parity of matpc_type, and each vector's other
 * half is left alone. Without it on all sites, where every eigenvalue comes twice. */
void eigensolveQuda(void **vectors, double _Complex *values, QudaEigParam *parameters);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif

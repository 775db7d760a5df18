/* Links, forces and molecular dynamics. Include through quda_milc_interface.h. */
#ifndef QUARKLINE_QUDA_MILC_DYNAMICS_H
#define QUARKLINE_QUDA_MILC_DYNAMICS_H

/* Measurements of the bare links; `phased` says that the site's links carry staggered phases. */
void qudaPlaquettePhased(int host_precision, double plaquette[3], QudaMILCSiteArg_t *site,
                         int phased);
void qudaPolyakovLoopPhased(int host_precision, double trace[2], int direction,
                            QudaMILCSiteArg_t *site, int phased);

/* The sum over links of tr(P^+ P) / 2 - 4. */
double qudaMomAction(int host_precision, QudaMILCSiteArg_t *site);

/* ---- WANT_FL_GPU. Coefficients are one-link, Naik, 3-, 5- and 7-staple, and Lepage. ---- */

/* Hints that are not needed. */
typedef struct {
    int su3_source;
    int use_pinned_memory;
} QudaFatLinkArgs_t;

/* From links that carry their phases. `long_links` may be NULL. */
void qudaLoadKSLink(int host_precision, QudaFatLinkArgs_t args, const double coefficients[6],
                    void *links, void *fat, void *long_links);

/* The fat links, unless `fat` is NULL, and their projection on to U(3). */
void qudaLoadUnitarizedLink(int host_precision, QudaFatLinkArgs_t args,
                            const double coefficients[6], void *links, void *fat, void *projected);

/* ---- WANT_FF_GPU ---- */

/* Only the filter is read: the projection's derivative always goes through an SVD. */
typedef struct {
    int reunit_allow_svd;
    int reunit_svd_only;
    double reunit_svd_abs_error;
    double reunit_svd_rel_error;
    double force_filter;
} QudaHisqParams_t;

void qudaHisqParamsInit(QudaHisqParams_t params);

/* Overwrites `increment`, of packed momenta. The first `count` rows of `weights` couple each vector
 * to the fat and long links; `epsilon_count` more couple the last vectors to W and the long links.
 */
void qudaHisqForce(int host_precision, int count, int epsilon_count, double dt, double **weights,
                   void **vectors, const double second_level[6], const double first_level[6],
                   const void *w, const void *v, const void *u, void *increment);

/* ---- WANT_GF_GPU and WANT_GA_GPU ---- */

/* These do nothing: the momenta in the sites are always the current ones. */
void qudaMomLoad(int host_precision, QudaMILCSiteArg_t *site);
void qudaMomSave(int host_precision, QudaMILCSiteArg_t *site);

/* For the first `kinds` of plaquettes, rectangles and bent loops; `eb3` is dt beta / 3. */
void qudaGaugeForcePhased(int host_precision, int kinds, double *coefficients, double eb3,
                          QudaMILCSiteArg_t *site, int phased);

/* U = exp(dt P) U through order 8. */
void qudaUpdateUPhasedPipeline(int host_precision, double dt, QudaMILCSiteArg_t *site, int phased,
                               int pipeline);

/* Warns if an entry moves by more than `tolerance`. */
void qudaUnitarizeSU3Phased(int host_precision, double tolerance, QudaMILCSiteArg_t *site,
                            int phased);

/* traces[2 k] and [2 k + 1] are factor coefficients[k] times the sum over sites of tr(path k). A
 * step is mu forward, or 7 - mu backward. */
void qudaGaugeLoopTracePhased(int host_precision, double *traces, int **paths, int *lengths,
                              double *coefficients, int count, int longest, double factor,
                              QudaMILCSiteArg_t *site, int phased);

/* The plaquette, the Polyakov loop and the traces together. */
void qudaGaugeMeasurementsPhased(int host_precision, double plaquette[3], double polyakov_loop[2],
                                 int direction, double *traces, int **paths, int *lengths,
                                 double *coefficients, int count, int longest, double factor,
                                 QudaMILCSiteArg_t *site, int phased);

#endif

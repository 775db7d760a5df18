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

#endif

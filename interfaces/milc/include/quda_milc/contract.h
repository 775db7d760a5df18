/* WANT_KS_CONT_GPU. Include through quda_milc_interface.h. */
#ifndef QUARKLINE_QUDA_MILC_CONTRACT_H
#define QUARKLINE_QUDA_MILC_CONTRACT_H

#endif

/* WANT_CL_BCG_GPU. Include through quda_milc_interface.h. */
#ifndef QUARKLINE_QUDA_MILC_CLOVER_H
#define QUARKLINE_QUDA_MILC_CLOVER_H

#endif

/* Quarkline's stand-in for the general QUDA header: what MILC names of it. */
#ifndef QUARKLINE_MILC_QUDA_H
#define QUARKLINE_MILC_QUDA_H

typedef enum { QUDA_SILENT, QUDA_SUMMARIZE, QUDA_VERBOSE, QUDA_DEBUG_VERBOSE } QudaVerbosity;
typedef enum { QUDA_EVEN_PARITY, QUDA_ODD_PARITY } QudaParity;
typedef enum { QUDA_CG_INVERTER, QUDA_BICGSTAB_INVERTER, QUDA_INVALID_INVERTER } QudaInverterType;

#include "quda_milc/eigen.h"

#endif

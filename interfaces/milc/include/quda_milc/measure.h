/* Shifts, smearing and gauge fixing. Include through quda_milc_interface.h. */
#ifndef QUARKLINE_QUDA_MILC_MEASURE_H
#define QUARKLINE_QUDA_MILC_MEASURE_H

#endif

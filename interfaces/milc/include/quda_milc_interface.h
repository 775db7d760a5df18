/* The calls that MILC makes under WANTQUDA, served by Quarkline.
 *
 * A precision is 1 for float and 2 for double. Fields are in MILC's order, even sites first, and a
 * vector pointer addresses the whole lattice. A call that fails names the cause and ends the job.
 */
#ifndef QUARKLINE_QUDA_MILC_INTERFACE_H
#define QUARKLINE_QUDA_MILC_INTERFACE_H

#include <quda.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

#include "quda_milc/session.h"

#include "quda_milc/clover.h"
#include "quda_milc/contract.h"
#include "quda_milc/dynamics.h"
#include "quda_milc/measure.h"
#include "quda_milc/multigrid.h"
#include "quda_milc/staggered.h"

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif

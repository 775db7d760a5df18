/* Halos for kernels that are not an action's hop. */
#ifndef QUARKLINE_PLUGIN_NEIGHBOURS_H
#define QUARKLINE_PLUGIN_NEIGHBOURS_H

#include <quarkline/kernel/neighbours.h>
#include <quarkline/plugin/plugin.h>

/* ql_run, for a kernel on the other parity whose arguments contain `read`. The launch's members
 * of `read`, stored in `precision`, are exchanged while it runs. Collective. */
QL_API ql_status ql_run_on_neighbours(ql_lattice *lattice, const ql_launch *launch,
                                      ql_neighbours *read, ql_precision precision);

#endif

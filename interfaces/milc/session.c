#include "interfaces/milc/session.h"

#include <string.h>

static milc_session session;
static const void *given_communicator;
static void (*releases[16])(void);

const milc_session *milc_enter(const char *call)
{
    shim_begin(session.call = call);
    if (!session.lattice)
        shim_fail("qudaInit has not been called");
    return &session;
}

void milc_at_finalize(void (*release)(void))
{
    int i = 0;
    while (releases[i] && releases[i] != release)
        i++;
    releases[i] = release;
}

ql_host_layout milc_layout(int host_precision)
{
    if (host_precision != 1 && host_precision != 2)
        shim_fail("the host precision is %d; it must be 1 or 2", host_precision);
    return (ql_host_layout){.precision = host_precision == 1 ? QL_SINGLE : QL_DOUBLE,
                            .order = QL_ORDER_EVEN_ODD};
}

ql_solver_options milc_solver_options(int solve_precision, QudaInvertArgs_t args)
{
    ql_solver_options options = {.max_iterations = args.max_iter, .use_guess = true};
    if (args.mixed_precision < 2)
        options.inner_precision =
            args.mixed_precision == 1 || solve_precision == 1 ? QL_INNER_SINGLE : QL_INNER_DOUBLE;
    return options;
}

void milc_report_solve(const milc_session *on, const char *parameter, double value,
                       const ql_solve_result *result, double *residual, double *fermilab_residual)
{
    *residual = result->residual.l2;
    *fermilab_residual = result->residual.fermilab;
    if (!result->converged || on->verbosity >= QUDA_VERBOSE)
        shim_print_solve(on->ranks, parameter, value, result);
}

void qudaSetMPICommHandle(void *communicator)
{
    given_communicator = communicator;
}

/* QMP may order the ranks otherwise (-qmp-logic-map), and only QMP knows. These are weak, so they
 * bind to the application's own QMP if it has one, static or shared, and building needs none. */
#pragma GCC visibility push(default)
extern int QMP_logical_topology_is_declared(void) __attribute__((weak));
extern const int *QMP_get_logical_coordinates(void) __attribute__((weak));
#pragma GCC visibility pop

static ql_partition partition_for(const int *ranks)
{
    ql_partition partition = {0};
    if (!ranks || ranks[0] * ranks[1] * ranks[2] * ranks[3] == 1)
        return partition; /* which may be a serial MILC, with MPI never started */
    shim_check(ql_ranks_create(given_communicator, &session.ranks));
    partition.ranks = session.ranks;
    memcpy(partition.grid, ranks, sizeof partition.grid);
    if (QMP_logical_topology_is_declared && QMP_get_logical_coordinates &&
        QMP_logical_topology_is_declared())
        partition.position = QMP_get_logical_coordinates();
    return partition;
}

void qudaInit(QudaInitArgs_t args)
{
    qudaFinalize();
    shim_begin(__func__);
    session = (milc_session){.volume = 1, .verbosity = args.verbosity, .call = __func__};
    shim_check(ql_lattice_create_on(partition_for(args.layout.machsize), args.layout.latsize,
                                    QL_DEVICE_AUTO, &session.lattice));
    for (int mu = 0; mu < 4; mu++)
        session.volume *= (size_t)ql_lattice_block(session.lattice).extents[mu];
    if (session.verbosity > QUDA_SILENT)
        shim_print_device(session.ranks, session.lattice);
}

void qudaFinalize(void)
{
    for (int i = 0; releases[i]; i++)
        releases[i]();
    shim_destroy_lattice(session.ranks, session.lattice);
    ql_ranks_destroy(session.ranks);
    session = (milc_session){0};
}

#include "interfaces/milc/session.h"

#include "interfaces/milc/link_cache.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static milc_session session;

void milc_fail(const char *format, ...)
{
    va_list arguments;
    fflush(stdout);
    fprintf(stderr, "Quarkline: %s: ", session.call);
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    exit(EXIT_FAILURE);
}

void milc_check(ql_status status)
{
    if (status != QL_OK)
        milc_fail("%s", ql_last_error());
}

void *milc_allocate(size_t count, size_t size)
{
    void *memory = calloc(count, size);
    if (!memory)
        milc_fail("out of host memory: cannot allocate %zu x %zu bytes", count, size);
    return memory;
}

const milc_session *milc_enter(const char *call)
{
    session.call = call;
    if (!session.lattice)
        milc_fail("qudaInit has not been called");
    return &session;
}

ql_host_layout milc_layout(int host_precision)
{
    if (host_precision != 1 && host_precision != 2)
        milc_fail("the host precision is %d; it must be 1 or 2", host_precision);
    return (ql_host_layout){.precision = host_precision == 1 ? QL_SINGLE : QL_DOUBLE,
                            .order = QL_ORDER_EVEN_ODD};
}

/* One rank needs no communicator, and a serial MILC has none. */
void qudaSetMPICommHandle(void *communicator)
{
    (void)communicator;
}

void qudaInit(QudaInitArgs_t args)
{
    qudaFinalize();
    session = (milc_session){.volume = 1, .verbosity = args.verbosity, .call = __func__};
    const int *extents = args.layout.latsize, *ranks = args.layout.machsize;
    for (int mu = 0; ranks && mu < 4; mu++)
        if (ranks[mu] > 1)
            milc_fail("the lattice is split over %dx%dx%dx%d ranks, but Quarkline runs on one rank",
                      ranks[0], ranks[1], ranks[2], ranks[3]);
    milc_check(ql_lattice_create(extents, QL_DEVICE_AUTO, &session.lattice));
    for (int mu = 0; mu < 4; mu++)
        session.volume *= (size_t)extents[mu];
    if (session.verbosity > QUDA_SILENT)
        printf("Quarkline %s on %s (%s)\n", ql_version(),
               ql_lattice_device(session.lattice) == QL_DEVICE_CPU ? "cpu" : "cuda",
               ql_lattice_device_description(session.lattice));
}

void qudaFinalize(void)
{
    milc_forget_links();
    ql_lattice_destroy(session.lattice);
    session.lattice = NULL;
}

void *qudaAllocatePinned(size_t bytes)
{
    void *memory = NULL;
    session.call = __func__;
    if (posix_memalign(&memory, 64, bytes) != 0)
        milc_fail("out of host memory: cannot allocate %zu bytes", bytes);
    return memory;
}

void qudaFreePinned(void *memory)
{
    free(memory);
}

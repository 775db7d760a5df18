#include "interfaces/common/shim.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static const char *call_in_progress = "";

void shim_begin(const char *call)
{
    call_in_progress = call;
}

void shim_fail(const char *format, ...)
{
    char cause[2000];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    fflush(stdout);
    /* In one piece, so that the ranks' messages do not mix. */
    fprintf(stderr, "Quarkline: %s: %s\n", call_in_progress, cause);
    exit(EXIT_FAILURE);
}

void shim_check(ql_status status)
{
    if (status != QL_OK)
        shim_fail("%s", ql_last_error());
}

void *shim_allocate(size_t count, size_t size)
{
    void *memory = calloc(count, size);
    if (!memory)
        shim_fail("out of host memory: cannot allocate %zu x %zu bytes", count, size);
    return memory;
}

ql_links *shim_new_links(ql_lattice *lattice)
{
    ql_links *links = NULL;
    shim_check(ql_links_create(lattice, 3, &links));
    return links;
}

void shim_destroy_lattice(const ql_ranks *ranks, ql_lattice *lattice)
{
    ql_profile profile = {0};
    if (lattice)
        shim_check(ql_lattice_profile(lattice, &profile));
    if (profile.ranks > 0 && ql_ranks_own(ranks) == 0) {
        char text[QL_PROFILE_TEXT];
        ql_profile_describe(&profile, text);
        printf("Quarkline: profile\n%s", text);
        fflush(stdout);
    }
    ql_lattice_destroy(lattice);
}

void shim_print_device(const ql_ranks *ranks, const ql_lattice *lattice)
{
    if (ql_ranks_own(ranks) == 0)
        printf("Quarkline %s on %d x %s (%s)\n", ql_version(), ql_ranks_count(ranks),
               ql_lattice_device(lattice) == QL_DEVICE_CPU ? "cpu" : "cuda",
               ql_lattice_device_description(lattice));
}

void shim_print_solve(const ql_ranks *ranks, const char *parameter, double value,
                      const ql_solve_result *result)
{
    if (ql_ranks_own(ranks) != 0)
        return;
    printf("Quarkline: %s: %s %g %s after %d iterations: residual %.3e, Fermilab %.3e\n",
           call_in_progress, parameter, value, result->converged ? "converged" : "NOT CONVERGED",
           result->iterations, result->residual.l2, result->residual.fermilab);
    fflush(stdout);
}

/* Which rows the options ask for, and on what. */
#ifndef QL_CLI_BENCH_CHOICES_H
#define QL_CLI_BENCH_CHOICES_H

#include "cli/bench/costs.h"
#include "cli/options.h"

enum { BENCH_MOST_ITEMS = 32 };

/* Names end with NULL. The precisions are in the library's order. */
extern const char *const group_names[], *const precision_names[];

typedef struct {
    const cli_options *options;
    int lattice_count, lattices[BENCH_MOST_ITEMS][4]; /* none for the device's defaults */
    int batch_count, batches[BENCH_MOST_ITEMS];       /* likewise */
    int colours, sweeps;
    const char *representation;
    double seconds, mass, kappa, csw, tolerance;
} bench_choices;

ql_status bench_read_choices(const cli_options *options, bench_choices *out);

/* Fills in the lattices and batches that were not given. */
void bench_choose_defaults(bench_choices *choices, ql_device_kind device);

/* Whether a comma-separated option has `name` in it, or is absent. `name` may be NULL. */
bool bench_is_chosen(const bench_choices *choices, cli_option option, const char *name);

#endif

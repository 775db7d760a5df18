/* What the command line asks for. Each subcommand lists the options that it takes. */
#ifndef QL_CLI_OPTIONS_H
#define QL_CLI_OPTIONS_H

#include <argp.h>
#include <quarkline/ranks.h>

typedef enum {
    OPTION_FIRST = 256,
    OPTION_ACTION = OPTION_FIRST,
    OPTION_ANISOTROPY,
    OPTION_BATCH,
    OPTION_BETA,
    OPTION_BOUNDARY,
    OPTION_CHANNELS,
    OPTION_CHEMICAL_POTENTIAL,
    OPTION_COLOURS,
    OPTION_CSW,
    OPTION_DAGGER,
    OPTION_DEVICE,
    OPTION_FERMILAB_TOL,
    OPTION_FORMAT,
    OPTION_GAMMA5,
    OPTION_GAMMA_BASIS,
    OPTION_GAUGE,
    OPTION_GRID,
    OPTION_GROUP,
    OPTION_HISTORY,
    OPTION_IGNORE_PLAQUETTE,
    OPTION_INNER_PRECISION,
    OPTION_INSERTIONS,
    OPTION_JSON,
    OPTION_KAPPA,
    OPTION_KERNEL,
    OPTION_LATTICE,
    OPTION_LEFT,
    OPTION_LOG,
    OPTION_MASS,
    OPTION_MAX_ITERATIONS,
    OPTION_MOMENTA,
    OPTION_NAIK_EPSILON,
    OPTION_ORIGIN,
    OPTION_OUT,
    OPTION_OVER_RELAXATIONS,
    OPTION_PHASES,
    OPTION_PRECISION,
    OPTION_PROFILE,
    OPTION_REPRESENTATION,
    OPTION_REUNITARISE,
    OPTION_RIGHT,
    OPTION_SECONDS,
    OPTION_SEED,
    OPTION_SET,
    OPTION_SHIFTS,
    OPTION_SLICES,
    OPTION_SMEARING_STEPS,
    OPTION_SMEAR_SINK,
    OPTION_SOLVER,
    OPTION_SOURCE,
    OPTION_SOURCE_TYPE,
    OPTION_SWEEPS,
    OPTION_THETA,
    OPTION_TIME_SLICE,
    OPTION_TOL,
    OPTION_TWISTED_MASS,
    OPTION_U0,
    OPTION_WIDTH,
    OPTION_END
} cli_option;

enum { MOST_EXTRA_SETTINGS = 16 };

typedef struct {
    const char *given[OPTION_END - OPTION_FIRST]; /* as typed; "" for a flag; NULL if absent */
    const char *operands[2];
    char *extra_settings[MOST_EXTRA_SETTINGS]; /* the NAME of each --set, with its VALUE after it */
    int extra_setting_count;
    ql_ranks *ranks; /* NULL unless an MPI launcher started the command */
} cli_options;

/* Names in the order of the library's enumerations, ending with NULL. */
extern const char *const device_names[], *const method_names[], *const inner_precision_names[];

static inline const char *option_text(const cli_options *options, cli_option option)
{
    return options->given[option - OPTION_FIRST];
}

/* These leave *out alone if the option is absent, and name it if its value is bad. */
ql_status option_numbers(const cli_options *options, cli_option option, int count, double *out);
ql_status option_integer(const cli_options *options, cli_option option, int least, int *out);
ql_status option_seed(const cli_options *options, cli_option option, uint64_t *out);
ql_status option_lattice(const cli_options *options, cli_option option, int out[4]);
ql_status option_choice(const cli_options *options, cli_option option, const char *const *names,
                        int *out);

/* Reads up to `most` finite numbers with commas between; 0 if the text is anything else. */
int parse_numbers(const char *text, int most, double *out);

/* The number of items in a comma-separated value; 0 if the option is absent. */
int option_item_count(const cli_options *options, cli_option option);
ql_status option_require(const cli_options *options, cli_option option);

#endif

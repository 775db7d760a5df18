/* The subcommands of `quarkline`. */
#ifndef QL_CLI_COMMAND_H
#define QL_CLI_COMMAND_H

#include "cli/options.h"

enum { EXIT_NOT_CONVERGED = 1, EXIT_BAD_INPUT = 2 };

typedef struct {
    const char *name;
    const char *operands; /* the names of up to two positional arguments, or NULL */
    const char *help;     /* for argp: a summary, then after \v the details */
    const struct argp_option *options;
    bool takes_operator, takes_solver;
    int (*run)(const cli_options *options); /* returns the exit status */
} cli_command;

/* Defines a subcommand. The linker gathers them, in the order of their files' names. */
#define CLI_COMMAND                                                                                \
    static const cli_command __attribute__((used, section("cli_commands"), aligned(8)))

extern const struct argp_option operator_options[], solver_options[];

/* Exits on bad usage. argv[0] names the command in messages. */
void parse_options(const cli_command *command, int argc, char **argv, cli_options *out);

#endif

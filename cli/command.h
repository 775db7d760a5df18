/* The subcommands of `quarkline`. */
#ifndef QL_CLI_COMMAND_H
#define QL_CLI_COMMAND_H

#include "cli/options.h"

enum { EXIT_NOT_CONVERGED = 1, EXIT_BAD_INPUT = 2 };

typedef struct {
    const char *name;
    const char *operand; /* the name of its one positional argument, or NULL */
    const char *help;    /* for argp: a summary, then after \v the details */
    const struct argp_option *options;
    bool takes_operator;
    int (*run)(const cli_options *options); /* returns the exit status */
} cli_command;

extern const cli_command info_command, generate_command, apply_command, solve_command,
    plugins_command, bench_command;

/* Exits on bad usage. argv[0] names the command in messages. */
void parse_options(const cli_command *command, int argc, char **argv, cli_options *out);

#endif

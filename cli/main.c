#include "cli/command.h"
#include "cli/report.h"

#include <quarkline/errors.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

extern const cli_command first_command[] __asm__("__start_cli_commands");
extern const cli_command end_of_commands[] __asm__("__stop_cli_commands");

static void print_usage(FILE *stream)
{
    fputs("Usage: quarkline COMMAND [OPTION...]\nSolve the lattice Dirac equation.\n\n", stream);
    for (const cli_command *command = first_command; command < end_of_commands; command++)
        fprintf(stream, "  %-16s%.*s\n", command->name, (int)strcspn(command->help, "\v"),
                command->help);
    fputs("\n'quarkline COMMAND --help' gives a command's options and an example. To begin:\n"
          "  quarkline generate --lattice 8x8x8x16 --beta 6.0 --out q.milc\n"
          "  quarkline solve --gauge q.milc --action hisq --mass 0.04\n",
          stream);
}

/* Each MPI launcher sets one of these. Without any, MPI is never started. */
static bool launched_by_mpi(void)
{
    return getenv("OMPI_COMM_WORLD_SIZE") || getenv("PMI_SIZE") || getenv("PMIX_RANK");
}

/* Every rank has the same results and errors, so the first speaks for all. */
static ql_status start_ranks(cli_options *options)
{
    if (launched_by_mpi())
        QL_TRY(ql_ranks_create(NULL, &options->ranks));
    if (ql_ranks_own(options->ranks) > 0)
        report_nothing();
    return report_start_monitoring(options);
}

static int run(const cli_command *command, int argc, char **argv)
{
    char name[32];
    snprintf(name, sizeof name, "quarkline %s", command->name);
    argv[0] = name;
    argp_err_exit_status = EXIT_BAD_INPUT;
    cli_options options;
    parse_options(command, argc, argv, &options);
    /* A file-size limit should be an error that cleans up, like a full disk. */
    signal(SIGXFSZ, SIG_IGN);
    int exit_status = report_status(start_ranks(&options));
    if (exit_status == 0)
        exit_status = command->run(&options);
    if (fflush(stdout) != 0) {
        perror("quarkline: cannot write the report");
        exit_status = EXIT_BAD_INPUT;
    }
    ql_ranks_destroy(options.ranks);
    return exit_status;
}

int main(int argc, char **argv)
{
    if (argc == 3 && !strcmp(argv[1], "help")) {
        argv[1] = argv[2];
        argv[2] = (char *)"--help";
    }
    const char *word = argc > 1 ? argv[1] : "";
    for (const cli_command *command = first_command; command < end_of_commands; command++)
        if (!strcmp(word, command->name))
            return run(command, argc - 1, argv + 1);
    if (!strcmp(word, "--version")) {
        printf("quarkline %s\n", ql_version());
        return 0;
    }
    if (!strcmp(word, "--help") || !strcmp(word, "-h") || !strcmp(word, "help")) {
        print_usage(stdout);
        return 0;
    }
    if (*word)
        fprintf(stderr, "quarkline: unknown command '%s'\n", word);
    print_usage(stderr);
    return EXIT_BAD_INPUT;
}

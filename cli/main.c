#include "cli/command.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>

static const cli_command *const commands[] = {&info_command,
                                              &generate_command,
                                              &apply_command,
                                              &solve_command,
                                              &plugins_command,
                                              &bench_command,
                                              NULL};

static void print_usage(FILE *stream)
{
    fputs("Usage: quarkline COMMAND [OPTION...]\nSolve the lattice Dirac equation.\n\n", stream);
    for (const cli_command *const *command = commands; *command; command++)
        fprintf(stream, "  %-10s%.*s\n", (*command)->name, (int)strcspn((*command)->help, "\v"),
                (*command)->help);
    fputs("\n'quarkline COMMAND --help' gives a command's options and an example.\n", stream);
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
    const int exit_status = command->run(&options);
    if (fflush(stdout) == 0)
        return exit_status;
    perror("quarkline: cannot write the report");
    return EXIT_BAD_INPUT;
}

int main(int argc, char **argv)
{
    const char *word = argc > 1 ? argv[1] : "";
    for (const cli_command *const *command = commands; *command; command++)
        if (!strcmp(word, (*command)->name))
            return run(*command, argc - 1, argv + 1);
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

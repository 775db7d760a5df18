#include "cli/command.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <quarkline/errors.h>
#include <stdlib.h>
#include <string.h>

const char *const device_names[] = {"auto", "cpu", "cuda", NULL};
const char *const method_names[] = {"auto", "cg", "bicgstab", "multigrid", NULL};
const char *const inner_precision_names[] = {"auto",   "half",   "half-links",
                                             "single", "double", NULL};

static const struct argp_option common_options[] = {
    {"device", OPTION_DEVICE, "auto|cpu|cuda", 0, "Where to run (auto: a GPU if there is one)", 9},
    {"grid", OPTION_GRID, "XxYxZxT", 0, "Under mpirun: ranks along each direction (chosen)", 9},
    {"json", OPTION_JSON, NULL, 0, "Print one JSON object and nothing else", 9},
    {"log", OPTION_LOG, "off|warning|info|debug", 0, "Say more, on standard error (off)", 9},
    {"profile", OPTION_PROFILE, NULL, 0, "Give the time of each phase of the work", 9},
    {0}};

/* Filled in as options are parsed, for messages. */
static const char *option_names[OPTION_END - OPTION_FIRST];

static const char *name_of(cli_option option)
{
    return option_names[option - OPTION_FIRST];
}

typedef struct {
    const cli_command *command;
    cli_options *options;
} parse_context;

static void take_setting(cli_options *options, char *text, const struct argp_state *state)
{
    char *equals = strchr(text, '=');
    if (!equals || equals == text) {
        argp_error(state, "--set '%s': expected NAME=VALUE", text);
    } else if (options->extra_setting_count == MOST_EXTRA_SETTINGS) {
        argp_error(state, "--set can be given at most %d times", MOST_EXTRA_SETTINGS);
    } else {
        *equals = '\0';
        options->extra_settings[options->extra_setting_count++] = text;
    }
}

static error_t take_option(int key, char *text, struct argp_state *state)
{
    const parse_context *context = state->input;
    const char *operands = context->command->operands;
    const unsigned wanted = !operands ? 0 : strchr(operands, ' ') ? 2 : 1;
    if (key == OPTION_SET)
        take_setting(context->options, text, state);
    else if (key >= OPTION_FIRST && key < OPTION_END)
        context->options->given[key - OPTION_FIRST] = text ? text : "";
    else if (key == ARGP_KEY_ARG && state->arg_num < wanted)
        context->options->operands[state->arg_num] = text;
    else if (key == ARGP_KEY_ARG)
        argp_error(state, "unexpected argument '%s'", text);
    else if (key == ARGP_KEY_END && state->arg_num < wanted)
        argp_error(state, "%s is missing", state->arg_num ? strchr(operands, ' ') + 1 : operands);
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

void parse_options(const cli_command *command, int argc, char **argv, cli_options *out)
{
    const struct argp_option *tables[] = {command->takes_operator ? operator_options : NULL,
                                          command->takes_solver ? solver_options : NULL,
                                          command->options, common_options};
    struct argp_option all[2 * (OPTION_END - OPTION_FIRST)] = {0}, *next = all;
    for (size_t i = 0; i < sizeof tables / sizeof tables[0]; i++)
        for (const struct argp_option *option = tables[i]; option && option->doc; option++) {
            *next++ = *option;
            if (option->name)
                option_names[option->key - OPTION_FIRST] = option->name;
        }
    *out = (cli_options){0};
    const struct argp parser = {
        .options = all, .parser = take_option, .args_doc = command->operands, .doc = command->help};
    argp_parse(&parser, argc, argv, 0, NULL, &(parse_context){command, out});
}

ql_status option_require(const cli_options *options, cli_option option)
{
    QL_REQUIRE(option_text(options, option), "--%s is missing", name_of(option));
    return QL_OK;
}

int option_item_count(const cli_options *options, cli_option option)
{
    int count = 0;
    for (const char *at = option_text(options, option); at; at = strchr(at, ','), at += !!at)
        count++;
    return count;
}

int parse_numbers(const char *text, int most, double *out)
{
    for (int i = 0; i < most; i++) {
        char *end = NULL;
        out[i] = strtod(text, &end);
        if (end == text || !isfinite(out[i]))
            return 0;
        text = end + strspn(end, " \t\r\n");
        if (*text != ',')
            return *text ? 0 : i + 1;
        text++;
    }
    return 0;
}

ql_status option_numbers(const cli_options *options, cli_option option, int count, double *out)
{
    const char *text = option_text(options, option);
    if (!text || parse_numbers(text, count, out) == count)
        return QL_OK;
    QL_REQUIRE(count > 1, "--%s '%s': expected a finite number", name_of(option), text);
    return QL_FAIL(QL_ERROR_ARGUMENT, "--%s '%s': expected %d finite numbers, separated by commas",
                   name_of(option), text, count);
}

ql_status option_integer(const cli_options *options, cli_option option, int least, int *out)
{
    const char *text = option_text(options, option);
    double value = 0;
    if (!text)
        return QL_OK;
    QL_REQUIRE(option_numbers(options, option, 1, &value) == QL_OK && value == floor(value) &&
                   value >= least && value <= INT_MAX,
               "--%s '%s': expected a whole number from %d to %d", name_of(option), text, least,
               INT_MAX);
    *out = (int)value;
    return QL_OK;
}

ql_status option_seed(const cli_options *options, cli_option option, uint64_t *out)
{
    const char *text = option_text(options, option);
    if (!text)
        return QL_OK;
    char *end = NULL;
    errno = 0;
    *out = strtoull(text, &end, 10);
    QL_REQUIRE(isdigit((unsigned char)*text) && !*end && errno == 0,
               "--%s '%s': expected a whole number from 0 to 2^64 - 1", name_of(option), text);
    return QL_OK;
}

ql_status option_lattice(const cli_options *options, cli_option option, int out[4])
{
    const char *text = option_text(options, option);
    char *at = (char *)text;
    for (int mu = 0; text && mu < 4; mu++) {
        const long extent = isdigit((unsigned char)*at) ? strtol(at, &at, 10) : -1;
        QL_REQUIRE(extent >= 0 && extent <= INT_MAX && tolower(*at++) == (mu < 3 ? 'x' : '\0'),
                   "--%s '%s': expected four numbers for x, y, z and t, as in %s", name_of(option),
                   text, option == OPTION_GRID ? "1x1x2x4" : "16x16x16x32");
        out[mu] = (int)extent;
    }
    return QL_OK;
}

ql_status option_choice(const cli_options *options, cli_option option, const char *const *names,
                        int *out)
{
    const char *text = option_text(options, option);
    char choices[128] = "";
    for (int i = 0; text && names[i]; i++) {
        if (!strcmp(text, names[i])) {
            *out = i;
            return QL_OK;
        }
        const size_t used = strlen(choices);
        snprintf(choices + used, sizeof choices - used, "%s%s", i ? ", " : "", names[i]);
    }
    QL_REQUIRE(!text, "--%s '%s': expected one of %s", name_of(option), text, choices);
    return QL_OK;
}

#include "cli/bench/choices.h"

#include <quarkline/errors.h>
#include <stdio.h>
#include <string.h>

const char *const group_names[] = {"kernels", "vectors", "contractions", "transfers", "links",
                                   "forces",  "gauge",   "correlators",  "files",     "solvers",
                                   NULL};
const char *const precision_names[] = {"double", "single", "half", NULL};

bool bench_is_chosen(const bench_choices *choices, cli_option option, const char *name)
{
    const char *list = option_text(choices->options, option);
    for (const char *at = list; at && name; at = strchr(at, ','), at += !!at)
        if (strcspn(at, ",") == strlen(name) && !strncmp(at, name, strlen(name)))
            return true;
    return !list;
}

static ql_status check_action(const cli_options *item, const bench_choices *choices)
{
    const char *names[BENCH_MOST_ITEMS] = {0};
    for (int i = 0; bench_actions[i].name; i++)
        names[i] = bench_actions[i].name;
    int chosen = 0;
    QL_TRY(option_choice(item, OPTION_ACTION, names, &chosen));
    QL_REQUIRE(bench_actions[chosen].wilson_type || !strcmp(choices->representation, "fundamental"),
               "--representation does not apply to the action %s", names[chosen]);
    return QL_OK;
}

static ql_status read_item(const cli_options *item, cli_option option, bench_choices *out)
{
    int unused = 0;
    switch (option) {
    case OPTION_LATTICE:
        return option_lattice(item, option, out->lattices[out->lattice_count++]);
    case OPTION_BATCH:
        return option_integer(item, option, 1, &out->batches[out->batch_count++]);
    case OPTION_ACTION:
        return check_action(item, out);
    default:
        return option_choice(item, option, option == OPTION_GROUP ? group_names : precision_names,
                             &unused);
    }
}

/* Each item is read as if it were the option's whole value. */
static ql_status read_list(cli_option option, bench_choices *out)
{
    const char *list = option_text(out->options, option);
    QL_REQUIRE(option_item_count(out->options, option) <= BENCH_MOST_ITEMS,
               "the list '%s' has more than %d items", list, BENCH_MOST_ITEMS);
    for (const char *at = list; at; at = strchr(at, ','), at += !!at) {
        char text[80];
        snprintf(text, sizeof text, "%.*s", (int)strcspn(at, ","), at);
        cli_options item = *out->options;
        item.given[option - OPTION_FIRST] = text;
        QL_TRY(read_item(&item, option, out));
    }
    return QL_OK;
}

static ql_status read_numbers(const cli_options *options, bench_choices *out)
{
    QL_TRY(option_integer(options, OPTION_COLOURS, 1, &out->colours));
    QL_TRY(option_integer(options, OPTION_SWEEPS, 1, &out->sweeps));
    QL_TRY(option_numbers(options, OPTION_SECONDS, 1, &out->seconds));
    QL_TRY(option_numbers(options, OPTION_MASS, 1, &out->mass));
    QL_TRY(option_numbers(options, OPTION_KAPPA, 1, &out->kappa));
    QL_TRY(option_numbers(options, OPTION_CSW, 1, &out->csw));
    QL_TRY(option_numbers(options, OPTION_TOL, 1, &out->tolerance));
    QL_REQUIRE(out->seconds >= 0, "--seconds is %g: it must not be negative", out->seconds);
    QL_REQUIRE(out->tolerance > 0, "--tol is %g: it must be positive", out->tolerance);
    QL_REQUIRE(out->kappa != 0, "--kappa is 0, which is an infinite mass");
    return QL_OK;
}

ql_status bench_read_choices(const cli_options *options, bench_choices *out)
{
    static const cli_option lists[] = {OPTION_GROUP, OPTION_LATTICE, OPTION_ACTION,
                                       OPTION_PRECISION, OPTION_BATCH};
    const char *representation = option_text(options, OPTION_REPRESENTATION);
    *out = (bench_choices){.options = options,
                           .colours = 3,
                           .sweeps = 8,
                           .representation = representation ? representation : "fundamental",
                           .seconds = 0.05,
                           .mass = 0.1,
                           .kappa = 0.13,
                           .csw = 1.769,
                           .tolerance = 1e-10};
    QL_TRY(read_numbers(options, out));
    for (size_t i = 0; i < sizeof lists / sizeof lists[0]; i++)
        QL_TRY(read_list(lists[i], out));
    QL_REQUIRE(!option_text(options, OPTION_GAUGE) ||
                   !(out->lattice_count || option_text(options, OPTION_COLOURS) ||
                     option_text(options, OPTION_SWEEPS)),
               "--gauge takes the place of --lattice, --colours and --sweeps");
    return QL_OK;
}

void bench_choose_defaults(bench_choices *choices, ql_device_kind device)
{
    static const int lattices[2][5][4] = {
        {{6, 6, 6, 6}, {8, 8, 8, 8}, {10, 14, 18, 22}, {16, 16, 16, 32}, {24, 24, 24, 48}},
        {{8, 8, 8, 8}, {10, 14, 18, 22}, {16, 16, 16, 16}, {32, 32, 32, 32}, {48, 48, 48, 96}}};
    const bool gpu = device == QL_DEVICE_CUDA;
    if (!choices->lattice_count) {
        choices->lattice_count = sizeof lattices[0] / sizeof lattices[0][0];
        memcpy(choices->lattices, lattices[gpu], sizeof lattices[0]);
    }
    if (!choices->batch_count) {
        choices->batches[choices->batch_count++] = 1;
        choices->batches[choices->batch_count++] = gpu ? 12 : 8;
    }
}

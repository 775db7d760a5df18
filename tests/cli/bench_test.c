/* The benchmark's counts and the shape of its report. Times are only checked against each other. */
#include "tests/support/command.h"

#include <math.h>
#include <string.h>

TestSuite(bench, .init = enter_scratch_directory, .fini = leave_scratch_directory);

#define BENCH "TMPDIR=. quarkline bench --seconds 0 --device cpu "

/* `name` is the action or else the group, the kernel, the precision and the batch. */
static const json_t *find_row(const json_t *report, const char *group, const char *name)
{
    size_t i = 0;
    const json_t *row = NULL;
    json_array_foreach(json_object_get(report, group), i, row)
    {
        const char *action = json_string_value(json_object_get(row, "action"));
        char own[96];
        snprintf(own, sizeof own, "%s %s %s %g", action ? action : group,
                 json_string_value(json_object_get(row, "kernel")),
                 json_string_value(json_object_get(row, "precision")), number_at(row, "batch"));
        if (!strcmp(own, name))
            return row;
    }
    cr_assert_fail("no row '%s' in %s", name, group);
    return NULL;
}

static void expect_near(double found, double expected)
{
    BELOW(fabs(found - expected), 1e-12 * fabs(expected) + 1e-300);
}

typedef struct {
    const char *group, *name;
    double flops, bytes, sites; /* the last for one call, or 0 if it depends on iterations */
} known_row;

static void expect_counts(const json_t *report, known_row known)
{
    const json_t *row = find_row(report, known.group, known.name);
    cr_expect_eq(number_at(row, "flops_per_site"), known.flops, "%s", known.name);
    cr_expect_eq(number_at(row, "bytes_per_site"), known.bytes, "%s", known.name);
    if (known.sites > 0)
        expect_near(1e9 * number_at(row, "seconds") / number_at(row, "ns_per_site"), known.sites);
}

static void expect_shares(const json_t *report, const json_t *row)
{
    const bool is_double = !strcmp(text_at(row, "precision"), "double");
    const double peak =
        number_at(json_object_get(report, "flops"), is_double ? "double" : "single");
    const double site_seconds = 1e-9 * number_at(row, "ns_per_site");
    const double moving = number_at(row, "bytes_per_site") / number_at(report, "bandwidth");
    const double computing = number_at(row, "flops_per_site") / peak;
    expect_near(number_at(row, "bandwidth_share"), moving / site_seconds);
    expect_near(number_at(row, "flop_share"), computing / site_seconds);
    expect_near(number_at(row, "gflops"), 1e-9 * number_at(row, "flops_per_site") / site_seconds);
    expect_near(number_at(row, "share"), fmax(moving, computing) / site_seconds);
    cr_expect_str_eq(text_at(row, "limit"), computing > moving ? "flops" : "bandwidth");
}

Test(bench, every_group_reports_the_customary_counts)
{
    enum { V = 2 * 4 * 2 * 6 };
    const json_t *report = SUCCEEDS(BENCH "--lattice 2x4x2x6 --json").json;
    const known_row known[] = {
        {"kernels", "wilson hop single 1", 1320, 576, V / 2.0},
        {"kernels", "wilson hop double 8", 1320, 480, V * 4},
        {"kernels", "clover schur single 1", 2 * (1320 + 504) + 48, 1824, V / 2.0},
        {"kernels", "exp-clover apply double 1", 1320 + 504 + 48, 1920, V},
        {"kernels", "hisq hop half 1", 1146, 600, V / 2.0},
        {"kernels", "staggered hop single 1", 570, 432, V / 2.0},
        {"vectors", "vectors dot double 1", 96, 384, V},
        {"contractions", "contractions open-spin single 1", 384, 320, V},
        {"transfers", "transfers import-links single 1", 0, 576 + 288, V},
        {"links", "hisq fat7 double 1", 192 * 198, 2 * 576, V},
        {"forces", "forces wilson-force double 1", 52 * 198, 3 * 576, V},
        {"gauge", "gauge plaquette double 1", 12 * 198, 576, V},
        {"correlators", "correlators mesons double 12", 144 * 4 * 8, 2304, V},
        {"files", "files read-milc single 1", 0, 288 + 576, V},
        {"solvers", "hisq cg single 1", 2 * 1146 + 12 + 72, 2 * 1200 + 7 * 24, 0}};
    size_t i = 0;
    const json_t *row = NULL;
    for (size_t k = 0; k < sizeof known / sizeof known[0]; k++) {
        expect_counts(report, known[k]);
        json_array_foreach(json_object_get(report, known[k].group), i,
                           row) if (strcmp(text_at(row, "kernel"), "multigrid") != 0)
            expect_shares(report, row);
    }
    json_array_foreach(json_object_get(report, "solvers"), i,
                       row) if (strcmp(text_at(row, "kernel"), "lanczos") != 0)
        BELOW(number_at(row, "true_residual"), 1e-10);
    row = find_row(report, "solvers", "clover bicgstab half 1");
    expect_near(1e9 * number_at(row, "seconds") / number_at(row, "ns_per_site"),
                number_at(row, "iterations") * V / 2);
    cr_expect_eq(json_array_size(json_object_get(report, "skipped")), 0);
    cr_expect_str_eq(SUCCEEDS("ls | grep -c quarkline-bench; true").output, "0\n");
}

Test(bench, lists_choose_the_rows)
{
    const json_t *report =
        SUCCEEDS(BENCH "--lattice 2x2x2x2,4x2x2x2 --group kernels --action wilson,clover "
                       "--kernel hop --precision single,half --batch 3 --colours 2 "
                       "--representation adjoint --json")
            .json;
    cr_expect_eq(json_array_size(json_object_get(report, "kernels")), 4);
    cr_expect_null(json_object_get(report, "solvers"));
    expect_counts(report, (known_row){"kernels", "wilson hop single 3", 744, 192 + 96, 24});
}

Test(bench, bad_choices_are_refused_by_name)
{
    expect_refusal(shell(BENCH "--group kernels,force"), "--group 'force'");
    expect_refusal(shell(BENCH "--action hisq,"), "--action ''");
    expect_refusal(shell(BENCH "--batch 1,0"), "--batch '0'");
    expect_refusal(shell(BENCH "--lattice 4x4x4x4,4x4x4"), "--lattice '4x4x4'");
    expect_refusal(shell(BENCH "--lattice 4x4x4x4,4x4x4x3"), "even");
    expect_refusal(shell(BENCH "--action hisq --representation adjoint"), "does not apply");
    expect_refusal(shell(BENCH "--gauge q.milc --lattice 4x4x4x4"), "takes the place");
}

Test(bench, bench_contract_times_each_case)
{
    const outcome run = SUCCEEDS("quarkline bench-contract --lattice 2x2x2x2 --colours 2 --json");
    const json_t *rows = json_object_get(run.json, "kernels");
    cr_assert_eq(json_array_size(rows), 8);
    cr_expect_eq(number_at(json_array_get(rows, 0), "bytes_per_site"), 512);
    cr_expect_str_eq(text_at(run.json, "lattice"), "[2,2,2,2]");
}

#include "cli/bench/table.h"

#include <math.h>

static void print_limits(const bench_run *run)
{
    report_text(run->job->options,
                "limits      %s bandwidth %.1f GB/s; %.0f GF/s in double, %.0f in single\n",
                ql_lattice_device(run->job->lattice) == QL_DEVICE_CPU ? "read" : "copy",
                run->bandwidth / 1e9, run->flops[QL_DOUBLE] / 1e9, run->flops[QL_SINGLE] / 1e9);
}

/* Prints the columns that name the row, and files the same under `key`. */
static json_t *begin_row(bench_run *run, const bench_row *row, const char *key)
{
    const cli_options *options = run->job->options;
    const int *extents = run->job->extents;
    if (run->row_count++ == 0)
        print_limits(run);
    if (!run->has_heading)
        report_text(
            options,
            "\nlattice %dx%dx%dx%d\n%-14s %-18s %-9s %5s %10s %9s %7s %6s  share of limit\n",
            extents[0], extents[1], extents[2], extents[3], "action", "kernel", "precision",
            "batch", "ms", "ns/site", "GF/s", "B/site");
    run->has_heading = true;
    const char *action = row->action ? row->action->name : NULL;
    const char *precision = precision_names[row->precision];
    report_text(options, "%-14s %-18s %-9s %5d ", action ? action : run->group, row->kernel,
                precision, row->batch);
    json_t *object = json_pack("{so ss ss? ss ss si}", "lattice", report_extents(extents), "group",
                               run->group, "action", action, "kernel", row->kernel, "precision",
                               precision, "batch", row->batch);
    json_array_append_new(json_object_get(run->report, key), object);
    return object;
}

static void print_details(const cli_options *options, const json_t *details)
{
    const json_t *iterations = json_object_get(details, "iterations");
    if (iterations)
        report_text(options, "  %d iterations%s, set-up %.2f s",
                    (int)json_integer_value(iterations),
                    json_is_true(json_object_get(details, "converged")) ? "" : " (NOT converged)",
                    json_number_value(json_object_get(details, "setup_seconds")));
    report_text(options, "\n");
}

void bench_report_row(bench_run *run, const bench_row *row, double seconds)
{
    const cli_options *options = run->job->options;
    json_t *object = begin_row(run, row, run->group);
    const bool counted = row->cost.bytes > 0;
    const bench_cost cost = counted ? row->cost : (bench_cost){NAN, NAN};
    const double ns = 1e9 * seconds / (row->passes * job_volume(run->job));
    const double of_bandwidth = 1e9 * cost.bytes / ns / run->bandwidth;
    const double of_peak = 1e9 * cost.flops / ns / run->flops[row->precision != QL_DOUBLE];
    const double share = fmax(of_bandwidth, of_peak);
    const char *limit = !counted ? NULL : of_peak > of_bandwidth ? "flops" : "bandwidth";
    report_text(options, "%10.4f %9.2f", 1e3 * seconds, ns);
    if (counted)
        report_text(options, " %7.1f %6.0f %5.0f%% %s", cost.flops / ns, cost.bytes, 100 * share,
                    limit);
    print_details(options, row->details);
    const struct {
        const char *key;
        double value;
    } figures[] = {{"seconds", seconds},           {"ns_per_site", ns},
                   {"gflops", cost.flops / ns},    {"flops_per_site", cost.flops},
                   {"bytes_per_site", cost.bytes}, {"bandwidth_share", of_bandwidth},
                   {"flop_share", of_peak},        {"share", share}};
    for (size_t i = 0; i < sizeof figures / sizeof figures[0]; i++)
        json_object_set_new(object, figures[i].key, report_number(figures[i].value));
    json_object_set_new(object, "limit", json_pack("s?", limit));
    if (row->details)
        json_object_update(object, row->details);
}

void bench_report_skipped(bench_run *run, const bench_row *row, const char *reason)
{
    json_object_set_new(begin_row(run, row, "skipped"), "reason", report_string(reason));
    report_text(run->job->options, "skipped: %s\n", reason);
}

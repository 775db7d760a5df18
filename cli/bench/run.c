/* The order of a benchmark: the machine's limits, then each group on each lattice. */
#include "cli/bench/objects.h"

#include <string.h>

/* In the order of group_names. Solvers come last, since they thermalise the links. */
static ql_status (*const groups[])(bench_run *) = {
    bench_kernels, bench_vectors, bench_contractions, bench_transfers, bench_links,
    bench_forces,  bench_gauge,   bench_correlators,  bench_files,     bench_solvers};

/* A default run gives its largest lattice only these, which keeps it to about two minutes. */
enum { QUICK_GROUPS = 3 };

/* A lattice keeps the memory of its old fields, so each group gets a new one. */
static ql_status open_lattice(bench_run *run, const int extents[4])
{
    cli_job *job = run->job;
    const char *path = option_text(job->options, OPTION_GAUGE);
    bench_release_operator(run);
    job_release(job);
    if (!path) {
        memcpy(job->extents, extents, sizeof job->extents);
        return job_create_lattice(job);
    }
    QL_TRY(job_read_links(job, path));
    run->choices.colours = ql_links_colours(job->links);
    return QL_OK;
}

static ql_status run_lattice(bench_run *run, const int extents[4])
{
    run->has_heading = false;
    for (int i = 0; run->is_brief ? i < QUICK_GROUPS : group_names[i] != NULL; i++) {
        if (!bench_is_chosen(&run->choices, OPTION_GROUP, group_names[i]))
            continue;
        run->group = group_names[i];
        QL_TRY(open_lattice(run, extents));
        QL_TRY(groups[i](run));
    }
    return QL_OK;
}

static ql_status measure_limits(bench_run *run)
{
    ql_lattice *lattice = run->job->lattice;
    QL_TRY(ql_lattice_measure_bandwidth(lattice, &run->bandwidth));
    for (int precision = QL_DOUBLE; precision <= QL_SINGLE; precision++)
        QL_TRY(ql_lattice_measure_flops(lattice, precision, &run->flops[precision]));
    json_object_set_new(run->report, "bandwidth", report_number(run->bandwidth));
    json_object_set_new(run->report, "flops",
                        json_pack("{so so}", "double", report_number(run->flops[QL_DOUBLE]),
                                  "single", report_number(run->flops[QL_SINGLE])));
    return QL_OK;
}

/* Every lattice that was asked for is tried first, so that a bad one costs no wait. */
static ql_status check_lattices(bench_run *run)
{
    for (int i = run->choices.lattice_count - 1; i >= 0; i--)
        QL_TRY(open_lattice(run, run->choices.lattices[i]));
    return run->job->lattice ? QL_OK : open_lattice(run, (const int[]){16, 16, 16, 32});
}

/* Many ranks cannot share the smallest default lattices, and those are then left out. */
static ql_status run_lattices(bench_run *run, bool defaults)
{
    const bench_choices *choices = &run->choices;
    const int count = option_text(choices->options, OPTION_GAUGE) ? 1 : choices->lattice_count;
    for (int i = 0; i < count; i++) {
        const bool largest = i == count - 1;
        if (defaults && !largest && open_lattice(run, choices->lattices[i]) == QL_ERROR_ARGUMENT)
            continue;
        run->is_brief = defaults && largest && !option_text(choices->options, OPTION_GROUP) &&
                        !option_text(choices->options, OPTION_KERNEL) &&
                        !option_text(choices->options, OPTION_ACTION);
        QL_TRY(run_lattice(run, choices->lattices[i]));
    }
    return QL_OK;
}

ql_status bench_run_all(bench_run *run)
{
    bench_choices *choices = &run->choices;
    QL_TRY(bench_read_choices(run->job->options, choices));
    const bool defaults = !choices->lattice_count && !option_text(choices->options, OPTION_GAUGE);
    QL_TRY(check_lattices(run));
    bench_choose_defaults(choices, ql_lattice_device(run->job->lattice));
    QL_TRY(measure_limits(run));
    for (int i = 0; group_names[i]; i++)
        if (bench_is_chosen(choices, OPTION_GROUP, group_names[i]))
            json_object_set_new(run->report, group_names[i], json_array());
    json_object_set_new(run->report, "skipped", json_array());
    QL_TRY(run_lattices(run, defaults));
    QL_REQUIRE(
        run->row_count > 0,
        "no row has all of the --group, --action, --kernel, --precision and --colours given");
    report_text(choices->options, "\n");
    return QL_OK;
}

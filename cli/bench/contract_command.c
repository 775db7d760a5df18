/* One group of `bench` on one lattice. */
#include "cli/bench/bench.h"

static const struct argp_option bench_options[] = {
    {"lattice", OPTION_LATTICE, "XxYxZxT", 0, "The lattice (24x24x24x48)", 2},
    {"colours", OPTION_COLOURS, "D", 0, "The fields' colour dimension (3)", 2},
    {0}};

static ql_status bench(cli_job *job)
{
    bench_run run = {.job = job, .report = json_object()};
    const ql_status status = bench_run_all(&run);
    if (status == QL_OK)
        report_run(job->options, job->lattice,
                   json_pack("{so sf sO}", "lattice", report_extents(job->extents), "bandwidth",
                             run.bandwidth, "kernels", json_object_get(run.report, run.group)));
    json_decref(run.report);
    return status;
}

static int run(const cli_options *options)
{
    cli_options chosen = *options;
    chosen.given[OPTION_GROUP - OPTION_FIRST] = "contractions";
    if (!option_text(options, OPTION_LATTICE))
        chosen.given[OPTION_LATTICE - OPTION_FIRST] = "24x24x24x48";
    return job_run(&chosen, bench);
}

CLI_COMMAND bench_contract_command = {
    .name = "bench-contract",
    .help = "Time site-wise contractions, as bench --group contractions does\vExample:\n"
            "  quarkline bench-contract --lattice 16x16x16x32",
    .options = bench_options,
    .run = run};

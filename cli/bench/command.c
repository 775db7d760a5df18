#include "cli/bench/bench.h"

static const struct argp_option bench_options[] = {
    {NULL, 0, NULL, 0, "The rows; each of these takes a list, separated by commas:", 1},
    {"group", OPTION_GROUP, "NAMES", 0,
     "kernels, vectors, contractions, transfers, links, forces, gauge, correlators, files, solvers "
     "(all)",
     1},
    {"lattice", OPTION_LATTICE, "XxYxZxT", 0, "Extents (five lattices that suit the device)", 1},
    {"action", OPTION_ACTION, "NAMES", 0,
     "wilson, clover, hisq, staggered, twisted-mass, twisted-clover, exp-clover, asqtad (all)", 1},
    {"kernel", OPTION_KERNEL, "NAMES", 0, "As in the table's second column (all)", 1},
    {"precision", OPTION_PRECISION, "NAMES", 0, "double, single, half (all)", 1},
    {"batch", OPTION_BATCH, "N", 0, "Right-hand sides (1 and 8; on a GPU 1 and 12)", 1},
    {NULL, 0, NULL, 0, "What they work on:", 2},
    {"gauge", OPTION_GAUGE, "FILE", 0, "Links, in place of a short heat bath at beta 6.0", 2},
    {"sweeps", OPTION_SWEEPS, "N", 0, "Of that heat bath, before the solvers (8)", 2},
    {"colours", OPTION_COLOURS, "N", 0, "Of the gauge group; leaves out what needs SU(3) (3)", 2},
    {"representation", OPTION_REPRESENTATION, "NAME", 0, "For Wilson-type actions (fundamental)",
     2},
    {"kappa", OPTION_KAPPA, "K", 0, "For Wilson-type actions (0.13)", 2},
    {"csw", OPTION_CSW, "C", 0, "The clover coefficient (1.769)", 2},
    {"mass", OPTION_MASS, "M", 0, "For staggered actions (0.1)", 2},
    {"tol", OPTION_TOL, "T", 0, "The solvers' true residual (1e-10)", 2},
    {"seconds", OPTION_SECONDS, "S", 0, "For how long to repeat each row (0.05)", 2},
    {0}};

static ql_status bench(cli_job *job)
{
    bench_run run = {.job = job, .report = json_object()};
    const ql_status status = bench_run_all(&run);
    if (status == QL_OK)
        report_run(job->options, job->lattice, json_incref(run.report));
    json_decref(run.report);
    return status;
}

static int run(const cli_options *options)
{
    return job_run(options, bench);
}

CLI_COMMAND bench_command = {
    .name = "bench",
    .help = "Time the library against this machine's bandwidth and flop limits\vTimes are medians. "
            "A row's limit is the longer of the times that its bytes and its operations must take; "
            "a lattice that fits in cache can beat it. A default run takes about two minutes.\n\n"
            "Example:\n"
            "  quarkline bench --lattice 24x24x24x48 --group kernels --action hisq",
    .options = bench_options,
    .run = run};

#include "cli/job_links.h"

static const struct argp_option generate_options[] = {
    {"lattice", OPTION_LATTICE, "XxYxZxT", 0, "The extents, all even", 2},
    {"beta", OPTION_BETA, "B", 0, "The coupling of the Wilson gauge action", 2},
    {"seed", OPTION_SEED, "S", 0, "Names the random numbers (1)", 2},
    {"sweeps", OPTION_SWEEPS, "N", 0, "Sweeps from unit links (100)", 2},
    {"over-relaxations", OPTION_OVER_RELAXATIONS, "N", 0, "Passes in each sweep (4)", 2},
    {"out", OPTION_OUT, "FILE", 0, "Where to write the links", 2},
    {"format", OPTION_FORMAT, WRITABLE_FORMATS, 0, "Its format (by FILE's extension, else npy)", 2},
    {0}};

static ql_status read_options(cli_job *job, ql_heat_bath *sweep, int *sweeps, const char **format)
{
    const cli_options *options = job->options;
    QL_TRY(option_require(options, OPTION_LATTICE));
    QL_TRY(option_require(options, OPTION_BETA));
    QL_TRY(option_require(options, OPTION_OUT));
    QL_TRY(option_lattice(options, OPTION_LATTICE, job->extents));
    QL_TRY(option_numbers(options, OPTION_BETA, 1, &sweep->beta));
    QL_TRY(option_seed(options, OPTION_SEED, &sweep->seed));
    QL_TRY(option_integer(options, OPTION_SWEEPS, 0, sweeps));
    QL_TRY(option_integer(options, OPTION_OVER_RELAXATIONS, 0, &sweep->over_relaxations));
    return job_choose_format(job, option_text(options, OPTION_OUT), format);
}

static ql_status generate(cli_job *job)
{
    ql_heat_bath sweep = {.seed = 1, .over_relaxations = 4};
    int sweeps = 100;
    const char *format = "npy";
    QL_TRY(read_options(job, &sweep, &sweeps, &format));
    QL_TRY(job_create_links(job, 3));
    for (; sweep.sweep < (uint32_t)sweeps; sweep.sweep++) {
        report_progress("sweep %u of %d", sweep.sweep + 1, sweeps);
        QL_TRY(ql_gauge_heat_bath(job->links, sweep));
    }
    ql_plaquette plaquette;
    QL_TRY(ql_gauge_plaquette(job->links, &plaquette));
    QL_TRY(gauge_file_write(job->options->ranks, option_text(job->options, OPTION_OUT), format,
                            job->extents, job->links, plaquette.all));
    report_text(job->options, "plaquette   %.12f after %d sweeps\n", plaquette.all, sweeps);
    report_run(job->options, job->lattice,
               json_pack("{so si ss}", "plaquette", report_number(plaquette.all), "sweeps", sweeps,
                         "format", format));
    return QL_OK;
}

static int run(const cli_options *options)
{
    return job_run(options, generate);
}

CLI_COMMAND generate_command = {
    .name = "generate",
    .help = "Make a quenched SU(3) configuration by heat bath\vExample:\n"
            "  quarkline generate --lattice 8x8x8x16 --beta 6.0 --seed 1 --out q.milc",
    .options = generate_options,
    .run = run};

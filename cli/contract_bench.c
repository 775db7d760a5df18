#include "cli/job.h"

#include <quarkline/contract.h>

static const struct argp_option bench_options[] = {
    {"lattice", OPTION_LATTICE, "XxYxZxT", 0, "The lattice (24x24x24x48)", 2},
    {"colours", OPTION_COLOURS, "D", 0, "The fields' colour dimension (3)", 2},
    {0}};

static const struct {
    const char *name;
    ql_site_contraction how;
} cases[] = {{"open-spin", {.kind = QL_CONTRACT_OPEN_SPIN}},
             {"gamma5", {.kind = QL_CONTRACT_OPEN_SPIN_GAMMA5}},
             {"add", {.mode = QL_RESULT_ADD}},
             {"insertions", {.kind = QL_CONTRACT_INSERTIONS}}};

typedef struct {
    double bandwidth;
    ql_field *right;
    ql_site_contraction how;
    json_t *rows;
} bench_run;

static ql_status contract_once(const cli_job *job, const void *context)
{
    const bench_run *run = context;
    return ql_contract_sites(job->result, job->source, run->right, run->how);
}

static ql_status make_fields(cli_job *job, bench_run *run, ql_field_shape shape)
{
    ql_field **fields[] = {&job->source, &run->right, &job->result};
    for (int i = 0; i < 3; i++) {
        if (fields[i] == &job->result)
            shape = (ql_field_shape){1, QL_GAMMA_COUNT, 1, QL_ALL_SITES, shape.precision};
        ql_field_destroy(*fields[i]);
        QL_TRY(ql_field_create(job->lattice, shape, fields[i]));
        QL_TRY(ql_source_fill(*fields[i], (ql_source){.kind = QL_SOURCE_Z2_VOLUME, .seed = i}));
    }
    return QL_OK;
}

static ql_status measure(cli_job *job, bench_run *run, ql_field_shape shape)
{
    const char *precision = shape.precision == QL_DOUBLE ? "double" : "single";
    QL_TRY(make_fields(job, run, shape));
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        double seconds = 0;
        run->how = cases[i].how;
        QL_TRY(job_median_seconds(job, contract_once, run, &seconds));
        const int results = QL_GAMMA_COUNT * (run->how.mode == QL_RESULT_STORE ? 1 : 2);
        const double bytes = (2 * shape.spins * shape.colours + results) * (16 >> shape.precision);
        const double ns = 1e9 * seconds / job_volume(job);
        const double share = 1e9 * bytes / ns / run->bandwidth;
        report_text(job->options, "%-11s %-9s %8.2f %6.0f %7.0f%%\n", cases[i].name, precision, ns,
                    bytes, 100 * share);
        json_array_append_new(run->rows,
                              json_pack("{ss ss sf sf sf}", "kernel", cases[i].name, "precision",
                                        precision, "ns_per_site", ns, "bytes_per_site", bytes,
                                        "bandwidth_share", share));
    }
    return QL_OK;
}

static ql_status bench_precisions(cli_job *job, bench_run *run)
{
    ql_field_shape shape = {4, 3, 1, QL_ALL_SITES, QL_DOUBLE};
    for (int mu = 0; mu < 4; mu++)
        job->extents[mu] = mu < 3 ? 24 : 48;
    QL_TRY(option_lattice(job->options, OPTION_LATTICE, job->extents));
    QL_TRY(option_integer(job->options, OPTION_COLOURS, 1, &shape.colours));
    QL_TRY(job_create_lattice(job));
    QL_TRY(ql_lattice_measure_bandwidth(job->lattice, &run->bandwidth));
    report_text(job->options, "bandwidth %.1f GB/s\n%-11s %-9s %8s %6s %8s\n", run->bandwidth / 1e9,
                "kernel", "precision", "ns/site", "B/site", "of limit");
    for (; shape.precision <= QL_SINGLE; shape.precision++)
        QL_TRY(measure(job, run, shape));
    report_run(job->options, job->lattice,
               json_pack("{so sf sO}", "lattice", report_extents(job->extents), "bandwidth",
                         run->bandwidth, "kernels", run->rows));
    return QL_OK;
}

static ql_status bench(cli_job *job)
{
    bench_run run = {.rows = json_array()};
    const ql_status status = bench_precisions(job, &run);
    ql_field_destroy(run.right);
    json_decref(run.rows);
    return status;
}

static int run(const cli_options *options)
{
    return job_run(options, bench);
}

CLI_COMMAND bench_contract_command = {
    .name = "bench-contract",
    .help = "Time site-wise contractions against the memory bandwidth\vTimes are medians. B/site "
            "counts each operand read and each result written once.\n\nExample:\n"
            "  quarkline bench-contract --lattice 16x16x16x32",
    .options = bench_options,
    .run = run};

#include "cli/job.h"
#include "formats/stored_field.h"

#include <math.h>
#include <quarkline/gauge.h>
#include <stdlib.h>
#include <string.h>

static const struct argp_option bench_options[] = {
    {"lattice", OPTION_LATTICE, "XxYxZxT", 0, "One lattice (8^4, 16^3x32 and 24^3x48)", 2},
    {"action", OPTION_ACTION, "NAME", 0, "One of wilson, clover, hisq and staggered (all)", 2},
    {"colours", OPTION_COLOURS, "N", 0, "Of the gauge group, for wilson and clover (3)", 2},
    {"representation", OPTION_REPRESENTATION, "NAME", 0, "For wilson and clover (fundamental)", 2},
    {"batch", OPTION_BATCH, "N", 0, "One number of right-hand sides (1 and 8)", 2},
    {0}};

static const char *const action_names[] = {"wilson", "clover", "hisq", "staggered", NULL};
enum { WILSON, CLOVER, HISQ };
static const char *const precision_names[] = {"double", "single", "half"};

typedef struct {
    int action, batch;
    ql_precision precision;
    bool schur;
} bench_case;

typedef struct {
    cli_job *job;
    int action, batch; /* -1 and 0 for all */
    int colours;
    const char *representation;
    double bandwidth;
    json_t *rows;
} bench_run;

static ql_status run_kernel(const cli_job *job, const void *schur)
{
    return *(const bool *)schur
               ? ql_operator_schur(job->op, false, QL_EVEN, job->result, job->source)
               : ql_operator_hop(job->op, false, QL_EVEN, job->result, 1, job->source, 0, NULL);
}

static ql_status make_noise(const cli_job *job, size_t reals, float **out)
{
    *out = malloc(reals * sizeof **out);
    QL_TRY(job_have_memory(job->options, *out));
    for (size_t i = 0; i < reals; i++)
        (*out)[i] = (float)drand48() - 0.5F;
    return QL_OK;
}

static ql_status make_fields(cli_job *job, bench_case which)
{
    ql_field_shape shape = ql_operator_field_shape(job->op);
    shape.count = which.batch;
    shape.precision = which.precision;
    ql_field_destroy(job->source);
    ql_field_destroy(job->result);
    job->result = NULL;
    QL_TRY(ql_field_create(job->lattice, shape, &job->source));
    shape.sites = QL_EVEN;
    QL_TRY(ql_field_create(job->lattice, shape, &job->result));
    float *noise = NULL;
    ql_status status = make_noise(job, 2 * job_vector_numbers(job), &noise);
    for (int index = 0; index < which.batch && status == QL_OK; index++)
        status =
            ql_field_import(job->source, index, noise, (ql_host_layout){.precision = QL_SINGLE});
    free(noise);
    return status;
}

typedef struct {
    double flops, reals;
} site_cost;

/* For each output site: the customary flop count, and the fewest real numbers to move, with two
 * rows for an SU(3) matrix. The Schur operator is two hops, the second of which also reads the
 * input. */
static site_cost cost_of(const bench_run *run, bench_case which)
{
    const ql_field_shape shape = ql_operator_field_shape(run->job->op);
    const double d = shape.colours, vector = 2 * shape.spins * d, hops = which.schur ? 2 : 1;
    const bool real = which.action < HISQ && !strcmp(run->representation, "adjoint");
    site_cost hop = {1146, 16 * 18};
    if (which.action != HISQ)
        hop = (site_cost){which.action > HISQ ? 570 : (real ? 64 : 128) * d * d + 56 * d,
                          8 * (real     ? d * d
                               : d == 3 ? 12
                                        : 2 * d * d)};
    if (which.action == CLOVER && which.schur)
        hop = (site_cost){hop.flops + 64 * d * d - 24 * d, hop.reals + 8 * d * d};
    return (site_cost){hops * hop.flops + which.schur * 2 * vector,
                       hops * (hop.reals / which.batch + 2 * vector) + which.schur * vector};
}

static ql_status measure(bench_run *run, bench_case which)
{
    const cli_job *job = run->job;
    const char *action = action_names[which.action], *kernel = which.schur ? "schur" : "hop";
    const char *precision = precision_names[which.precision];
    report_progress("%s %s in %s precision", action, kernel, precision);
    double seconds = 0;
    QL_TRY(job_median_seconds(job, run_kernel, &which.schur, &seconds));
    const site_cost cost = cost_of(run, which);
    const double flops = cost.flops, bytes = cost.reals * (8 >> which.precision);
    const double ns = 1e9 * seconds / (job_volume(job) / 2 * which.batch);
    const double share = 1e9 * bytes / ns / run->bandwidth;
    report_text(job->options, "%-10s %-6s %-9s %5d %10.4f %8.2f %8.1f %6.0f %7.0f%%\n", action,
                kernel, precision, which.batch, 1e3 * seconds, ns, flops / ns, bytes, 100 * share);
    json_array_append_new(run->rows,
                          json_pack("{so ss ss ss si sf sf sf sf sf}", "lattice",
                                    report_extents(job->extents), "action", action, "kernel",
                                    kernel, "precision", precision, "batch", which.batch, "seconds",
                                    seconds, "ns_per_site", ns, "gflops", flops / ns,
                                    "bytes_per_site", bytes, "bandwidth_share", share));
    return QL_OK;
}

static ql_status bench_action(bench_run *run, int action)
{
    cli_job *job = run->job;
    ql_operator_destroy(job->op);
    ql_setting settings[] = {{"links", .links = job->links},
                             {"representation", .text = run->representation},
                             {"csw", .value = {1}},
                             {0}};
    if (action != CLOVER)
        settings[action == WILSON ? 2 : 1].name = NULL;
    QL_TRY(ql_operator_create(job->lattice, action_names[action], settings, &job->op));
    for (bench_case which = {.action = action}; which.precision <= QL_HALF; which.precision++) {
        which.batch = run->batch ? run->batch : 1;
        QL_TRY(make_fields(job, which));
        for (int schur = action == CLOVER; schur < 2; schur++) {
            which.schur = schur;
            QL_TRY(measure(run, which));
        }
        if (run->batch || which.precision == QL_DOUBLE)
            continue;
        which = (bench_case){action, 8, which.precision, action == CLOVER};
        QL_TRY(make_fields(job, which));
        QL_TRY(measure(run, which));
    }
    return QL_OK;
}

/* A kernel's time depends on the links only through whether they are SU(3), or real. */
static ql_status make_links(cli_job *job, int colours)
{
    QL_TRY(job_create_links(job, colours));
    if (colours == 3)
        return ql_gauge_heat_bath(job->links, (ql_heat_bath){.beta = 6});
    float *noise = NULL;
    ql_status status = make_noise(
        job, block_volume(ql_lattice_block(job->lattice)) * 8 * colours * colours, &noise);
    if (status == QL_OK)
        status = ql_links_import(job->links, noise, (ql_host_layout){.precision = QL_SINGLE});
    free(noise);
    return status;
}

static ql_status bench_lattice(bench_run *run, const int extents[4])
{
    cli_job *job = run->job;
    job_release(job);
    memcpy(job->extents, extents, sizeof job->extents);
    QL_TRY(make_links(job, run->colours));
    QL_TRY(ql_lattice_measure_bandwidth(job->lattice, &run->bandwidth));
    report_text(job->options, "lattice %dx%dx%dx%d, %s bandwidth %.1f GB/s\n", extents[0],
                extents[1], extents[2], extents[3],
                ql_lattice_device(job->lattice) == QL_DEVICE_CPU ? "read" : "copy",
                run->bandwidth / 1e9);
    report_text(job->options, "%-10s %-6s %-9s %5s %10s %8s %8s %6s %8s\n", "action", "kernel",
                "precision", "batch", "ms", "ns/site", "GF/s", "B/site", "of limit");
    for (int action = 0; action_names[action]; action++)
        if (run->action < 0 ? action < HISQ ||
                                  (run->colours == 3 && !strcmp(run->representation, "fundamental"))
                            : run->action == action)
            QL_TRY(bench_action(run, action));
    report_text(job->options, "\n");
    return QL_OK;
}

static ql_status bench_lattices(bench_run *run)
{
    const cli_options *options = run->job->options;
    int lattices[][4] = {{8, 8, 8, 8}, {16, 16, 16, 32}, {24, 24, 24, 48}};
    QL_TRY(option_lattice(options, OPTION_LATTICE, lattices[0]));
    QL_TRY(option_choice(options, OPTION_ACTION, action_names, &run->action));
    QL_TRY(option_integer(options, OPTION_BATCH, 1, &run->batch));
    QL_TRY(option_integer(options, OPTION_COLOURS, 1, &run->colours));
    if (option_text(options, OPTION_REPRESENTATION))
        run->representation = option_text(options, OPTION_REPRESENTATION);
    QL_REQUIRE(run->action < HISQ || !strcmp(run->representation, "fundamental"),
               "--representation does not apply to the action %s", action_names[run->action]);
    for (int i = 0; i < (option_text(options, OPTION_LATTICE) ? 1 : 3); i++)
        QL_TRY(bench_lattice(run, lattices[i]));
    report_run(options, run->job->lattice,
               json_pack("{sf sO}", "bandwidth", run->bandwidth, "kernels", run->rows));
    return QL_OK;
}

static ql_status bench(cli_job *job)
{
    bench_run run = {.job = job,
                     .action = -1,
                     .colours = 3,
                     .representation = "fundamental",
                     .rows = json_array()};
    const ql_status status = bench_lattices(&run);
    json_decref(run.rows);
    return status;
}

static int run(const cli_options *options)
{
    return job_run(options, bench);
}

CLI_COMMAND bench_command = {
    .name = "bench",
    .help = "Time the kernels against this machine's memory bandwidth\vTimes are medians, for each "
            "output site and right-hand side. The limit is the time that B/site takes at the "
            "bandwidth measured; a lattice that fits in cache can beat it.\n\nExample:\n"
            "  quarkline bench --lattice 24x24x24x48 --action hisq",
    .options = bench_options,
    .run = run};

#include "cli/job_links.h"

static const struct argp_option info_options[] = {IGNORE_PLAQUETTE_OPTION, {0}};

static json_t *report_checks(const cli_options *options, const gauge_file *header)
{
    const char *const names[] = {"checksum", "plaquette", "link_trace"};
    const bool made[] = {header->has_checksum, header->plaquette.stored, header->link_trace.stored};
    json_t *checks = json_array();
    report_text(options, "verified   ");
    for (int i = 0; i < 3; i++)
        if (made[i]) {
            report_text(options, " %s", names[i]);
            json_array_append_new(checks, json_string(names[i]));
        }
    report_text(options, "%s\n", json_array_size(checks) ? "" : " nothing but the size");
    return checks;
}

static ql_status describe(cli_job *job)
{
    gauge_file header;
    ql_plaquette plaquette = {0};
    QL_TRY(job_read_gauge_file(job, job->options->operands[0], &header, &plaquette));
    const int *extents = job->extents;
    const char *precision = header.links.precision == QL_DOUBLE ? "double" : "single";
    report_text(job->options,
                "format      %s (%s precision)\nlattice     %dx%dx%dx%d\ncolours     %d\n"
                "plaquette   %.12f (spatial %.12f, temporal %.12f)\n",
                job->format, precision, extents[0], extents[1], extents[2], extents[3],
                header.colours, plaquette.all, plaquette.spatial, plaquette.temporal);
    json_t *checks = report_checks(job->options, &header);
    report_run(job->options, job->lattice,
               json_pack("{ss ss so si so so so so}", "format", job->format, "precision", precision,
                         "lattice", report_extents(extents), "colours", header.colours, "plaquette",
                         report_number(plaquette.all), "spatial_plaquette",
                         report_number(plaquette.spatial), "temporal_plaquette",
                         report_number(plaquette.temporal), "verified", checks));
    return QL_OK;
}

static int run(const cli_options *options)
{
    return job_run(options, describe);
}

CLI_COMMAND info_command = {
    .name = "info",
    .operands = "FILE",
    .help = "Describe and verify a gauge file\vFILE is MILC, ILDG, SciDAC, NERSC, openQCD, HiRep "
            "or .npy, whatever its name.\n\nExample:\n  quarkline info q.milc",
    .options = info_options,
    .run = run};

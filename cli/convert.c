#include "cli/job_links.h"

static const struct argp_option convert_options[] = {
    {"format", OPTION_FORMAT, WRITABLE_FORMATS, 0, "The format of OUT (by its extension)", 2},
    {"reunitarise", OPTION_REUNITARISE, NULL, 0, "Project the links on to SU(3), as MILC does", 2},
    IGNORE_PLAQUETTE_OPTION,
    {0}};

static ql_status convert(cli_job *job)
{
    const cli_options *options = job->options;
    const char *in = options->operands[0], *out = options->operands[1], *format = NULL;
    QL_TRY(job_choose_format(job, out, &format));
    QL_REQUIRE(format, "--format is missing, and the name %s implies none of " WRITABLE_FORMATS,
               out);
    QL_TRY(output_check(options->ranks, out));
    gauge_file header;
    ql_plaquette plaquette = {0};
    const bool projects = option_text(options, OPTION_REUNITARISE),
               measures = gauge_format_stores_plaquette(format);
    QL_TRY(job_read_gauge_file(job, in, &header, measures && !projects ? &plaquette : NULL));
    if (projects)
        QL_TRY(ql_gauge_reunitarise(job->links));
    if (projects && measures)
        QL_TRY(ql_gauge_plaquette(job->links, &plaquette));
    QL_TRY(gauge_file_write(options->ranks, out, format, job->extents, job->links, plaquette.all));
    report_json(options,
                json_pack("{ss ss so si}", "format", format, "input_format", job->format, "lattice",
                          report_extents(job->extents), "colours", header.colours));
    return QL_OK;
}

static int run(const cli_options *options)
{
    return job_run(options, convert);
}

CLI_COMMAND convert_command = {
    .name = "convert",
    .operands = "IN OUT",
    .help = "Rewrite a gauge file in another format\vMILC files hold single precision, and the "
            "others double.\n\nExample:\n  quarkline convert q.milc q.lime --format ildg",
    .options = convert_options,
    .run = run};

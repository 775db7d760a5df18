#include "cli/job.h"

#include <quarkline/gauge.h>

static ql_status describe(cli_job *job)
{
    ql_plaquette plaquette;
    QL_TRY(job_read_links(job, job->options->operands[0]));
    QL_TRY(ql_gauge_plaquette(job->links, &plaquette));
    const int *extents = job->extents, colours = ql_links_colours(job->links);
    report_text(job->options,
                "format      %s\nlattice     %dx%dx%dx%d\ncolours     %d\n"
                "plaquette   %.12f (spatial %.12f, temporal %.12f)\n",
                job->format, extents[0], extents[1], extents[2], extents[3], colours, plaquette.all,
                plaquette.spatial, plaquette.temporal);
    report_run(job->options, job->lattice,
               json_pack("{ss so si so so so}", "format", job->format, "lattice",
                         report_extents(extents), "colours", colours, "plaquette",
                         report_number(plaquette.all), "spatial_plaquette",
                         report_number(plaquette.spatial), "temporal_plaquette",
                         report_number(plaquette.temporal)));
    return QL_OK;
}

static int run(const cli_options *options)
{
    return job_run(options, describe);
}

CLI_COMMAND info_command = {
    .name = "info",
    .operands = "FILE",
    .help = "Describe and verify a gauge file\vExample:\n  quarkline info q.milc",
    .run = run};

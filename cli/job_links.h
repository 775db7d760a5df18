/* Gauge files, for the subcommands that describe or write them. */
#ifndef QL_CLI_JOB_LINKS_H
#define QL_CLI_JOB_LINKS_H

#include "cli/job.h"
#include "formats/gauge_file.h"

#include <quarkline/gauge.h>

#define WRITABLE_FORMATS "milc|ildg|nersc|npy"
#define IGNORE_PLAQUETTE_OPTION                                                                    \
    {                                                                                              \
        "ignore-plaquette", OPTION_IGNORE_PLAQUETTE, NULL, 0,                                      \
            "Accept links that lack the stored plaquette, as with some boundary conditions", 2     \
    }

/* Like job_read_links. Also gives the file's header, whose pointers are no longer valid, and the
 * plaquette unless that is NULL. */
ql_status job_read_gauge_file(cli_job *job, const char *path, gauge_file *header,
                              ql_plaquette *plaquette);

/* From --format, or else the extension of `path`. Without either, *format is left alone. */
ql_status job_choose_format(const cli_job *job, const char *path, const char **format);

#endif

/* What the command prints: results on standard output, errors and progress on standard error. */
#ifndef QL_CLI_REPORT_H
#define QL_CLI_REPORT_H

#include "cli/options.h"

#include <jansson.h>

double seconds_now(void);

/* Silences everything here. */
void report_nothing(void);

/* From --log and --profile. */
ql_status report_start_monitoring(const cli_options *options);

void report_problem(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Prints the library's message if `status` is a failure. Returns the exit status. */
int report_status(ql_status status);

/* Rewrites one line, a few times a second, if standard error is a terminal. */
bool report_shows_progress(void);
void report_progress(const char *format, ...) __attribute__((format(printf, 1, 2)));
void report_progress_end(void);

/* Prints text, unless --json was given. */
void report_text(const cli_options *options, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Takes over `object` and prints it, if --json was given. */
void report_json(const cli_options *options, json_t *object);

/* The same, after adding the device, the plugins loaded and any profile; without --json, prints
 * those. Collective. */
void report_run(const cli_options *options, ql_lattice *lattice, json_t *object);

/* JSON has no infinity or NaN, and its strings are UTF-8: these give null for what it lacks. */
json_t *report_number(double value);
json_t *report_string(const char *text);
json_t *report_extents(const int extents[4]);

#endif

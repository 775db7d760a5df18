#include "cli/report.h"

#include "cli/command.h"

#include <math.h>
#include <quarkline/monitor.h>
#include <stdarg.h>
#include <time.h>
#include <unistd.h>

#define CLEAR_LINE "\r\033[K"

static bool progress_shown, silent;

void report_nothing(void)
{
    silent = true;
}

double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

bool report_shows_progress(void)
{
    return !silent && isatty(STDERR_FILENO);
}

void report_progress(const char *format, ...)
{
    static double next_time;
    const double now = seconds_now();
    if (now < next_time)
        return;
    next_time = now + 0.1;
    if (!report_shows_progress())
        return;
    va_list arguments;
    va_start(arguments, format);
    fputs(CLEAR_LINE, stderr);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    progress_shown = true;
}

void report_progress_end(void)
{
    if (progress_shown)
        fputs(CLEAR_LINE, stderr);
    progress_shown = false;
}

void report_problem(const char *format, ...)
{
    if (silent)
        return;
    va_list arguments;
    va_start(arguments, format);
    fputs("quarkline: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
}

static void show_log_line(void *context, ql_log_level level, const char *line)
{
    (void)context;
    report_progress_end();
    report_problem("%s%s", level == QL_LOG_WARNING ? "warning: " : "", line);
}

ql_status report_start_monitoring(const cli_options *options)
{
    static const char *const levels[] = {"off", "warning", "info", "debug", NULL};
    int level = -1;
    const ql_status status = option_choice(options, OPTION_LOG, levels, &level);
    if (level >= 0)
        ql_log_set_level(level);
    ql_log_set_callback(show_log_line, NULL);
    if (option_text(options, OPTION_PROFILE))
        ql_profile_enable(true);
    return status;
}

int report_status(ql_status status)
{
    report_progress_end();
    if (status == QL_OK)
        return 0;
    report_problem("%s", ql_last_error());
    return EXIT_BAD_INPUT;
}

void report_text(const cli_options *options, const char *format, ...)
{
    report_progress_end();
    if (silent || option_text(options, OPTION_JSON))
        return;
    va_list arguments;
    va_start(arguments, format);
    vprintf(format, arguments);
    va_end(arguments);
}

void report_json(const cli_options *options, json_t *object)
{
    report_progress_end();
    if (!silent && option_text(options, OPTION_JSON)) {
        json_dumpf(object, stdout, 0);
        putchar('\n');
    }
    json_decref(object);
}

static void add_plugin_name(void *names, const ql_plugin_info *plugin)
{
    json_array_insert_new(names, 0, report_string(plugin->name));
}

static void report_profile(const cli_options *options, ql_lattice *lattice, json_t *object)
{
    ql_profile profile;
    if (ql_lattice_profile(lattice, &profile) != QL_OK || profile.ranks == 0)
        return;
    char text[QL_PROFILE_TEXT];
    ql_profile_describe(&profile, text);
    report_text(options, "\n%s", text);
    json_t *phases = json_object();
    for (ql_phase phase = 0; phase < QL_PHASE_COUNT; phase++)
        json_object_set_new(phases, ql_phase_name(phase),
                            json_pack("{sf sf}", "mean", profile.mean_seconds[phase], "most",
                                      profile.most_seconds[phase]));
    json_object_set_new(object, "profile", phases);
}

void report_run(const cli_options *options, ql_lattice *lattice, json_t *object)
{
    const char *device = device_names[ql_lattice_device(lattice)];
    const char *description = ql_lattice_device_description(lattice);
    json_t *plugins = json_array();
    ql_plugins_visit_loaded(add_plugin_name, plugins);
    int grid[4];
    ql_lattice_grid(lattice, grid);
    if (ql_ranks_count(options->ranks) > 1)
        report_text(options, "ranks       %dx%dx%dx%d\n", grid[0], grid[1], grid[2], grid[3]);
    json_object_set_new(object, "grid", report_extents(grid));
    report_text(options, "device      %s (%s)\nplugins    ", device, description);
    for (size_t i = 0; i < json_array_size(plugins); i++)
        report_text(options, " %s", json_string_value(json_array_get(plugins, i)));
    report_text(options, "\n");
    json_object_set_new(object, "device", json_string(device));
    json_object_set_new(object, "device_description", report_string(description));
    json_object_set_new(object, "plugins", plugins);
    report_profile(options, lattice, object);
    report_json(options, object);
}

json_t *report_number(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

json_t *report_string(const char *text)
{
    json_t *string = json_string(text);
    return string ? string : json_null();
}

json_t *report_extents(const int extents[4])
{
    return json_pack("[iiii]", extents[0], extents[1], extents[2], extents[3]);
}

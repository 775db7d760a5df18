#include "core/profile.h"

#include "core/log.h"

#include <omp.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct ql_stopwatch {
    ql_device *device;
    ql_phase phase, interrupted;
    int depth; /* of ql_profile_enter */
    bool has_been_read;
    double since, seconds[QL_PHASE_COUNT];
};

enum { BY_ENVIRONMENT = -1 };
static atomic_int enabled = BY_ENVIRONMENT;

void ql_profile_enable(bool on)
{
    enabled = on;
}

ql_status ql_profile_wanted(bool *wanted)
{
    const int chosen = enabled;
    const char *text = chosen == BY_ENVIRONMENT ? getenv("QUARKLINE_PROFILE") : NULL;
    *wanted = text ? !strcmp(text, "1") : chosen == true;
    QL_REQUIRE(*wanted || !text || !*text || !strcmp(text, "0"),
               "QUARKLINE_PROFILE is '%s'; it must be 0 or 1", text);
    return QL_OK;
}

const char *ql_phase_name(ql_phase phase)
{
    static const char *const names[QL_PHASE_COUNT] = {
        "import", "setup", "kernels", "halo_wait", "reductions", "export", "outside"};
    return phase < QL_PHASE_COUNT ? names[phase] : NULL;
}

ql_status ql_profile_open(ql_lattice *lattice, double born)
{
    lattice->stopwatch = ql_allocate(1, sizeof *lattice->stopwatch);
    if (!lattice->stopwatch)
        return QL_ERROR_MEMORY;
    *lattice->stopwatch =
        (ql_stopwatch){.device = lattice->device, .phase = QL_PHASE_SETUP, .since = born};
    return QL_OK;
}

static void charge(ql_stopwatch *watch)
{
    if (watch->phase != QL_PHASE_OUTSIDE)
        watch->device->operations->wait(watch->device);
    const double now = omp_get_wtime();
    watch->seconds[watch->phase] += now - watch->since;
    watch->since = now;
}

void ql_stopwatch_turn(ql_stopwatch *watch, ql_phase phase)
{
    if (watch->depth > 0 || phase == watch->phase)
        return;
    charge(watch);
    watch->phase = phase;
}

void ql_profile_enter(ql_lattice *lattice, ql_phase phase)
{
    ql_stopwatch *watch = lattice ? lattice->stopwatch : NULL;
    if (!watch)
        return;
    if (watch->depth == 0)
        watch->interrupted = watch->phase;
    ql_stopwatch_turn(watch, phase < QL_PHASE_COUNT ? phase : QL_PHASE_OUTSIDE);
    watch->depth++;
}

void ql_profile_leave(ql_lattice *lattice)
{
    ql_stopwatch *watch = lattice ? lattice->stopwatch : NULL;
    if (watch && watch->depth > 0 && --watch->depth == 0)
        ql_stopwatch_turn(watch, watch->interrupted);
}

static ql_profile read_own(ql_stopwatch *watch)
{
    charge(watch);
    watch->has_been_read = true;
    ql_profile own = {.ranks = 1};
    memcpy(own.mean_seconds, watch->seconds, sizeof watch->seconds);
    memcpy(own.most_seconds, watch->seconds, sizeof watch->seconds);
    return own;
}

static ql_status read_all(ql_lattice *lattice, ql_profile *out)
{
    QL_REQUIRE(lattice && out, "ql_lattice_profile was given NULL");
    *out = (ql_profile){0};
    if (!lattice->stopwatch)
        return QL_OK;
    *out = read_own(lattice->stopwatch);
    out->ranks = ql_ranks_count(lattice->ranks);
    ql_ranks_reduce(lattice->ranks, out->mean_seconds, QL_PHASE_COUNT, false);
    ql_ranks_reduce(lattice->ranks, out->most_seconds, QL_PHASE_COUNT, true);
    for (int phase = 0; phase < QL_PHASE_COUNT; phase++)
        out->mean_seconds[phase] /= out->ranks;
    return QL_OK;
}

ql_status ql_lattice_profile(ql_lattice *lattice, ql_profile *out)
{
    return ql_agree(lattice, read_all(lattice, out));
}

void ql_profile_describe(const ql_profile *profile, char text[QL_PROFILE_TEXT])
{
    const bool many = profile->ranks > 1;
    double total = 0;
    for (int phase = 0; phase < QL_PHASE_COUNT; phase++)
        total += profile->mean_seconds[phase];
    text[0] = '\0';
    FILE *table = profile->ranks > 0 ? fmemopen(text, QL_PROFILE_TEXT, "w") : NULL;
    if (!table)
        return;
    fprintf(table, "%-12s%12s%8s%s\n", "phase", "seconds", "share", many ? "  slowest rank" : "");
    for (int phase = 0; phase < QL_PHASE_COUNT; phase++) {
        const double seconds = profile->mean_seconds[phase];
        fprintf(table, "%-12s%12.4f%7.1f%%", ql_phase_name(phase), seconds,
                total > 0 ? 100 * seconds / total : 0);
        if (many)
            fprintf(table, "%14.4f", profile->most_seconds[phase]);
        fputc('\n', table);
    }
    fprintf(table, "%-12s%12.4f\n", "total", total);
    fclose(table);
}

/* Destroying is not collective, so these are rank 0's own times. */
void ql_profile_close(ql_lattice *lattice)
{
    ql_stopwatch *watch = lattice->stopwatch;
    if (watch && !watch->has_been_read && ql_ranks_own(lattice->ranks) == 0) {
        const ql_profile own = read_own(watch);
        char text[QL_PROFILE_TEXT], *rest = NULL;
        ql_profile_describe(&own, text);
        for (char *line = strtok_r(text, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest))
            ql_log_line(QL_LOG_INFO, line);
    }
    free(watch);
}

#include "core/halo/policy.h"

#include "core/halo/tuning_cache.h"
#include "core/hash.h"

#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char CACHE_FILE[] = "halo-policies";

/* Trials start only after so many hops that, even if half of the candidates take twice as long as
 * the default, they add under 2% to the time so far. */
enum { WARM_UP_HOPS = 2, TIMED_HOPS = 6, TRIAL_HOPS = WARM_UP_HOPS + TIMED_HOPS, PATIENCE = 25 };

static void name_policy(ql_policy policy, char text[QL_POLICY_TEXT])
{
    static const char *const schedules[] = {"wait", "overlap", "overlap-by-face"};
    static const char *const routes[] = {"direct", "shared", "staged", "mapped"};
    snprintf(text, QL_POLICY_TEXT, "%s,%s", schedules[policy.schedule], routes[policy.route]);
}

void ql_tuner_describe(const ql_tuner *tuner, char text[QL_POLICY_TEXT])
{
    static const char *const stages[] = {"default", "tuning", "tuned", "cached", "pinned"};
    name_policy(tuner->policy, text);
    snprintf(text + strlen(text), QL_POLICY_TEXT - strlen(text), " (%s)", stages[tuner->stage]);
}

static void list_candidates(ql_tuner *tuner, unsigned routes)
{
    static const ql_route best_first[] = {QL_SHARED, QL_DIRECT, QL_STAGED, QL_MAPPED};
    static const ql_schedule schedules[] = {QL_OVERLAP, QL_WAIT, QL_OVERLAP_BY_FACE};
    for (int i = 0; i < QL_POLICY_COUNT; i++) {
        const ql_policy policy = {schedules[i / QL_ROUTE_COUNT], best_first[i % QL_ROUTE_COUNT]};
        if (routes >> policy.route & 1)
            tuner->candidates[tuner->candidate_count++] = policy;
    }
}

/* -1 if none has that name. */
static int candidate_named(const ql_tuner *tuner, const char *name)
{
    for (int i = 0; i < tuner->candidate_count; i++) {
        char text[QL_POLICY_TEXT];
        name_policy(tuner->candidates[i], text);
        if (!strcmp(text, name))
            return i;
    }
    return -1;
}

static ql_status refuse_pin(const ql_tuner *tuner, const char *pinned)
{
    char choices[QL_POLICY_COUNT * QL_POLICY_TEXT] = "", *end = choices;
    for (int i = 0; i < tuner->candidate_count; i++) {
        *end++ = ' ';
        name_policy(tuner->candidates[i], end);
        end += strlen(end);
    }
    return QL_FAIL(QL_ERROR_ARGUMENT,
                   "QUARKLINE_HALO_POLICY is '%s'; here it must be auto or one of:%s", pinned,
                   choices);
}

static uint64_t key_for(const ql_lattice *lattice, uint64_t job)
{
    const ql_channel *channel = &lattice->ranks->channel;
    const int counts[] = {channel->count, channel->node_count};
    uint64_t key = ql_hash(job, counts, sizeof counts);
    key = ql_hash(key, lattice->grid.extents, sizeof lattice->grid.extents);
    key = ql_hash(key, lattice->grid.field_shape, sizeof lattice->grid.field_shape);
    key = ql_hash(key, lattice->device->hardware, strlen(lattice->device->hardware));
    key = ql_hash(key, channel->library, strlen(channel->library));
    return ql_hash(key, ql_version(), strlen(ql_version()));
}

ql_status ql_tuner_open(ql_tuner *tuner, ql_lattice *lattice, unsigned routes, uint64_t job)
{
    *tuner = (ql_tuner){.key = key_for(lattice, job)};
    list_candidates(tuner, routes);
    const char *pinned = getenv("QUARKLINE_HALO_POLICY");
    const bool pins = pinned && *pinned && strcmp(pinned, "auto") != 0;
    const int pin = pins ? candidate_named(tuner, pinned) : -1;
    if (pins && pin < 0)
        return refuse_pin(tuner, pinned);
    char name[QL_POLICY_TEXT] = "";
    if (!pins && ql_ranks_own(lattice->ranks) == 0)
        ql_tuning_cache_find(CACHE_FILE, tuner->key, name, sizeof name);
    double cached = candidate_named(tuner, name);
    QL_EXPECT_SAME(lattice->ranks, pin);
    ql_ranks_reduce(lattice->ranks, &cached, 1, true);
    tuner->stage = pins ? QL_PINNED : cached >= 0 ? QL_CACHED : QL_DEFAULT;
    tuner->policy = tuner->candidates[pins ? pin : cached >= 0 ? (int)cached : 0];
    return ql_ranks_doubt(lattice->ranks);
}

ql_policy ql_tuner_begin(ql_tuner *tuner, ql_lattice *lattice)
{
    if (tuner->stage == QL_DEFAULT &&
        ++tuner->hops > PATIENCE * TRIAL_HOPS * tuner->candidate_count) {
        tuner->stage = QL_TUNING;
        tuner->hops = 0;
    }
    if (tuner->stage == QL_TUNING) {
        tuner->policy = tuner->candidates[tuner->hops / TRIAL_HOPS];
        lattice->device->operations->wait(lattice->device);
        tuner->started = omp_get_wtime();
    }
    return tuner->policy;
}

/* The slowest rank's times decide. The default stands unless another is clearly faster. */
static void choose(ql_tuner *tuner, ql_lattice *lattice)
{
    const double clearly = 0.95;
    ql_ranks_reduce(lattice->ranks, tuner->seconds, tuner->candidate_count, true);
    tuner->seconds[0] *= clearly;
    int best = 0;
    for (int i = 1; i < tuner->candidate_count; i++)
        best = tuner->seconds[i] < tuner->seconds[best] ? i : best;
    tuner->policy = tuner->candidates[best];
    tuner->stage = QL_TUNED;
    char name[QL_POLICY_TEXT];
    name_policy(tuner->policy, name);
    if (ql_ranks_own(lattice->ranks) == 0)
        ql_tuning_cache_save(CACHE_FILE, tuner->key, name);
}

void ql_tuner_end(ql_tuner *tuner, ql_lattice *lattice, int members)
{
    if (tuner->stage != QL_TUNING)
        return;
    lattice->device->operations->wait(lattice->device);
    if (tuner->hops % TRIAL_HOPS >= WARM_UP_HOPS)
        tuner->seconds[tuner->hops / TRIAL_HOPS] += (omp_get_wtime() - tuner->started) / members;
    if (++tuner->hops == TRIAL_HOPS * tuner->candidate_count)
        choose(tuner, lattice);
}

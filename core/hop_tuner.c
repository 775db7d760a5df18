#include "core/hop_tuner.h"

#include "core/halo/tuning_cache.h"
#include "core/hash.h"
#include "core/log.h"
#include "core/members.h"

#include <math.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>

static const char CACHE_FILE[] = "hop-variants";

/* Trials start only after so many hops that they add some 4% to the time so far. */
enum { TIMED_HOPS = 4, CANDIDATES = QL_VARIANT_BUILDS + QL_VARIANT_BLOCKS - 1 };
enum { PATIENCE = 25 * CANDIDATES * (1 + TIMED_HOPS), COMPARED_BYTES = 1 << 18 };

typedef struct {
    ql_member_sums sums;
    char start[COMPARED_BYTES]; /* of the last member's output */
} outcome;

typedef struct {
    ql_device *device;
    ql_region region;
    size_t vector_bytes;
    ql_launch launch;
    ql_hop_arguments arguments;
    outcome expected, found;
    int best;
    double default_seconds, best_seconds;
} trial;

/* Hops that take other branches, or other numbers of members, are tuned apart. */
static uint64_t key_of(const ql_lattice *lattice, const ql_launch *launch)
{
    const ql_hop_arguments *a = launch->arguments;
    const uint32_t kind[] = {lattice->geometry.sites, launch->precision,
                             __builtin_popcount(launch->members),
                             a->accumulates | a->has_add << 1 | a->has_norm << 2 | a->has_dot << 3 |
                                 a->has_site << 4 | a->site_on_hop << 5 | a->site.count << 6};
    return ql_hash(ql_hash(0, launch->name, strlen(launch->name)), kind, sizeof kind);
}

static uint64_t cache_key(const ql_lattice *lattice, uint64_t key)
{
    const ql_block *block = &lattice->geometry.block;
    key = ql_hash(key, block->extents, sizeof block->extents);
    key = ql_hash(key, lattice->device->hardware, strlen(lattice->device->hardware));
    return ql_hash(key, ql_version(), strlen(ql_version()));
}

static bool is_offered(ql_device *device, ql_launch launch, int variant)
{
    launch.variant = variant;
    return variant >= 0 && ql_device_has_variant(device, &launch);
}

static void observe(trial *t, outcome *seen)
{
    ql_device *device = t->device;
    const void *last = NULL;
    QL_FOR_MEMBERS (m, t->launch.members) {
        device->operations->zero(device, t->arguments.out.of[m], t->vector_bytes);
        last = t->arguments.out.of[m];
    }
    ql_launch launch = t->launch;
    launch.sums = launch.sums ? &seen->sums : NULL;
    ql_device_launch(device, &launch, t->region);
    if (launch.sums)
        ql_device_collect(device, &launch, t->region);
    device->operations->copy(device, seen->start, last,
                             t->vector_bytes < COMPARED_BYTES ? t->vector_bytes : COMPARED_BYTES,
                             QL_TO_HOST);
}

/* The fastest of a few hops, each with its wait, which costs every variant the same. */
static double time_hop(trial *t)
{
    double least = INFINITY;
    for (int i = 0; i < TIMED_HOPS; i++) {
        const double start = omp_get_wtime();
        ql_device_launch(t->device, &t->launch, t->region);
        if (t->launch.sums)
            ql_device_collect(t->device, &t->launch, t->region);
        else
            t->device->operations->wait(t->device);
        least = fmin(least, omp_get_wtime() - start);
    }
    return least;
}

/* The default stands unless another is clearly faster. */
static void try_variant(trial *t, int variant)
{
    const double clearly = 0.98;
    if (!is_offered(t->device, t->launch, variant))
        return;
    t->launch.variant = variant;
    observe(t, &t->found);
    /* NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): the bits are what matters */
    if (memcmp(&t->found, &t->expected, sizeof t->found) != 0)
        return;
    const double seconds = time_hop(t);
    if (seconds < fmin(t->best_seconds, clearly * t->default_seconds)) {
        t->best = variant;
        t->best_seconds = seconds;
    }
}

/* First the build, then the block size for it. */
static void search(trial *t)
{
    observe(t, &t->expected);
    t->best_seconds = t->default_seconds = time_hop(t);
    for (int build = 1; build < QL_VARIANT_BUILDS; build++)
        try_variant(t, build * QL_VARIANT_BLOCKS);
    for (int block = 1, first = t->best; block < QL_VARIANT_BLOCKS; block++)
        try_variant(t, first + block);
}

static void announce(const ql_lattice *lattice, const trial *t, uint64_t key)
{
    char name[QL_VARIANT_TEXT];
    t->device->gpu->name_variant(t->best, name);
    ql_tuning_cache_save(CACHE_FILE, cache_key(lattice, key), name);
    ql_log(lattice, QL_LOG_INFO, "tuned %s (%d bits, %d sources): %s, %.1f us against %.1f us",
           t->launch.name, 64 >> t->launch.precision, __builtin_popcount(t->launch.members), name,
           1e6 * t->best_seconds, 1e6 * t->default_seconds);
}

/* Without memory for trials, the default stays. */
static int tune(ql_lattice *lattice, const ql_launch *launch, size_t vector_bytes, uint64_t key)
{
    ql_device *device = lattice->device;
    trial *t = calloc(1, sizeof *t);
    if (!t)
        return 0;
    t->device = device;
    t->region = ql_whole(lattice->geometry.sites);
    t->vector_bytes = vector_bytes;
    t->arguments = *(const ql_hop_arguments *)launch->arguments;
    t->launch = *launch;
    t->launch.arguments = &t->arguments;
    t->launch.sums = launch->sums ? &t->found.sums : NULL;
    bool has_room = true;
    QL_FOR_MEMBERS (m, launch->members)
        has_room &= (t->arguments.out.of[m] = ql_pool_take(device, vector_bytes)) != NULL;
    const ql_loop_state running = device->running;
    device->running = (ql_loop_state){0};
    if (has_room)
        search(t);
    device->running = running;
    if (has_room && !device->failure[0])
        announce(lattice, t, key);
    QL_FOR_MEMBERS (m, launch->members)
        ql_memory_free(lattice, t->arguments.out.of[m]);
    const int best = t->best;
    free(t);
    return best;
}

/* NULL once the table is full. */
static ql_tuned_hop *entry_for(ql_lattice *lattice, const ql_launch *launch)
{
    ql_device *device = lattice->device;
    const uint64_t key = key_of(lattice, launch);
    for (size_t probe = 0; probe < QL_TUNED_HOP_SLOTS; probe++) {
        ql_tuned_hop *entry = &device->tuned[(key + probe) % QL_TUNED_HOP_SLOTS];
        if (entry->key == key)
            return entry;
        if (entry->key)
            continue;
        char name[QL_VARIANT_TEXT] = "";
        ql_tuning_cache_find(CACHE_FILE, cache_key(lattice, key), name, sizeof name);
        const int cached = ql_variant_named(device, name);
        const bool usable = is_offered(device, *launch, cached);
        *entry = (ql_tuned_hop){.key = key, .variant = usable ? cached : 0, .settled = usable};
        return entry;
    }
    return NULL;
}

/* A kernel that lacks the build keeps the block size, if it can. */
static int pinned_variant(ql_device *device, const ql_launch *launch)
{
    const int wanted = device->pinned_variant, plain = wanted % QL_VARIANT_BLOCKS;
    return is_offered(device, *launch, wanted)  ? wanted
           : is_offered(device, *launch, plain) ? plain
                                                : 0;
}

int ql_tuned_variant(ql_lattice *lattice, const ql_launch *launch, size_t vector_bytes)
{
    ql_device *device = lattice->device;
    if (!device->gpu || !launch->members)
        return 0;
    if (device->pinned_variant >= 0)
        return pinned_variant(device, launch);
    ql_tuned_hop *entry = entry_for(lattice, launch);
    if (!entry)
        return 0;
    if (entry->settled || device->running.recording)
        return entry->variant;
    entry->uses += device->running.loop ? QL_LOOP_RUN : 1;
    if (entry->uses > PATIENCE) {
        entry->variant = tune(lattice, launch, vector_bytes, entry->key);
        entry->settled = true;
        device->tunings++;
    }
    return entry->variant;
}

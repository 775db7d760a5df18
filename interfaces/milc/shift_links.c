#include "interfaces/milc/shift_links.h"

#include "interfaces/milc/fields.h"

#include <string.h>
#include <xxhash.h>

static ql_links *cached;
static XXH128_hash_t cached_keys[4];

void milc_forget_shift_links(void)
{
    ql_links_destroy(cached);
    cached = NULL;
}

enum { RUN = 32, LARGEST_MATRIX = 18 * sizeof(double) };

/* Carries a key on over one direction's matrices at `count` sites. Gathered, they hash faster. */
static XXH128_hash_t extend_key(XXH128_hash_t key, const char *first, size_t count, size_t bytes)
{
    _Alignas(64) char run[RUN * LARGEST_MATRIX + sizeof key];
    for (size_t site = 0; site < count; site++) {
        /* The hardware does not follow such a stride. */
        for (size_t line = 0; line < bytes + 64; line += 64)
            __builtin_prefetch(first + 4 * (site + RUN) * bytes +
                               (line < bytes ? line : bytes - 1));
        if (bytes == LARGEST_MATRIX) /* constant sizes are copied inline */
            memcpy(run + site * bytes, first + 4 * site * bytes, LARGEST_MATRIX);
        else
            memcpy(run + site * bytes, first + 4 * site * bytes, LARGEST_MATRIX / 2);
    }
    memcpy(run + count * bytes, &key, sizeof key);
    return XXH3_128bits(run, count * bytes + sizeof key);
}

/* A key for each direction, since a shift costs less than reading all four. */
static void find_keys(const milc_session *session, ql_host_layout layout, const char *host,
                      unsigned directions, XXH128_hash_t keys[4])
{
    enum { PIECES = 64 };
    const size_t bytes = 18 * shim_real_bytes(layout.precision);
    XXH128_hash_t parts[4][PIECES] = {0};
#pragma omp parallel for schedule(static) num_threads(ql_lattice_threads(session->lattice))
    for (size_t piece = 0; piece < PIECES; piece++) {
        const size_t end = session->volume * (piece + 1) / PIECES;
        for (size_t site = session->volume * piece / PIECES; site < end; site += RUN)
            for (int mu = 0; mu < 4; mu++)
                if (directions >> mu & 1)
                    parts[mu][piece] = extend_key(parts[mu][piece], host + (4 * site + mu) * bytes,
                                                  end - site < RUN ? end - site : RUN, bytes);
    }
    for (int mu = 0; mu < 4; mu++)
        if (directions >> mu & 1)
            keys[mu] = XXH3_128bits(parts[mu], sizeof parts[mu]);
}

const ql_links *milc_shift_links(const milc_session *session, ql_host_layout layout,
                                 const void *host, unsigned directions)
{
    if (!host)
        shim_fail("the links are NULL");
    XXH128_hash_t keys[4];
    memcpy(keys, cached_keys, sizeof keys);
    find_keys(session, layout, host, directions, keys);
    bool changed = !cached || memcmp(keys, cached_keys, sizeof keys) != 0;
    shim_check(ql_ranks_any(session->ranks, &changed));
    if (!changed)
        return cached;
    milc_at_finalize(milc_forget_shift_links);
    /* MILC may have freed the links on some ranks only, and making them is collective. */
    bool missing = !cached;
    shim_check(ql_ranks_any(session->ranks, &missing));
    if (missing) {
        milc_forget_shift_links();
        cached = shim_new_links(session->lattice);
    }
    shim_check(ql_links_import(cached, host, layout));
    find_keys(session, layout, host, ~directions, keys);
    memcpy(cached_keys, keys, sizeof keys);
    return cached;
}

#include "interfaces/milc/link_cache.h"

#include <xxhash.h>

static ql_operator *cached;
static XXH128_hash_t cached_key;

static void forget_links(void)
{
    ql_operator_destroy(cached);
    cached = NULL;
}

/* Pieces are hashed in parallel. Their sizes show the precision, so that is part of the key too. */
static XXH128_hash_t key_of(const void *const arrays[2], size_t bytes, int threads)
{
    enum { PIECES = 256 };
    XXH128_hash_t hashes[2][PIECES] = {0};
#pragma omp parallel for schedule(static) num_threads(threads)
    for (size_t piece = 0; piece < PIECES; piece++) {
        const size_t start = bytes * piece / PIECES, end = bytes * (piece + 1) / PIECES;
        for (int i = 0; i < 2; i++)
            if (arrays[i])
                hashes[i][piece] = XXH3_128bits((const char *)arrays[i] + start, end - start);
    }
    return XXH3_128bits(hashes, sizeof hashes);
}

ql_operator *milc_operator(const milc_session *session, ql_host_layout layout, const void *fat,
                           const void *long_links)
{
    if (!fat)
        milc_fail("the fat links are NULL");
    const void *const arrays[2] = {fat, long_links};
    const size_t real_bytes = layout.precision == QL_DOUBLE ? sizeof(double) : sizeof(float);
    const XXH128_hash_t key =
        key_of(arrays, session->volume * 4 * 18 * real_bytes, ql_lattice_threads(session->lattice));
    /* A twist changes the links of only some ranks. */
    bool changed = !cached || !XXH128_isEqual(key, cached_key);
    milc_check(ql_ranks_any(session->ranks, &changed));
    if (!changed)
        return cached;
    forget_links();
    milc_at_finalize(forget_links);
    const char *const names[2] = {"fat-links", "long-links"};
    ql_links *links[2] = {NULL, NULL};
    ql_setting settings[3] = {0};
    for (int i = 0; i < 2 && arrays[i]; i++) {
        milc_check(ql_links_create(session->lattice, 3, &links[i]));
        milc_check(ql_links_import(links[i], arrays[i], layout));
        settings[i] = (ql_setting){.name = names[i], .links = links[i]};
    }
    milc_check(ql_operator_create(session->lattice, "improved-staggered", settings, &cached));
    cached_key = key;
    ql_links_destroy(links[0]);
    ql_links_destroy(links[1]);
    return cached;
}

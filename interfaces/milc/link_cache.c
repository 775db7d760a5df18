#include "interfaces/milc/link_cache.h"

#include "interfaces/milc/fields.h"

/* Where the library has it, this makes the hash use the CPU's widest vectors. */
#if defined(__x86_64__) && __has_include(<xxh_x86dispatch.h>)
#include <xxh_x86dispatch.h>
#endif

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

bool milc_contents_changed(const milc_session *session, ql_host_layout layout, XXH128_hash_t *key,
                           const void *const arrays[2])
{
    const XXH128_hash_t old = *key;
    ql_profile_enter(session->lattice, QL_PHASE_IMPORT);
    *key = key_of(arrays, session->volume * 4 * 18 * shim_real_bytes(layout.precision),
                  ql_lattice_threads(session->lattice));
    ql_profile_leave(session->lattice);
    /* A twist changes the links of only some ranks. */
    bool changed = !XXH128_isEqual(*key, old);
    shim_check(ql_ranks_any(session->ranks, &changed));
    return changed;
}

ql_operator *milc_operator(const milc_session *session, ql_host_layout layout, const void *fat,
                           const void *long_links)
{
    if (!fat)
        shim_fail("the fat links are NULL");
    const void *const arrays[2] = {fat, long_links};
    if (!milc_contents_changed(session, layout, &cached_key, arrays) && cached)
        return cached;
    forget_links();
    milc_at_finalize(forget_links);
    const char *const names[2] = {"fat-links", "long-links"};
    ql_links *links[2] = {NULL, NULL};
    ql_setting settings[3] = {0};
    for (int i = 0; i < 2 && arrays[i]; i++) {
        links[i] = milc_import_links(session, arrays[i], layout);
        settings[i] = (ql_setting){.name = names[i], .links = links[i]};
    }
    shim_check(ql_operator_create(session->lattice, "improved-staggered", settings, &cached));
    ql_links_destroy(links[0]);
    ql_links_destroy(links[1]);
    return cached;
}

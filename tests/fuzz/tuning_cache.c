/* For libFuzzer: whatever the cache file holds, saving an entry works and changes no other. */
#include "core/halo/tuning_cache.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CHOICE_BYTES = 40 };
static const char NAME[] = "halo-policies";

/* QUARKLINE_CACHE_DIR names a scratch directory. */
static void write_cache(const uint8_t *bytes, size_t size)
{
    char path[4096];
    const char *directory = getenv("QUARKLINE_CACHE_DIR");
    if (!directory)
        abort();
    snprintf(path, sizeof path, "%s/%s", directory, NAME);
    FILE *file = fopen(path, "wb");
    if (!file || fwrite(bytes, 1, size, file) != size || fclose(file) != 0)
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    const uint64_t saved = 1, other = 2; /* scripts/fuzz starts from a file that has both */
    char before[CHOICE_BYTES] = "", after[CHOICE_BYTES] = "", found[CHOICE_BYTES] = "";
    write_cache(bytes, size);
    ql_tuning_cache_find(NAME, other, before, sizeof before);
    ql_tuning_cache_save(NAME, saved, "wait,direct");
    ql_tuning_cache_find(NAME, other, after, sizeof after);
    ql_tuning_cache_find(NAME, saved, found, sizeof found);
    if (strcmp(before, after) != 0 || strcmp(found, "wait,direct") != 0)
        abort();
    return 0;
}

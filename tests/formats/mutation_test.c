/* Seeded damage to files of every format. scripts/fuzz goes further, from the same files. */
#include "tests/formats/fuzz_target.h"
#include "tests/support/gauge_files.h"

#include <omp.h>
#include <stdlib.h>

static size_t random_below(size_t limit)
{
    return (size_t)((uniform() + 1) / 2 * (double)limit) % limit;
}

/* Headers are at the start, and LIME's checksum at the end. */
static void mutate(file_bytes *file)
{
    static const char telling[] = "\0\1\2\x7f\x80\xff-09<>/&\"=\n (,";
    const size_t reach = random_below(2) ? 160 : 1200, from_edge = random_below(reach);
    char *at = file->bytes + (random_below(5) ? from_edge : file->size - 1 - from_edge);
    const size_t rest = file->bytes + file->size - at - 1;
    switch (random_below(8)) {
    case 0:
        memmove(at, at + 1, rest);
        break;
    case 1:
        memmove(at + 1, at, rest);
        break;
    case 2:
        *at = (char)random_below(256);
        break;
    default:
        *at = telling[random_below(sizeof telling - 1)];
    }
}

Test(mutation, damaged_files_are_read_or_refused_by_name)
{
    const char *corpus = getenv("QL_TEST_FUZZ_CORPUS");
    omp_set_num_threads(1);
    seed_random(11);
    const gauge_case *cases = every_gauge_file(random_gauge((box){{2, 2, 2, 2}}, 3));
    for (const gauge_case *c = cases; c->format; c++) {
        const file_bytes sound = c->file;
        if (corpus)
            save_file(printed("%s/%s-%d", corpus, c->format, (int)(c - cases)).bytes, sound);
        OK(read_as_gauge_file(sound.bytes, sound.size));
        file_bytes hurt = {allocate(sound.size, 1), sound.size};
        int refused = 0;
        for (int trial = 0; trial < 300; trial++) {
            memcpy(hurt.bytes, sound.bytes, sound.size);
            for (int i = 0; i <= trial % 3; i++)
                mutate(&hurt);
            refused += read_as_gauge_file(hurt.bytes, hurt.size) != QL_OK;
        }
        cr_expect_gt(refused, 0, "%s", c->format);
        for (size_t size = 24; size < sound.size / 2; size += 1 + random_below(40))
            REFUSED(read_as_gauge_file(sound.bytes, size), "truncated");
    }
}

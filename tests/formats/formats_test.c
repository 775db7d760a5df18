/* Files are made here byte by byte, and read through the command. */
#include "tests/support/command.h"

enum {
    VOLUME = 2 * 4 * 2 * 6,
    NUMBERS = 36 * VOLUME,
    SITE_WORDS = 72,
    WORDS = SITE_WORDS * VOLUME
};
#define SHAPE "(6, 2, 4, 2, 4, 3, 3)"
#define APPLY "quarkline apply --action staggered --mass 0.1 --source s.npy --gauge "

static float complex links[NUMBERS];

/* Saves the links plainly, and what they give as expected.npy. */
static void prepare(void)
{
    enter_scratch_directory();
    number *exact = (number *)random_links((box){{2, 4, 2, 6}}, 1);
    for (int i = 0; i < NUMBERS; i++)
        links[i] = (float complex)exact[i];
    for (int i = 0; i < NUMBERS; i++)
        exact[i] = links[i];
    save_array("plain.npy", SHAPE, exact, NUMBERS);
    save_array("s.npy", "(6, 2, 4, 2, 3)", random_numbers(3UL * VOLUME), 3UL * VOLUME);
    SUCCEEDS(APPLY "plain.npy --out expected.npy");
}

TestSuite(formats, .init = prepare, .fini = leave_scratch_directory);

static void expect_same_links(const char *path)
{
    SUCCEEDS(APPLY "%s --out found.npy && cmp found.npy expected.npy", path);
}

static void *reversed_words(const void *bytes, size_t size, size_t word)
{
    char *out = allocate(size, 1);
    for (size_t i = 0; i < size; i++)
        out[i] = ((const char *)bytes)[i ^ (word - 1)];
    return out;
}

Test(formats, npy_reads_in_any_precision_byte_order_and_axis_order)
{
    const size_t bytes = NUMBERS * sizeof(number);
    save_raw_array("a.npy", "{'descr': '<c8', 'fortran_order': False, 'shape': " SHAPE ", }", links,
                   sizeof links);
    save_raw_array("b.npy",
                   "{\"shape\":(6L,2L,4L,2L,4L,3L,3L,),\"fortran_order\":False,\"descr\":\">c8\"}",
                   reversed_words(links, sizeof links, 4), sizeof links);
    save_raw_array("c.npy", "{'descr': '>c16', 'fortran_order': False, 'shape': " SHAPE "}",
                   reversed_words(load_array("plain.npy", NULL, NULL), bytes, 8), bytes);
    static float complex transposed[NUMBERS];
    const int sizes[] = {3, 3, 4, 2, 4, 2, 6};
    for (int i = 0; i < NUMBERS; i++) {
        int at = 0;
        for (int axis = 0, rest = i; axis < 7; rest /= sizes[axis++])
            at = at * sizes[axis] + rest % sizes[axis];
        transposed[at] = links[i];
    }
    save_raw_array("d.npy", "{'descr': '<c8', 'fortran_order': True, 'shape': " SHAPE "}",
                   transposed, sizeof links);
    const char *paths[] = {"a.npy", "b.npy", "c.npy", "d.npy"};
    for (int i = 0; i < 4; i++)
        expect_same_links(paths[i]);
}

Test(formats, npy_refuses_what_it_cannot_use)
{
    const char *cases[][2] = {
        {"{'descr': '<f8', 'fortran_order': False, 'shape': " SHAPE "}", "dtype '<f8'"},
        {"{'descr': [('re', '<f4')], 'fortran_order': False, 'shape': " SHAPE "}", "plain array"},
        {"{'descr': '<c8', 'shape': " SHAPE "}", "plain array"},
        {"{'descr': '<c8', 'fortran_order': False, 'shape': (-6, 2)}", "plain array"},
        {"{'descr': '<c8', 'fortran_order': False, 'shape': (0, 3)}", "is empty"},
        {"{'descr': '<c8', 'fortran_order': True, 'shape': (65536, 65536, 65536, 65536, 4, 3, 3)}",
         "truncated"},
        {"{'descr': '<c8', 'fortran_order': False, 'shape': (4, 2, 4, 2, 4, 3, 3)}", "too long"}};
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        save_raw_array("bad.npy", cases[i][0], links, sizeof links);
        expect_refusal(shell("quarkline info bad.npy"), cases[i][1]);
    }
    expect_refusal(shell("quarkline info ."), "a directory");
    expect_refusal(shell("mkfifo pipe; quarkline info pipe"), "not a regular file");
    expect_refusal(shell("touch empty; quarkline info empty"), "is empty");
    expect_refusal(shell("seq 100 >text; quarkline info text"), "not a gauge file");
}

/* A checkpoint lists its sites; this one has them backward. */
static uint32_t *milc_file(bool checkpoint, size_t *size)
{
    const size_t header_words = 24 + (checkpoint ? VOLUME : 0);
    uint32_t *file = allocate(header_words + WORDS, 4), *sums = file + header_words - 2;
    memcpy(file, (uint32_t[]){20103, 2, 4, 2, 6}, 20);
    file[21] = checkpoint;
    for (size_t record = 0; record < VOLUME; record++) {
        const size_t site = checkpoint ? VOLUME - 1 - record : record;
        if (checkpoint)
            file[22 + record] = site;
        memcpy(sums + 2 + record * SITE_WORDS, links + 36 * site, 4UL * SITE_WORDS);
    }
    for (int k = 0; k < WORDS; k++)
        for (int i = 0; i < 2; i++) {
            const uint64_t shifted = (uint64_t)sums[2 + k] << k % (29 + 2 * i);
            sums[i] ^= (uint32_t)(shifted | shifted >> 32);
        }
    *size = 4 * (header_words + WORDS);
    return file;
}

Test(formats, milc_reads_in_either_byte_order_and_site_order)
{
    for (int variant = 0; variant < 4; variant++) {
        size_t size = 0;
        const uint32_t *file = milc_file(variant / 2, &size);
        write_file("u.milc", variant % 2 ? reversed_words(file, size, 4) : file, size);
        expect_same_links("u.milc");
    }
}

Test(formats, milc_refuses_damage)
{
    size_t size = 0;
    uint32_t *file = milc_file(true, &size);
    file[23] = file[22];
    write_file("u.milc", file, size);
    expect_refusal(shell("quarkline info u.milc"), "list of sites");
    file = milc_file(false, &size);
    file[1000] ^= 4;
    write_file("u.milc", file, size);
    expect_refusal(shell("quarkline info u.milc"), "checksum");
    file[3] = -2;
    write_file("u.milc", file, size);
    expect_refusal(shell("quarkline info u.milc"), "extent in z is -2");
}

Test(formats, any_truncation_is_named_and_no_damaged_header_crashes)
{
    size_t sizes[2];
    char *files[2] = {read_file("plain.npy", &sizes[0]), (char *)milc_file(false, &sizes[1])};
    seed_random(6);
    for (int trial = 0; trial < 120; trial++) {
        char *file = files[trial % 2];
        const size_t at = (size_t)((uniform() + 1) * 48);
        write_file("cut", file, trial % 3 ? 8 + at : sizes[trial % 2] - 1 - at);
        expect_refusal(shell("quarkline info cut"), "truncated");
        const char kept = file[at];
        file[at] = (char)(uniform() * 127);
        write_file("hurt", file, sizes[trial % 2]);
        file[at] = kept;
        const outcome run = shell("quarkline info hurt");
        cr_expect(run.status == 0 || (run.status == 2 && *run.errors), "byte %zu", at);
    }
}

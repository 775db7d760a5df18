/* .npy files are made here byte by byte, and read through the command. */
#include "tests/support/command.h"

enum { VOLUME = 2 * 4 * 2 * 6, NUMBERS = 36 * VOLUME };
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

TestSuite(npy, .init = prepare, .fini = leave_scratch_directory);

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

Test(npy, reads_in_any_precision_and_byte_order)
{
    const size_t bytes = NUMBERS * sizeof(number);
    save_raw_array("a.npy", "{'descr': '<c8', 'fortran_order': False, 'shape': " SHAPE ", }", links,
                   sizeof links);
    save_raw_array("b.npy",
                   "{\"shape\":(6L,2L,4L,2L,4L,3L,3L,),\"fortran_order\":False,\"descr\":\">c8\"}",
                   reversed_words(links, sizeof links, 4), sizeof links);
    save_raw_array("c.npy", "{'descr': '>c16', 'fortran_order': False, 'shape': " SHAPE "}",
                   reversed_words(load_array("plain.npy", NULL, NULL), bytes, 8), bytes);
    const char *paths[] = {"a.npy", "b.npy", "c.npy"};
    for (int i = 0; i < 3; i++)
        expect_same_links(paths[i]);
}

Test(npy, refuses_what_it_cannot_use)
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

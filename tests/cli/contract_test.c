#include "tests/support/command.h"
#include "tests/support/naive_contract.h"

#define CONTRACT "quarkline contract --left x.npy --right y.npy --out c.npy "
enum { SLICE = 2 * 4 * 2, VOLUME = SLICE * 6 };
static const box shape = {{2, 4, 2, 6}};

TestSuite(contract_command, .init = enter_scratch_directory, .fini = leave_scratch_directory);

static naive_pair save_pair(const char *array_shape, int colours, int count)
{
    const naive_pair pair = random_pair(shape, 4, colours, count);
    save_array("x.npy", array_shape, pair.left, count * pair_length(&pair));
    save_array("y.npy", array_shape, pair.right, count * pair_length(&pair));
    return pair;
}

static void expect_output(const char *options, const char *array_shape, const number *expected)
{
    size_t count = 0;
    const outcome run = SUCCEEDS(CONTRACT "--json %s", options);
    cr_expect_str_eq(text_at(run.json, "plugins"), "[\"contract\"]");
    const number *found = load_array("c.npy", array_shape, &count);
    BELOW(relative_error(count, found, expected), 1e-14);
}

Test(contract_command, writes_each_contraction_in_its_shape)
{
    naive_pair pair = save_pair("(6, 2, 4, 2, 4, 5)", 5, 1);
    const number *plain = naive_site_contraction(&pair, QL_CONTRACT_OPEN_SPIN);
    const number *gamma5 = naive_site_contraction(&pair, QL_CONTRACT_OPEN_SPIN_GAMMA5);
    expect_output("", "(6, 2, 4, 2, 4, 4)", plain);
    expect_output("--gamma5 --time-slice 4", "(2, 4, 2, 4, 4)", gamma5 + 4L * 16 * SLICE);
    expect_output("--insertions", "(6, 2, 4, 2, 16)",
                  naive_site_contraction(&pair, QL_CONTRACT_INSERTIONS));

    pair = save_pair("(2, 6, 2, 4, 2, 4, 3)", 3, 2);
    number *batch = naive_site_contraction(&pair, QL_CONTRACT_OPEN_SPIN);
    expect_output("", "(2, 6, 2, 4, 2, 4, 4)", batch);
    memcpy(batch + 16L * SLICE, batch + 16L * VOLUME, sizeof *batch * 16 * SLICE);
    expect_output("--time-slice 0", "(2, 2, 4, 2, 4, 4)", batch);
}

Test(contract_command, open_spins_and_gamma5_are_those_of_the_basis)
{
    const naive_pair pair = save_pair("(6, 2, 4, 2, 4, 3)", 3, 1);
    const number *plain = naive_site_contraction(&pair, QL_CONTRACT_OPEN_SPIN);
    number *exchanged = allocate(VOLUME, 16 * sizeof *exchanged);
    for (int i = 0; i < 16 * VOLUME; i++)
        exchanged[i] = plain[i ^ 8];
    expect_output("--gamma-basis ukqcd", NULL, plain);
    expect_output("--gamma-basis ukqcd --gamma5", NULL, exchanged);
    expect_output("--gamma-basis hirep --gamma5", NULL,
                  naive_site_contraction(&pair, QL_CONTRACT_OPEN_SPIN_GAMMA5));
}

Test(contract_command, bad_input_is_named_and_the_old_output_kept)
{
    const naive_pair pair = save_pair("(6, 2, 4, 2, 4, 3)", 3, 1);
    write_file("c.npy", "old", 3);
    expect_refusal(shell(CONTRACT "--time-slice 6"), "time slice 6 is out of range");
    expect_refusal(shell(CONTRACT "--time-slice -1"), "--time-slice '-1'");
    expect_refusal(shell(CONTRACT "--gamma5 --insertions"), "does not go with");
    expect_refusal(shell("quarkline contract --left x.npy --out c.npy"), "--right is missing");
    save_array("y.npy", "(6, 4, 2, 2, 4, 3)", pair.right, 12UL * VOLUME);
    expect_refusal(shell(CONTRACT), "y.npy has (6, 4, 2, 2, 4, 3)");
    save_array("y.npy", "(6, 2, 4, 2, 3)", pair.right, 3UL * VOLUME);
    expect_refusal(shell(CONTRACT), "a Wilson field has");
    save_raw_array("y.npy",
                   "{'descr': '<c8', 'fortran_order': False, 'shape': (6, 2, 4, 2, 4, 3), }",
                   allocate(VOLUME, 96), 96UL * VOLUME);
    expect_refusal(shell(CONTRACT), "y.npy is complex64");
    cr_expect_str_eq(read_file("c.npy", NULL), "old");
}

/* Starts real MPI ranks: the checks in checks/, and the command. */
#include "tests/ranks/mpirun.h"

#include <math.h>
#include <stdlib.h>

#define SOLVE "quarkline solve --gauge u.npy --action staggered --mass 0.004 --tol 1e-12 --json "

TestSuite(ranks, .init = prepare_for_mpirun, .fini = leave_scratch_directory);

Test(ranks, every_policy_matches_one_rank_in_each_direction)
{
    const struct {
        int ranks;
        const char *layouts[4];
    } cases[] = {
        {2, {"6x2x4x2 2x1x1x1", "2x8x2x6 1x2x1x1", "4x2x4x2 1x1x2x1", "4x4x2x20 1x1x1x2"}},
        {3, {"6x2x2x2 3x1x1x1", "2x8x4x2 1x3x1x1", "2x2x12x2 1x1x3x1", "2x4x2x10 1x1x1x3"}},
        {4, {"8x2x2x2 4x1x1x1", "2x12x2x2 1x4x1x1", "2x4x4x4 1x1x4x1", "2x2x2x8 1x1x1x4"}},
        {8, {"4x6x4x2 2x2x2x1", "2x4x4x6 1x2x2x2", "4x2x2x10 2x1x1x4", "4x4x2x8 0x0x0x0"}}};
    for (int i = 0; i < 16; i++)
        run_check("results", cases[i / 4].ranks, cases[i / 4].layouts[i % 4]);
}

Test(ranks, milc_calls_work_on_odd_blocks_and_in_either_rank_order)
{
    run_check("milc", 2, "6x4x2x6 2x1x1x1");
    run_check("milc", 4, "6x4x6x4 2x1x2x1");
    run_check("milc", 6, "2x6x4x6 1x2x1x3");
}

Test(ranks, changed_links_leave_nothing_stale_in_any_copy_or_halo)
{
    run_check("changed_links", 2, "4x2x2x4 1x1x1x2");
}

Test(ranks, the_last_rank_of_a_huge_lattice_has_its_own_sites_and_noise)
{
    run_check("last_of_many", 1, "192x192x192x384 24x24x24x48");
    run_check("last_of_many", 1, "256x256x256x512 32x32x32x32");
}

Test(ranks, the_profile_shows_where_a_rank_waited)
{
    run_check("monitor", 2, "4x4x4x8 1x1x1x2");
}

Test(ranks, a_bad_argument_on_one_rank_is_the_same_error_on_all)
{
    run_check("arguments", 3, "4x2x2x6 1x1x1x3");
}

Test(ranks, so_is_the_failure_of_any_allocation)
{
    run_check("allocations", 2, "6x2x2x2 2x1x1x1");
}

Test(ranks, and_so_is_the_failure_of_a_launch)
{
    if (!getenv("QL_TEST_EMULATED"))
        cr_skip_test("only the emulated driver can be made to fail");
    run_check("launches", 2, "4x2x2x2 2x1x1x1");
}

Test(ranks, files_are_the_same_from_any_grid)
{
    const char *generate = "quarkline generate --lattice 6x4x2x8 --beta 5.9 --sweeps 2";
    const char *apply = "quarkline apply --action wilson --mass 0.1 --source s.npy --gauge";
    save_array("s.npy", "(2, 8, 2, 4, 6, 4, 3)", random_numbers(24UL * 384), 24UL * 384);
    SUCCEEDS("%s --out one.npy && %s --out one.milc && %s one.milc --out expected.npy", generate,
             generate, apply);
    SUCCEEDS(MPIRUN "3 %s --out many.npy && cmp one.npy many.npy", generate);
    SUCCEEDS(MPIRUN "4 %s --grid 2x2x1x1 --out many.milc && cmp one.milc many.milc", generate);
    const outcome run =
        SUCCEEDS(MPIRUN "4 %s many.milc --grid 2x1x1x2 --out found.npy --json", apply);
    cr_expect_str_eq(text_at(run.json, "grid"), "[2,1,1,2]");
    BELOW(relative_error(24UL * 384, load_array("found.npy", "(2, 8, 2, 4, 6, 4, 3)", NULL),
                         load_array("expected.npy", NULL, NULL)),
          1e-15);

    size_t size = 0;
    char *file = read_file("one.milc", &size);
    file[size - 2] ^= 1;
    write_file("hurt.milc", file, size);
    expect_refusal(shell(MPIRUN "2 quarkline info hurt.milc"), "checksum");
    expect_refusal(shell(MPIRUN "2 quarkline info one.npy --grid 1x1x1x3"),
                   "does not match the number of ranks, 2");
    expect_refusal(shell(MPIRUN "5 quarkline info one.npy"), "cannot be split over 5 ranks");
    expect_refusal(shell("quarkline info one.npy --grid 1x1x1x2"),
                   "does not match the number of ranks, 1");
    expect_refusal(shell("mkdir bad && echo >bad/quarkline-gauge.so && " MPIRUN
                         "1 quarkline info one.npy : "
                         "-n 1 env QUARKLINE_PLUGIN_PATH=bad quarkline info one.npy"),
                   "on rank 1: plugin 'gauge'");
}

/* Long enough for the tuner to finish. */
static void expect_stage(const char *environment, const char *stage)
{
    const outcome run =
        SUCCEEDS("%s " MPIRUN "2 " SOLVE "--out x.npy && cmp x.npy first.npy >&2", environment);
    cr_expect(strstr(text_at(run.json, "halo_policy"), stage), "%s: %s", environment, run.output);
}

Test(ranks, the_tuning_cache_never_changes_the_bits_or_stops_a_run)
{
    SUCCEEDS("quarkline generate --lattice 4x4x4x8 --beta 5 --sweeps 3 --out u.npy");
    const outcome first =
        SUCCEEDS("QUARKLINE_CACHE_DIR= " MPIRUN "2 " SOLVE "--out first.npy && test ! -e cache");
    expect_stage("", "(tuned)");
    expect_stage("", "(cached)");
    expect_stage("OMP_NUM_THREADS=2 OMP_WAIT_POLICY=passive",
                 strcmp(text_at(first.json, "device"), "cpu") ? "(cached)" : "(tuned)");
    expect_stage("truncate -s 45 cache/inner/halo-policies;", "(tuned)");
    expect_stage("sed -i 's/ [a-z-]*,/ unheard-of,/' cache/inner/halo-policies;", "(tuned)");
    expect_stage("cp u.npy cache/inner/halo-policies;", "(tuned)");
    expect_stage("", "(cached)");
    expect_stage("QUARKLINE_CACHE_DIR=/proc/read-only", "(tuned)");
}

Test(ranks, jobs_that_save_at_once_lose_no_entry)
{
    SUCCEEDS("quarkline generate --lattice 4x4x4x8 --beta 5 --sweeps 3 --out u.npy");
    SUCCEEDS("for grid in 2x1x1x1 1x2x1x1 1x1x2x1; do mkdir $grid; TMPDIR=$PWD/$grid "
             "OMPI_MCA_mpi_yield_when_idle=1 " MPIRUN "2 " SOLVE "--grid $grid & done; wait");
    cr_expect_str_eq(SUCCEEDS("grep -c , cache/inner/halo-policies").output, "3\n");
}

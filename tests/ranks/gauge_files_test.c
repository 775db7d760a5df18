/* Gauge files on many ranks. */
#include "tests/ranks/mpirun.h"
#include "tests/support/gauge_files.h"

TestSuite(gauge_files, .init = prepare_for_mpirun, .fini = leave_scratch_directory);

/* Between them these split every direction, into blocks that are odd, unequal or neither. */
static const struct {
    int ranks;
    const char *grid;
} splits[] = {{2, "2x1x1x1"}, {4, "1x2x2x1"}, {3, "1x1x1x3"}};

Test(gauge_files, every_format_is_read_and_written_as_on_one_rank)
{
    const gauge_case *cases = every_gauge_file(random_gauge((box){{6, 4, 4, 8}}, 3));
    const char *formats[] = {"nersc", "ildg", "milc", "npy"};
    for (int i = 0; i < DISTINCT_READERS; i++) {
        const char *convert = printed("quarkline convert in --format %s", formats[i % 4]).bytes;
        save_file("in", cases[i].file);
        SUCCEEDS("%s one && " MPIRUN "%d %s many --grid %s && cmp one many >&2", convert,
                 splits[i % 3].ranks, convert, splits[i % 3].grid);
    }
}

Test(gauge_files, damage_in_the_last_block_stops_every_rank)
{
    const gauge_sample sample = random_gauge((box){{2, 2, 2, 8}}, 3);
    const file_bytes file = nersc_file(sample, (number_style){64, false, 3}, "IEEE64BIG");
    file.bytes[file.size - 1] ^= 1;
    save_file("in", file);
    expect_refusal(shell(MPIRUN "2 quarkline convert in out.ildg"), "checksum");
    SUCCEEDS("test ! -e out.ildg");
}

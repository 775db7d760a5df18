/* What `convert` and `generate` write, against the formats' definitions. */
#include "formats/file.h"
#include "tests/support/gauge_files.h"

#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static const number_style plain = {64, false, 3};
static gauge_sample sample;

static void prepare(void)
{
    enter_scratch_directory();
    sample = random_gauge((box){{2, 4, 2, 6}}, 3);
    save_file("in", hirep_file(sample, 3));
}

TestSuite(writing, .init = prepare, .fini = leave_scratch_directory);

static file_bytes converted(const char *format)
{
    file_bytes file;
    cr_expect_str_empty(SUCCEEDS("quarkline convert in out --format %s", format).output);
    file.bytes = read_file("out", &file.size);
    return file;
}

/* What follows `part` in the file. */
static const char *after(file_bytes file, file_bytes part)
{
    const char *at = memmem(file.bytes, file.size, part.bytes, part.size);
    cr_assert(at, "the file lacks '%.60s'", part.bytes);
    return at + part.size;
}

static void expect_means(file_bytes file, const char *plaquette, const char *trace)
{
    BELOW(fabs(strtod(after(file, printed("%s", plaquette)), NULL) - sample_plaquette(sample)),
          1e-10);
    BELOW(fabs(strtod(after(file, printed("%s", trace)), NULL) - sample_link_trace(sample)), 1e-10);
}

Test(writing, milc_differs_from_the_definition_only_in_its_time_stamp)
{
    const file_bytes found = converted("milc");
    const file_bytes expected = milc_file(sample, found.bytes[0], false);
    memset(found.bytes + 20, 0, 64);
    cr_expect(found.size == expected.size && !memcmp(found.bytes, expected.bytes, found.size));
}

Test(writing, nersc_has_the_lines_that_milc_and_grid_need)
{
    const file_bytes file = converted("nersc"), links = link_bytes(sample, plain);
    cr_expect_eq(after(file, printed("BEGIN_HEADER\n")), file.bytes + 13);
    after(file, printed("\nDATATYPE = 4D_SU3_GAUGE_3x3\n"));
    after(file, printed("\nFLOATING_POINT = IEEE64BIG\n"));
    after(file, printed("\nSEQUENCE_NUMBER = 0\n"));
    after(file, printed("\nCHECKSUM = %08x\n", nersc_checksum(sample, plain)));
    for (int mu = 0; mu < 4; mu++)
        after(file, printed("\nDIMENSION_%d = %d\n", mu + 1, sample.lattice.extent[mu]));
    expect_means(file, "\nPLAQUETTE = ", "\nLINK_TRACE = ");
    cr_expect_eq(after(file, printed("\nEND_HEADER\n")) + links.size, file.bytes + file.size);
    cr_expect_eq(after(file, links), file.bytes + file.size);
}

Test(writing, ildg_has_the_records_that_qio_needs_in_order)
{
    const file_bytes file = converted("ildg");
    const char *types[] = {
        "scidac-private-file-xml", "scidac-file-xml", "scidac-private-record-xml",
        "scidac-record-xml",       "ildg-format",     "ildg-data-lfn",
        "ildg-binary-data",        "scidac-checksum"};
    const unsigned char *at = (const unsigned char *)file.bytes;
    for (int i = 0; i < 8; i++) {
        cr_assert(!memcmp(at, "\x45\x67\x89\xab\0\1", 6));
        cr_expect_eq(at[6], (i == 0 || i == 2 ? 0x80 : i == 1 || i == 7 ? 0x40 : 0));
        cr_expect_str_eq((const char *)at + 16, types[i]);
        at += 144 + (at[14] * 256 + at[15] + 7) / 8 * 8;
    }
    cr_expect_eq((const char *)at, file.bytes + file.size);
    after(file, link_bytes(sample, plain));
    after(file, printed("%s", scidac_checksum(sample, plain)));
    after(file, printed("<precision>64</precision><lx>2</lx><ly>4</ly><lz>2</lz><lt>6</lt>"));
    after(file, printed("<dims>2 4 2 6 </dims>"));
    expect_means(file, "<plaq>", "<linktr>");
}

Test(writing, two_colours_survive_every_format_that_can_hold_them)
{
    const gauge_sample two = random_gauge(sample.lattice, 2);
    save_file("in", hirep_file(two, 1));
    SUCCEEDS("quarkline convert in a.nersc && quarkline convert a.nersc b.LIME && "
             "quarkline convert b.LIME b.LIME --format npy");
    cr_expect_eq(distance_from(two, "b.LIME"), 0);
    expect_refusal(shell("quarkline convert in out.milc"), "3 colours, not 2");
}

Test(writing, links_are_projected_only_on_request)
{
    matrix *scaled = random_links(sample.lattice, 0);
    for (int i = 0; i < 4 * volume_of(sample.lattice); i++)
        scaled[i] = combined(1.25, sample.links[i], 0, sample.links[i]);
    const gauge_sample large = {sample.lattice, 3, scaled};
    save_file("in", hirep_file(large, 3));
    SUCCEEDS("quarkline convert in a.nersc && quarkline convert a.nersc a.npy && "
             "quarkline convert in b.nersc --reunitarise && quarkline convert b.nersc b.npy");
    cr_expect_eq(distance_from(large, "a.npy"), 0);
    BELOW(distance_from(sample, "b.npy"), 1e-14);
    scaled[7].e[0][0] = 1e50;
    save_file("in", fortran_npy_file(large, plain));
    expect_refusal(shell("quarkline convert in out.milc"), "too large for single precision");
}

Test(writing, generate_writes_what_convert_does)
{
    SUCCEEDS("g='quarkline generate --lattice 2x2x4x2 --beta 6 --sweeps 1'; $g --out u.npy && "
             "for f in milc ildg nersc; do $g --out a.$f && quarkline convert u.npy b --format $f "
             "&& cmp a.$f b || exit 1; done");
}

static void expect_only_the_old_file(void)
{
    cr_expect_str_eq(SUCCEEDS("cat out; LC_ALL=C ls -A").output,
                     "old\n.errors\n.output\nin\nout\n");
}

Test(writing, a_failure_leaves_the_old_file_and_no_other)
{
    expect_refusal(shell("quarkline convert in out"), "--format is missing");
    expect_refusal(shell("quarkline convert in out --format hirep"), "expected one of");
    expect_refusal(shell("quarkline convert in absent/out.npy"), "cannot write absent/out.npy");
    const char *formats[] = {"milc", "ildg", "nersc", "npy"};
    for (int i = 0; i < 4; i++) {
        expect_refusal(
            shell("echo old >out; ulimit -f 8; quarkline convert in out --format %s", formats[i]),
            "File too large");
        expect_only_the_old_file();
    }
    expect_refusal(shell("quarkline convert in /dev/full --format ildg"), "No space left");
}

Test(writing, so_does_being_stopped_halfway)
{
    write_file("out", "old\n", 4);
    const pid_t writer = fork();
    if (writer == 0) {
        output_file file;
        signal(SIGTERM, SIG_DFL);
        if (output_open(NULL, "out", &file) == QL_OK && output_write(&file, 0, "new", 3) == QL_OK &&
            fflush(file.stream) == 0)
            raise(SIGTERM);
        _exit(0);
    }
    int status = 0;
    cr_assert(waitpid(writer, &status, 0) == writer && WTERMSIG(status) == SIGTERM);
    expect_only_the_old_file();
}

Test(writing, one_rank_can_write_to_a_pipe)
{
    SUCCEEDS("quarkline convert in out.ildg && "
             "quarkline convert in /dev/stdout --format ildg | cmp - out.ildg");
}

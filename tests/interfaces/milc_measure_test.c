#include "tests/support/fixture.h"

#include "tests/interfaces/measure_replay.h"

#include <criterion/redirect.h>

static const box shape = {{4, 6, 2, 4}};
static const int one_rank[4] = {1, 1, 1, 1};

static void start(void)
{
    qudaInit((QudaInitArgs_t){QUDA_SILENT, {shape.extent, one_rank, 0}});
}

TestSuite(milc_measure, .init = start, .fini = qudaFinalize);

Test(milc_measure, calls_follow_links_that_change_unannounced)
{
    for (int precision = 1; precision <= 2; precision++)
        replay_measurements(shape, one_rank, (int[4]){0}, precision);
}

Test(milc_measure, gauge_fixing_that_falls_short_says_so)
{
    cr_redirect_stdout();
    QudaMILCSiteArg_t site = {.site = random_links(shape, 1), .size = 4 * sizeof(matrix)};
    qudaGaugeFixingOVR(2, 3, 2, 20, 1.8, 1e-9, 20, 0, &site);
    fclose(stdout);
    char line[200] = "";
    cr_assert(fgets(line, sizeof line, cr_get_redirected_stdout()));
    cr_expect(strstr(line, "NOT CONVERGED after 2 steps"), "%s", line);
}

Test(milc_measure, ends_the_job_on_a_shift_without_links, .exit_code = 1,
     .init = cr_redirect_stderr)
{
    void *v = random_numbers(3UL * volume_of(shape));
    qudaSpinTaste(2, 2, NULL, v, v, 15, 14, 0);
}

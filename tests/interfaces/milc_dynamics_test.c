/* Trajectories and gauge measurements, through the calls that MILC makes. */
#include "tests/interfaces/milc_caller.h"
#include "tests/support/fixture.h"

#include <criterion/redirect.h>
#include <math.h>

static const box shape = {{4, 2, 2, 4}};
static const size_t numbers = 36UL * 4 * 2 * 2 * 4;

static void start(void)
{
    qudaInit((QudaInitArgs_t){QUDA_SILENT, {shape.extent, (int[]){1, 1, 1, 1}, 0}});
}

TestSuite(milc_dynamics, .init = start, .fini = qudaFinalize);

static milc_caller fresh_caller(int precision, const matrix **bare)
{
    seed_random(11);
    const matrix *links = random_links(shape, 0.4);
    if (bare)
        *bare = links;
    return caller_start(shape, (ql_block){{0}, {4, 2, 2, 4}}, precision, links,
                        random_momenta(shape));
}

static double energy(milc_caller *c)
{
    return caller_gauge_action(c) + qudaMomAction(c->precision, &c->site) + caller_solve(c);
}

Test(milc_dynamics, the_energy_error_falls_as_the_square_of_the_step)
{
    double errors[3];
    for (int i = 0; i < 3; i++) {
        milc_caller c = fresh_caller(2, NULL);
        const double before = energy(&c);
        caller_trajectory(&c, 2 << i, 0.02 / (1 << i));
        errors[i] = energy(&c) - before;
    }
    BELOW(fabs(errors[0] / errors[1] - 4), 0.02);
    BELOW(fabs(errors[1] / errors[2] - 4), 0.005);
}

Test(milc_dynamics, a_trajectory_is_reversible_in_either_precision)
{
    const matrix *ends[2];
    for (int precision = 1; precision <= 2; precision++) {
        milc_caller c = fresh_caller(precision, NULL);
        const matrix *links = caller_links(&c), *momenta = caller_momenta(&c);
        for (int way = 0; way < 2; way++) {
            caller_trajectory(&c, 2, 0.04);
            caller_reverse_momenta(&c);
            if (way == 0)
                ends[precision - 1] = caller_links(&c);
        }
        cr_expect_gt(relative_error(numbers, ends[precision - 1], links), 0.05);
        BELOW(relative_error(numbers, caller_links(&c), links), precision == 1 ? 1e-6 : 1e-13);
        BELOW(relative_error(numbers, caller_momenta(&c), momenta), precision == 1 ? 1e-6 : 1e-12);
        cr_expect(caller_other_bytes_are_untouched(&c));
    }
    BELOW(relative_error(numbers, ends[0], ends[1]), 1e-6);
}

/* As after a rejection: the same sites hold other links, and no call says so. */
Test(milc_dynamics, links_changed_in_place_are_read_afresh)
{
    milc_caller c = fresh_caller(2, NULL);
    const size_t bytes = c.volume * c.site.size;
    const void *saved = memcpy(allocate(bytes, 1), c.site.site, bytes);
    const matrix *momenta[2];
    for (int run = 0; run < 2; run++) {
        memcpy(c.site.site, saved, bytes);
        caller_trajectory(&c, 1, 0.1);
        momenta[run] = caller_momenta(&c);
    }
    cr_expect_eq(relative_error(numbers, momenta[0], momenta[1]), 0);
}

Test(milc_dynamics, the_force_is_the_same_on_bare_links_in_arrays_of_their_own)
{
    const matrix *bare = NULL;
    for (int kinds = 1; kinds <= 3; kinds++) {
        milc_caller c = fresh_caller(2, &bare);
        QudaMILCSiteArg_t apart = {.link = caller_pack(&c, bare, 72),
                                   .mom = allocate(c.volume, 40 * sizeof(double))};
        qudaGaugeForcePhased(2, kinds, c.loop_weights, -0.3, &apart, 0);
        const double kinetic = qudaMomAction(2, &apart) + 16 * c.volume;
        const matrix *p = caller_momenta(&c);
        qudaGaugeForcePhased(2, kinds, c.loop_weights, 0.3, &c.site, 1);
        const matrix *change = (const matrix *)sum_of(
            numbers, 1, (const number *)caller_momenta(&c), -1, (const number *)p);
        BELOW(fabs(trace_of_products(shape, change, change) / (-2 * kinetic) - 1), 1e-12);
    }
}

Test(milc_dynamics, the_combined_measurement_refers_to_the_bare_links)
{
    const matrix *bare = NULL;
    int odd[] = {3, 0, 3, 5, 4, 4, 7, 2}, winding[] = {4, 4, 4, 4}, *paths[] = {odd, winding};
    for (int precision = 1; precision <= 2; precision++) {
        milc_caller c = fresh_caller(precision, &bare);
        double plaquette[3];
        number loop, traces[2];
        qudaGaugeMeasurementsPhased(precision, plaquette, (double *)&loop, 3, (double *)traces,
                                    paths, (int[]){8, 4}, (double[]){2, -3}, 2, 8, 1.0 / c.volume,
                                    &c.site, 1);
        const number line = loop_sum(shape, bare, 4, (int[]){4, 4, 4, 4}) / c.volume;
        const double tolerance = 10 * tolerance_of[2 - precision];
        BELOW(fabs(plaquette[0] + symanzik_action(shape, bare, (double[3]){1}) / (18 * c.volume)),
              tolerance);
        BELOW(cabs(loop - line) + cabs(traces[1] + 3 * conj(line)), tolerance);
        BELOW(cabs(traces[0] -
                   2 * loop_sum(shape, bare, 8, (int[]){4, 1, 4, -3, -4, -4, -1, 3}) / c.volume),
              tolerance);
    }
}

Test(milc_dynamics, reunitarising_keeps_the_phases_and_warns_of_a_large_change)
{
    cr_redirect_stdout();
    milc_caller c = fresh_caller(2, NULL);
    const matrix *links = caller_links(&c);
    qudaUnitarizeSU3Phased(2, 1e-4, &c.site, 1);
    ((double *)((char *)c.site.site + c.site.link_offset))[12] += 0.01;
    qudaUnitarizeSU3Phased(2, 1e-4, &c.site, 1);
    BELOW(relative_error(numbers, caller_links(&c), links), 1e-15);
    char line[200] = "";
    fflush(stdout);
    cr_expect(fgets(line, sizeof line, cr_get_redirected_stdout()) &&
              strstr(line, "1.0e-02 from SU(3)"));
}

Test(milc_dynamics, ends_the_job_on_a_path_that_is_not_closed, .exit_code = 1,
     .init = cr_redirect_stderr)
{
    milc_caller c = fresh_caller(2, NULL);
    qudaGaugeLoopTracePhased(2, (double[2]){0}, (int *[]){(int[]){0, 1, 7}}, (int[]){3},
                             (double[]){1}, 1, 3, 1, &c.site, 1);
}

Test(milc_dynamics, pinned_blocks_that_are_used_again_never_overlap)
{
    enum { BLOCKS = 20 };
    unsigned char *blocks[BLOCKS] = {0};
    size_t sizes[BLOCKS] = {0};
    for (int turn = 0; turn < 100; turn++) {
        const int i = (int)((1 + uniform()) * BLOCKS / 2);
        cr_assert(!blocks[i] || (blocks[i][0] == i && blocks[i][sizes[i] - 1] == i));
        qudaFreePinned(blocks[i]);
        sizes[i] = (size_t)exp(12.5 + 2.5 * uniform());
        blocks[i] = memset(qudaAllocatePinned(sizes[i]), i, sizes[i]);
        cr_assert_eq((uintptr_t)blocks[i] % 64, 0);
    }
    for (int i = 0; i < BLOCKS; i++)
        qudaFreePinned(blocks[i]);
}

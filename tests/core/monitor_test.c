#include "tests/support/fixture.h"

#include <criterion/redirect.h>
#include <math.h>
#include <omp.h>
#include <quarkline/monitor.h>
#include <quda_milc_interface.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const box shape = {{4, 2, 6, 4}};
static const ql_residual tight = {1e-10, 0};

static void forget_environment(void)
{
    unsetenv("QUARKLINE_LOG");
    unsetenv("QUARKLINE_PROFILE");
}

TestSuite(monitor, .init = forget_environment);

static fixture problem(const char *action)
{
    return make_fixture(shape, (recipe){action, 0.2, {0, 0, 0, 1}, NULL, NULL});
}

typedef struct {
    int lines[QL_LOG_DEBUG + 1];
    char text[1 << 16];
} transcript;

static void note_line(void *context, ql_log_level level, const char *line)
{
    transcript *heard = context;
    const size_t used = strlen(heard->text);
    heard->lines[level]++;
    snprintf(heard->text + used, sizeof heard->text - used, "%s\n", line);
}

static const char *all_of(FILE *redirected)
{
    char *text = allocate(1 << 16, 1);
    cr_assert_lt(fread(text, 1, (1 << 16) - 1, redirected), 1 << 16);
    return text;
}

/* A solve that converges, one that cannot, and a call that fails. Gives the iterations. */
static int make_events(void)
{
    fixture f = problem("wilson");
    ql_solve_result good, short_of_it;
    solved(&f, (ql_solver_options){0}, random_numbers(f.length), tight, &good);
    solved(&f, (ql_solver_options){.max_iterations = 2}, random_numbers(f.length), tight,
           &short_of_it);
    ql_operator_set_mass(f.op, NAN);
    destroy_fixture(&f);
    return good.iterations + short_of_it.iterations;
}

Test(monitor, says_nothing_unasked, .init = cr_redirect_stderr)
{
    static transcript heard;
    make_events();
    ql_log_set_callback(note_line, &heard);
    make_events();
    cr_expect_str_empty(heard.text);
    fclose(stderr);
    cr_expect_str_empty(all_of(cr_get_redirected_stderr()));
}

Test(monitor, each_level_adds_its_own_lines)
{
    setenv("QUARKLINE_LOG", "debug", 1);
    for (ql_log_level level = QL_LOG_OFF; level <= QL_LOG_DEBUG; level++) {
        transcript *heard = allocate(1, sizeof *heard);
        ql_log_set_callback(note_line, heard);
        ql_log_set_level(level);
        const int iterations = make_events();
        cr_expect_eq(!!strstr(heard->text, "NOT CONVERGED after 2"), level >= QL_LOG_WARNING);
        cr_expect_eq(!!strstr(heard->text, "the mass is nan"), level >= QL_LOG_WARNING);
        cr_expect_eq(!!strstr(heard->text, "lattice 4x2x6x4"), level >= QL_LOG_INFO);
        cr_expect_eq(!!strstr(heard->text, "solution 0 converged"), level >= QL_LOG_INFO);
        cr_expect_eq(heard->lines[QL_LOG_DEBUG], level == QL_LOG_DEBUG ? iterations : 0);
    }
}

Test(monitor, the_environment_asks_for_a_log_and_a_profile, .init = cr_redirect_stderr)
{
    ql_lattice *lattice = NULL;
    setenv("QUARKLINE_LOG", "loud", 1);
    REFUSED(ql_lattice_create(shape.extent, QL_DEVICE_AUTO, &lattice), "QUARKLINE_LOG is 'loud'");
    setenv("QUARKLINE_LOG", "warning", 1);
    setenv("QUARKLINE_PROFILE", "yes", 1);
    REFUSED(ql_lattice_create(shape.extent, QL_DEVICE_AUTO, &lattice), "must be 0 or 1");
    setenv("QUARKLINE_PROFILE", "1", 1);
    make_events();
    fclose(stderr);
    const char *text = all_of(cr_get_redirected_stderr());
    cr_expect(strstr(text, "Quarkline warning: solution 0 NOT CONVERGED") &&
              strstr(text, "halo_wait") && !strstr(text, "operator wilson"));
}

static void count_call(void *calls, int iterations, double residual)
{
    (void)iterations;
    (void)residual;
    ++*(size_t *)calls;
}

/* A solve that is cut off after k iterations has the residual that the history gives for k. */
Test(monitor, the_history_has_the_residual_of_each_iteration)
{
    fixture f = problem("hisq");
    const number *b = on_parity(&f.naive, QL_EVEN, random_numbers(f.length));
    ql_field *source = make_field(&f, QL_EVEN, QL_DOUBLE, 1, b),
             *x = make_field(&f, QL_EVEN, QL_DOUBLE, 1, NULL);
    size_t calls = 0, count = 0;
    const ql_history_step *steps = NULL;
    ql_solver_options options = {QL_METHOD_CG, QL_INNER_DOUBLE, .progress = count_call,
                                 .progress_context = &calls, .keep_history = true};
    ql_solver *solver = NULL, *cut_off = NULL;
    ql_solve_result result;
    OK(ql_solver_create(f.op, &options, &solver));
    for (int again = 0; again < 2; again++)
        OK(ql_solve_schur(solver, QL_EVEN, x, source, tight, &result));
    OK(ql_solver_history(solver, &steps, &count));
    cr_assert(count == (size_t)result.iterations && calls == 2 * count && count > 40);
    for (int k = 10; k <= 40; k += 15) {
        options = (ql_solver_options){QL_METHOD_CG, QL_INNER_DOUBLE, .max_iterations = k};
        OK(ql_solver_create(f.op, &options, &cut_off));
        OK(ql_solve_schur(cut_off, QL_EVEN, x, source, tight, &result));
        const double residual =
            relative_error(f.length, naive_schur(&f.naive, false, 0.16, vector_of(&f, x, 0)), b);
        cr_expect_eq(steps[k - 1].iterations, k);
        BELOW(fabs(steps[k - 1].residual / residual - 1), 1e-6);
        REFUSED(ql_solver_history(cut_off, &steps, &count), "keep_history");
        ql_solver_destroy(cut_off);
    }
    ql_solver_destroy(solver);
    destroy_fixture(&f);
}

Test(monitor, the_history_names_each_batch_and_each_shifted_source)
{
    enum { SOURCES = 14 };
    fixture f = problem("staggered");
    const number *b = random_numbers(SOURCES * f.length);
    ql_solver *solver = NULL;
    ql_solve_result results[SOURCES];
    OK(ql_solver_create(f.op, &(ql_solver_options){QL_METHOD_CG, .keep_history = true}, &solver));
    for (int shifts = 1; shifts <= 2; shifts++) {
        ql_field *x = make_field(&f, QL_ODD, QL_DOUBLE, SOURCES, NULL),
                 *source = make_field(&f, QL_ODD, QL_DOUBLE, SOURCES / shifts, b);
        OK(shifts == 1 ? ql_solve_schur(solver, QL_ODD, x, source, tight, results)
                       : ql_solve_shifts(solver, QL_ODD, 2, (double[]){1, 2}, x, source,
                                         (ql_residual[]){tight, tight}, results));
        const ql_history_step *steps = NULL;
        size_t count = 0;
        int covered = 0;
        OK(ql_solver_history(solver, &steps, &count));
        for (size_t i = 0; i < count; i++)
            if (i + 1 == count || steps[i + 1].first_source != steps[i].first_source) {
                cr_expect_eq(steps[i].first_source, covered);
                BELOW(steps[i].residual, tight.l2);
                covered += steps[i].sources;
            }
        cr_expect_eq(covered, SOURCES / shifts);
    }
    ql_solver_destroy(solver);
    destroy_fixture(&f);
}

/* The phases that have gained since the last call, a bit for each. */
static unsigned phases_since(ql_lattice *lattice, ql_profile *before, double gain[QL_PHASE_COUNT])
{
    ql_profile now;
    unsigned phases = 0;
    OK(ql_lattice_profile(lattice, &now));
    for (int phase = 0; phase < QL_PHASE_COUNT; phase++) {
        gain[phase] = now.mean_seconds[phase] - before->mean_seconds[phase];
        phases |= (unsigned)(gain[phase] > 0) << phase;
    }
    *before = now;
    return phases & ~(1U << QL_PHASE_OUTSIDE);
}

Test(monitor, the_profile_gives_each_call_to_its_phase_and_loses_no_time)
{
    ql_profile seen = {0};
    double gain[QL_PHASE_COUNT], total = 0;
    ql_profile_enable(true);
    const box larger = {{8, 8, 4, 4}};
    const recipe how = {"hisq", 0.5, .links = random_links(larger, 1)};
    const double start = omp_get_wtime();
    fixture f = make_bare_fixture(larger, how);
    const double made = omp_get_wtime();
    ql_field *b = make_field(&f, QL_ALL_SITES, QL_DOUBLE, 1, NULL),
             *x = make_field(&f, QL_ALL_SITES, QL_DOUBLE, 1, NULL);
    phases_since(f.lattice, &seen, gain);
    OK(ql_field_import(b, 0, random_numbers(f.length), (ql_host_layout){0}));
    cr_expect_eq(phases_since(f.lattice, &seen, gain), 1 << QL_PHASE_IMPORT);
    ql_solver *solver = NULL;
    OK(ql_solver_create(f.op, NULL, &solver));
    cr_expect_eq(phases_since(f.lattice, &seen, gain), 1 << QL_PHASE_SETUP);
    OK(ql_solve(solver, x, b, (ql_residual){1e-6, 0}, &(ql_solve_result){0}));
    cr_expect_eq(phases_since(f.lattice, &seen, gain),
                 1 << QL_PHASE_KERNELS | 1 << QL_PHASE_REDUCTIONS);
    /* The emulated GPU runs a kernel only when something waits, as a reduction does. */
    if (getenv("QL_TEST_EMULATED"))
        BELOW(gain[QL_PHASE_REDUCTIONS], gain[QL_PHASE_KERNELS]);
    vector_of(&f, x, 0);
    cr_expect_eq(phases_since(f.lattice, &seen, gain), 1 << QL_PHASE_EXPORT);
    usleep(20000);
    cr_expect(!phases_since(f.lattice, &seen, gain) && gain[QL_PHASE_OUTSIDE] >= 0.02);
    ql_profile_enter(f.lattice, QL_PHASE_IMPORT);
    vector_of(&f, x, 0);
    usleep(20000);
    ql_profile_leave(f.lattice);
    const double end = omp_get_wtime();
    cr_expect(phases_since(f.lattice, &seen, gain) == 1 << QL_PHASE_IMPORT &&
              gain[QL_PHASE_IMPORT] >= 0.02);
    for (int phase = 0; phase < QL_PHASE_COUNT; phase++)
        total += seen.mean_seconds[phase];
    cr_expect(total > end - made && total < omp_get_wtime() - start);
    ql_solver_destroy(solver);
    destroy_fixture(&f);
}

Test(monitor, watching_changes_no_bit)
{
    static transcript heard;
    const number *found[2];
    ql_log_set_callback(note_line, &heard);
    for (int watched = 0; watched < 2; watched++) {
        ql_log_set_level(watched ? QL_LOG_DEBUG : QL_LOG_OFF);
        ql_profile_enable(watched);
        seed_random(5);
        fixture f = problem("staggered");
        found[watched] = solved(&f, (ql_solver_options){.keep_history = watched},
                                random_numbers(f.length), tight, &(ql_solve_result){0});
        ql_profile profile;
        OK(ql_lattice_profile(f.lattice, &profile));
        cr_expect_eq(profile.ranks, watched);
        destroy_fixture(&f);
    }
    cr_expect_eq(relative_error(3UL * volume_of(shape), found[1], found[0]), 0);
    cr_expect(!strstr(heard.text, "halo_wait"), "a profile that was read is not logged");
}

Test(monitor, milc_prints_its_profile_at_the_end, .init = cr_redirect_stdout)
{
    setenv("QUARKLINE_PROFILE", "1", 1);
    qudaInit((QudaInitArgs_t){QUDA_SILENT, {.latsize = shape.extent}});
    qudaFinalize();
    fclose(stdout);
    const char *text = all_of(cr_get_redirected_stdout());
    cr_expect(strstr(text, "Quarkline: profile\n") && strstr(text, "\nreductions "), "%s", text);
}

/* The CUDA back end's handling of failures, and what it asks of the driver. These run only over the
 * emulated one. */
#include "tests/cuda_driver/counts.h"
#include "tests/support/command.h"
#include "tests/support/gpu_solves.h"

#include <dlfcn.h>
#include <math.h>
#include <quarkline/gauge.h>
#include <quarkline/memory.h>
#include <quarkline/plugin/plugin.h>
#include <quda_milc_interface.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

static void set_number(const char *name, long value)
{
    char text[32];
    snprintf(text, sizeof text, "%ld", value);
    setenv(name, text, 1);
}

/* The driver aborts if anything is left allocated when the lattice goes. */
static ql_status try_solve(const number *source, ql_solve_result *result)
{
    return solve_on_unit_links(QL_DEVICE_CUDA, (int[]){2, 2, 4, 4}, "asqtad", 3, source, 1e-8,
                               result);
}

Test(cuda, reports_a_failure_of_any_launch)
{
    const number *source = random_numbers(3UL * 64);
    ql_solve_result result = {0};
    long launch = 1;
    for (;; launch++) {
        set_number("QL_EMULATED_FAIL_LAUNCH", launch);
        const ql_status status = try_solve(source, &result);
        if (status == QL_OK)
            break;
        cr_assert(status == QL_ERROR_DEVICE && strstr(ql_last_error(), "launch failure"),
                  "launch %ld: %s", launch, ql_last_error());
    }
    cr_expect(result.converged && launch > 50);
}

Test(cuda, reports_running_out_of_memory_at_any_point)
{
    const number *source = random_numbers(3UL * 64);
    ql_solve_result result = {0};
    long bytes = 8192;
    for (;; bytes += 1024) {
        set_number("QL_EMULATED_MEMORY", bytes);
        const ql_status status = try_solve(source, &result);
        if (status == QL_OK)
            break;
        cr_assert(status == QL_ERROR_MEMORY && strstr(ql_last_error(), "memory"), "%ld: %s", bytes,
                  ql_last_error());
    }
    cr_expect(result.converged && bytes > 100000);
}

Test(cuda, is_chosen_when_it_works_and_passed_over_when_it_does_not)
{
    unsetenv("QUARKLINE_DEVICE");
    const box shape = {{2, 2, 2, 2}};
    ql_lattice *lattice = make_lattice(shape);
    cr_expect_eq(ql_lattice_device(lattice), QL_DEVICE_CUDA);
    ql_lattice_destroy(lattice);
    set_number("QL_EMULATED_NO_IMAGE", 1);
    lattice = make_lattice(shape);
    cr_expect_eq(ql_lattice_device(lattice), QL_DEVICE_CPU);
    cr_expect(strstr(ql_lattice_device_description(lattice), "no kernel image"));
    ql_lattice_destroy(lattice);
    REFUSED(ql_lattice_create(shape.extent, QL_DEVICE_CUDA, &lattice), "no kernel image");
}

static double unit_plaquette(box shape)
{
    ql_lattice *lattice = make_lattice(shape);
    ql_links *links = make_links(lattice, NULL);
    ql_plaquette plaquette;
    OK(ql_gauge_plaquette(links, &plaquette));
    ql_links_destroy(links);
    ql_lattice_destroy(lattice);
    return plaquette.all;
}

Test(cuda, folds_sums_in_more_than_one_stage)
{
    cr_expect_eq(unit_plaquette((box){{18, 16, 16, 18}}), 1);
}

Test(cuda, emulation_exposes_a_dropped_wait)
{
    cr_expect_eq(unit_plaquette((box){{4, 4, 4, 4}}), 1);
    set_number("QL_EMULATED_DROP_WAIT", 1);
    cr_expect_neq(unit_plaquette((box){{4, 4, 4, 4}}), 1);
}

/* Reads device memory from the host, after a wait has opened and closed it. */
static void touch_device_memory(void)
{
    ql_lattice *lattice = make_lattice((box){{2, 2, 2, 2}});
    void *memory = NULL;
    OK(ql_memory_upload(lattice, &(double){1}, sizeof(double), &memory));
    cr_expect_eq(*(volatile double *)memory, 1);
}

Test(cuda, emulation_closes_device_memory_by_a_key, .signal = SIGSEGV)
{
    touch_device_memory();
}

Test(cuda, emulation_closes_device_memory_without_keys, .signal = SIGSEGV)
{
    set_number("QL_EMULATED_NO_KEYS", 1);
    touch_device_memory();
}

Test(cuda, running_out_of_memory_gives_the_sizes)
{
    set_number("QL_EMULATED_MEMORY", 3000000);
    ql_lattice *lattice = make_lattice((box){{2, 2, 2, 2}});
    void *first = NULL, *second = NULL;
    OK(ql_memory_allocate(lattice, 2000000, &first));
    REFUSED(ql_memory_allocate(lattice, 1500000, &second),
            "out of GPU memory: cannot allocate 1.5 MB more; this lattice holds 2.1");
    cr_expect(strstr(ql_last_error(), "and 0.8") && strstr(ql_last_error(), " of 3 MB are free"),
              "%s", ql_last_error());
    ql_memory_recycle(lattice, first);
    OK(ql_memory_allocate(lattice, 1500000, &second));
    ql_memory_free(lattice, second);
    cr_expect_lt(ql_lattice_memory(lattice).spare, 3000000 / 8);
    ql_lattice_destroy(lattice);
}

/* What the driver has been asked since the last call. */
static emulated_counts take_counts(void)
{
    emulated_counts *counts = dlsym(dlopen("libcuda.so.1", RTLD_NOW), "ql_emulated_counts");
    const emulated_counts taken = *counts;
    *counts = (emulated_counts){0};
    return taken;
}

/* Of a solve that stops at a limit, after one that has set everything up. */
static emulated_counts counts_of_solve(solve_case what, int iterations)
{
    solve_run run;
    what.options.max_iterations = iterations;
    begin_solves(&run, what);
    run_solve(&run, 1e-1);
    take_counts();
    run_solve(&run, 1e-13);
    const emulated_counts counts = take_counts();
    cr_expect_eq(run.results[0].iterations, iterations);
    end_solves(&run);
    return counts;
}

/* Eight more iterations are one more run. */
Test(cuda, eight_iterations_take_one_wait_and_one_iteration_of_launches)
{
    const struct {
        solve_case what;
        long kernels, host_kernels, host_waits; /* an iteration */
    } cases[] = {
        {{"hisq", 0.01, {.method = QL_METHOD_CG, .inner_precision = QL_INNER_DOUBLE}, 1, 0},
         5,
         3,
         2},
        {{"hisq", 0.01, {.method = QL_METHOD_CG, .inner_precision = QL_INNER_DOUBLE}, 3, 0},
         6,
         3,
         2},
        {{"hisq", 0.01, {.method = QL_METHOD_CG, .inner_precision = QL_INNER_DOUBLE}, 1, 2},
         7,
         4,
         2},
        {{"wilson", -0.9, {.method = QL_METHOD_CG, .inner_precision = QL_INNER_DOUBLE}, 1, 0},
         7,
         5,
         2},
        {{"wilson", -0.9, {.method = QL_METHOD_BICGSTAB, .inner_precision = QL_INNER_DOUBLE}, 1, 0},
         10,
         7,
         3}};
    for (size_t i = 0; i < 2 * sizeof cases / sizeof *cases; i++) {
        const bool host = i % 2;
        setenv("QUARKLINE_GPU_ITERATIONS", host ? "host" : "auto", 1);
        const emulated_counts few = counts_of_solve(cases[i / 2].what, 16),
                              more = counts_of_solve(cases[i / 2].what, 24);
        const long found[] = {more.kernels - few.kernels, more.launches - few.launches,
                              more.replays - few.replays, more.waits - few.waits, more.captures};
        const long kernels = host ? cases[i / 2].host_kernels : cases[i / 2].kernels;
        const long expected[] = {8 * kernels, (host ? 8 : 1) * kernels, host ? 0 : 7,
                                 host ? 8 * cases[i / 2].host_waits : 1, !host};
        for (int k = 0; k < 5; k++)
            cr_expect_eq(found[k], expected[k], "case %zu, count %d is %ld", i, k, found[k]);
    }
}

Test(cuda, a_second_solve_allocates_and_converts_nothing)
{
    solve_run run;
    begin_solves(
        &run, (solve_case){
                  "hisq", 0.5, {.method = QL_METHOD_CG, .inner_precision = QL_INNER_HALF}, 1, 0});
    run_solve(&run, 1e-8);
    cr_expect_gt(take_counts().link_conversions, 0);
    run_solve(&run, 1e-8);
    const emulated_counts counts = take_counts();
    cr_expect(counts.link_conversions == 0 && counts.allocations == 0);
    end_solves(&run);
}

/* The host's array travels as it is, here in single precision, and kernels do the rest. */
Test(cuda, converts_host_layouts_on_the_device)
{
    fixture f = make_bare_fixture((box){{2, 4, 2, 6}}, (recipe){.action = "wilson"});
    ql_field *field = make_field(&f, QL_ALL_SITES, QL_DOUBLE, 1, NULL);
    float *host = allocate(2 * f.length, sizeof *host);
    const ql_host_layout layout = {
        .precision = QL_SINGLE, .order = QL_ORDER_EVEN_ODD, .basis = QL_BASIS_UKQCD};
    OK(ql_field_import(field, 0, host, layout));
    take_counts();
    OK(ql_field_import(field, 0, host, layout));
    OK(ql_field_export(field, 0, host, layout));
    const emulated_counts counts = take_counts();
    cr_expect_eq(counts.bytes_uploaded, (long)(2 * f.length * sizeof *host));
    cr_expect_eq(counts.bytes_downloaded, counts.bytes_uploaded);
    cr_expect(counts.kernels == 2 && counts.allocations == 0);
    destroy_fixture(&f);
}

Test(cuda, milc_sends_its_links_again_only_if_they_change)
{
    enum { VOLUME = 64 };
    const box shape = {{2, 2, 4, 4}};
    matrix *links = random_links(shape, 0.3);
    number *in = random_numbers(3UL * VOLUME), *out = random_numbers(3UL * VOLUME);
    const QudaInvertArgs_t args = {.evenodd = QUDA_EVEN_PARITY};
    int iterations = 0;
    qudaInit((QudaInitArgs_t){QUDA_SILENT, {.latsize = shape.extent}});
    for (int call = 0; call < 3; call++) {
        ((double *)links)[5] += call == 2;
        take_counts();
        qudaDslash(2, 2, args, links, NULL, in, out, &iterations);
        cr_expect_eq(take_counts().bytes_uploaded >= 4 * VOLUME * (long)sizeof *links, call != 1);
    }
    qudaFinalize();
}

/* Gives the block size that most hops of the last solve had. */
static long solve_repeatedly(int solves, uint64_t *bits)
{
    solve_run run;
    begin_solves(&run, (solve_case){"wilson",
                                    -0.9,
                                    {.method = QL_METHOD_CG,
                                     .inner_precision = QL_INNER_DOUBLE,
                                     .max_iterations = 64},
                                    1,
                                    0});
    for (int i = 0; i < solves; i++) {
        run.bits = 0;
        take_counts();
        run_solve(&run, 1e-13);
    }
    const emulated_counts counts = take_counts();
    long commonest = 0;
    for (long warps = 1; warps <= 32; warps++)
        commonest =
            counts.hops_by_warps[warps] > counts.hops_by_warps[commonest] ? warps : commonest;
    end_solves(&run);
    *bits = run.bits;
    return commonest * QL_WARP;
}

Test(cuda, the_tuner_takes_the_fastest_variant_that_keeps_the_bits, .init = enter_scratch_directory,
     .fini = leave_scratch_directory)
{
    uint64_t expected = 0, bits = 0;
    setenv("QUARKLINE_CACHE_DIR", "cache", 1);
    set_number("QL_EMULATED_FAST_BLOCK", 256);
    set_number("QL_EMULATED_BAD_BLOCK", 64);
    cr_expect_eq(solve_repeatedly(1, &expected), 128);
    cr_expect_eq(solve_repeatedly(18, &bits), 256);
    cr_expect_eq(bits, expected);
    cr_expect_eq(solve_repeatedly(1, &bits), 256, "the cache was not used");
    cr_expect_eq(bits, expected);
    SUCCEEDS("sed -i s/,256/,384/ cache/hop-variants");
    cr_expect_eq(solve_repeatedly(1, &bits), 128, "a block too large for the kernel was taken");
}

/* What must not change a GPU's results, and the pool of memory on any device. */
#include "tests/support/gpu_solves.h"

#include <quarkline/memory.h>
#include <stdlib.h>

static void need_gpu(void)
{
    ql_lattice *lattice = make_lattice((box){{2, 2, 2, 2}});
    const bool on_cpu = ql_lattice_device(lattice) == QL_DEVICE_CPU;
    ql_lattice_destroy(lattice);
    if (on_cpu)
        cr_skip_test("this is about GPUs");
}

Test(gpu, iterations_give_the_same_bits_wherever_their_scalars_are)
{
    need_gpu();
    const solve_case cases[] = {
        {"hisq", 0.15, {.method = QL_METHOD_CG, .inner_precision = QL_INNER_HALF}, 1, 0},
        {"staggered", 0.1, {.method = QL_METHOD_CG, .inner_precision = QL_INNER_SINGLE}, 5, 0},
        {"staggered",
         0.05,
         {.method = QL_METHOD_CG, .inner_precision = QL_INNER_DOUBLE, .max_iterations = 19},
         2,
         0},
        {"staggered", 0.1, {.method = QL_METHOD_CG, .inner_precision = QL_INNER_HALF_LINKS}, 1, 15},
        {"wilson", -0.3, {.method = QL_METHOD_CG, .inner_precision = QL_INNER_SINGLE}, 2, 0},
        {"wilson", -0.5, {.method = QL_METHOD_BICGSTAB, .inner_precision = QL_INNER_HALF}, 3, 0},
        {"wilson", -0.5, {.method = QL_METHOD_AUTO, .inner_precision = QL_INNER_DOUBLE}, 1, 0}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const uint64_t expected = bits_of_solve(cases[i], "QUARKLINE_GPU_ITERATIONS", "host");
        cr_expect_eq(bits_of_solve(cases[i], "QUARKLINE_GPU_ITERATIONS", "launches"), expected,
                     "case %zu", i);
        cr_expect_eq(bits_of_solve(cases[i], "QUARKLINE_GPU_ITERATIONS", "graphs"), expected,
                     "case %zu", i);
    }
}

Test(gpu, variants_give_the_same_bits)
{
    need_gpu();
    const char *variants[] = {"plain,64",   "plain,384",       "capped,256",
                              "looped,128", "two-sources,128", "three-sources,64"};
    for (int i = 0; i < 4; i++) {
        const solve_case what = {i % 2 ? "wilson" : "asqtad",
                                 0.01,
                                 {.method = QL_METHOD_CG,
                                  .inner_precision = i < 2 ? QL_INNER_HALF : QL_INNER_SINGLE,
                                  .max_iterations = 5},
                                 5,
                                 0};
        const uint64_t expected = bits_of_solve(what, "QUARKLINE_GPU_VARIANT", "plain,128");
        for (size_t k = 0; k < sizeof variants / sizeof *variants; k++)
            cr_expect_eq(bits_of_solve(what, "QUARKLINE_GPU_VARIANT", variants[k]), expected,
                         "case %d, %s", i, variants[k]);
    }
}

Test(gpu, refuses_unknown_settings)
{
    need_gpu();
    ql_lattice *lattice = NULL;
    setenv("QUARKLINE_GPU_VARIANT", "plain,100", 1);
    REFUSED(ql_lattice_create((int[]){2, 2, 2, 2}, QL_DEVICE_AUTO, &lattice), "like plain,128");
    setenv("QUARKLINE_GPU_ITERATIONS", "fast", 1);
    REFUSED(ql_lattice_create((int[]){2, 2, 2, 2}, QL_DEVICE_AUTO, &lattice), "auto, graphs");
}

Test(memory, spares_can_be_released_between_solves)
{
    solve_run run;
    begin_solves(&run, (solve_case){"wilson", 0.5, {.method = QL_METHOD_CG}, 1, 0});
    run_solve(&run, 1e-6);
    const ql_memory_use before = ql_lattice_memory(run.f.lattice);
    const number *first = vector_of(&run.f, run.x, 0);
    cr_expect(before.spare > run.f.length * sizeof(number) && before.free <= before.total);
    OK(ql_lattice_release_memory(run.f.lattice));
    const ql_memory_use after = ql_lattice_memory(run.f.lattice);
    cr_expect(after.spare == 0 && after.used == before.used && after.used > 0);
    run_solve(&run, 1e-6);
    cr_expect_arr_eq(vector_of(&run.f, run.x, 0), first, run.f.length * sizeof(number));
    end_solves(&run);
    REFUSED(ql_lattice_release_memory(NULL), "NULL");
}

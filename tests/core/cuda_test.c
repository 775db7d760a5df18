/* The CUDA back end's handling of failures. These run only over the emulated driver. */
#include "tests/support/fixture.h"

#include <math.h>
#include <quarkline/gauge.h>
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

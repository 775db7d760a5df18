#include "tests/support/fixture.h"

#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>

Test(lattice, refuses_bad_extents)
{
    ql_lattice *lattice = NULL;
    REFUSED(ql_lattice_create((int[]){4, 4, 5, 4}, QL_DEVICE_AUTO, &lattice), "in z is odd");
    REFUSED(ql_lattice_create((int[]){4, 0, 4, 4}, QL_DEVICE_AUTO, &lattice), "not positive");
    REFUSED(ql_lattice_create((int[]){-2, 4, 4, 4}, QL_DEVICE_AUTO, &lattice), "not positive");
    REFUSED(ql_lattice_create((int[]){65536, 65536, 2, 2}, QL_DEVICE_AUTO, &lattice), "too large");
    REFUSED(ql_lattice_create((int[]){256, 256, 256, 254}, QL_DEVICE_AUTO, &lattice), "memory");
    cr_expect_null(lattice);
}

Test(lattice, refuses_unknown_choices_in_the_environment)
{
    ql_lattice *lattice = NULL;
    setenv("QUARKLINE_DEVICE", "tpu", 1);
    REFUSED(ql_lattice_create((int[]){2, 2, 2, 2}, QL_DEVICE_AUTO, &lattice), "'tpu'");
    setenv("QUARKLINE_ISA", "mmx", 1);
    REFUSED(ql_lattice_create((int[]){2, 2, 2, 2}, QL_DEVICE_CPU, &lattice), "'mmx'");
}

Test(lattice, runs_where_the_environment_says)
{
    const char *device = getenv("QUARKLINE_DEVICE"), *isa = getenv("QUARKLINE_ISA");
    if (!device)
        cr_skip_test("no device was named");
    ql_lattice *lattice = make_lattice((box){{2, 2, 2, 2}});
    cr_expect_eq(ql_lattice_device(lattice),
                 strcmp(device, "cuda") ? QL_DEVICE_CPU : QL_DEVICE_CUDA);
    cr_expect(!isa || strstr(ql_lattice_device_description(lattice), isa));
    ql_lattice_destroy(lattice);
}

static size_t mapped_pages(void)
{
    char text[64] = "";
    FILE *file = fopen("/proc/self/statm", "r");
    cr_assert(file && fgets(text, sizeof text, file));
    fclose(file);
    return strtoul(text, NULL, 10);
}

/* Criterion's assertions allocate, so this checks once, at the end. */
static bool create_solve_destroy(const int extents[4], const number *source)
{
    ql_solve_result result = {0};
    const ql_status status =
        solve_on_unit_links(QL_DEVICE_AUTO, extents, "staggered", 2, source, 1e-3, &result);
    return status == QL_OK && result.converged;
}

Test(lattice, gives_back_its_memory)
{
#ifdef SANITIZED
    cr_skip_test("AddressSanitizer holds on to freed memory, and looks for leaks itself");
#endif
    const int extents[2][4] = {{4, 2, 6, 4}, {6, 6, 8, 8}};
    const number *source = random_numbers(3UL * 6 * 6 * 8 * 8);
    bool solved_all = true;
    size_t heap = 0, pages = 0;
    for (int cycle = 0; cycle < 100; cycle++) {
        if (cycle == 10) {
            pages = mapped_pages();
            heap = mallinfo2().uordblks;
        }
        solved_all &= create_solve_destroy(extents[cycle % 2], source);
    }
    /* The allowances are for the allocator's own caches; one vector of each cycle is far more. */
    cr_expect_lt(mallinfo2().uordblks, heap + 65536);
    cr_expect_lt(mapped_pages(), pages + 1024);
    cr_expect(solved_all);
}

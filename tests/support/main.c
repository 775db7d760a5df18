/* Runs a test program's Criterion tests, or tells CTest that this machine cannot. */
#include <criterion/criterion.h>
#include <quarkline/quarkline.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { SKIPPED = 77 };

#ifdef SANITIZED
/* Tests keep the JSON that they read until they end. The command is another program, and is
 * checked. */
const char *__lsan_default_suppressions(void)
{
    return "leak:libjansson";
}

const char *__lsan_default_options(void)
{
    return "print_suppressions=0";
}
#endif

static bool has_device(void)
{
    ql_lattice *lattice = NULL;
    const ql_status status = ql_lattice_create((int[]){2, 2, 2, 2}, QL_DEVICE_AUTO, &lattice);
    printf("%s\n", lattice ? ql_lattice_device_description(lattice) : ql_last_error());
    ql_lattice_destroy(lattice);
    return status != QL_ERROR_DEVICE;
}

int main(int argc, char **argv)
{
    struct criterion_test_set *tests = criterion_initialize();
    if (!has_device())
        return getenv("QL_TEST_HARDWARE_IS_OPTIONAL") ? SKIPPED : EXIT_FAILURE;
#ifdef SHARED_DATA
    if (access(SHARED_DATA, R_OK) != 0) {
        printf("no reference data at %s\n", SHARED_DATA);
        return getenv("QL_TEST_REQUIRE_DATA") ? EXIT_FAILURE : SKIPPED;
    }
#endif
    const bool passed = !criterion_handle_args(argc, argv, true) || criterion_run_all_tests(tests);
    criterion_finalize(tests);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}

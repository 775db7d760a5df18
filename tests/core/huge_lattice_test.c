/* What kernels compute for the last site of a lattice that one rank holds whole. */
#define QL_STORAGE_BITS 64
#define QL_VECTOR_BITS 128
#define QL_CPU_TARGET QL_TARGET_PORTABLE
#pragma GCC diagnostic ignored "-Wpsabi"
#include "plugins/gauge/su2_sampling.h"

#include <criterion/criterion.h>
#include <quarkline/kernel/links.h>

static const uint64_t VOLUME = 192ULL * 192 * 192 * 384;

Test(huge_lattice, indices_and_addresses_do_not_overflow)
{
    const uint32_t last = (uint32_t)(VOLUME - 1);
    const ql_coordinates whole = {{&last}, {0}, {192, 192, 192, 384}, {192, 192, 192, 384}};
    cr_expect_eq(ql_global_index(&whole, 0, 0), VOLUME - 1);
    static char field[1];
    const ql_site last_cell = (ql_site)(VOLUME / 2 - QL_LANES);
    for (ql_precision precision = QL_DOUBLE; precision <= QL_HALF; precision++)
        cr_expect_eq((uintptr_t)ql_locate_vector(precision, field, 4, last_cell) - (uintptr_t)field,
                     (uint64_t)last_cell * 4 * QL_TRIPLE_BYTES(precision));
}

Test(huge_lattice, the_heat_bath_gives_no_two_sites_one_stream)
{
    /* The last site, and those that it would meet in 31 bits, or on a larger lattice in 32. */
    const uint64_t last = VOLUME - 1, sites[] = {last, last - (1ULL << 31), last + (1ULL << 32)};
    double u[3][4];
    for (int i = 0; i < 3; i++) {
        random_stream stream = open_stream(1, sites[i], 0, 0);
        draw(&stream, u[i]);
    }
    for (int i = 0; i < 3; i++)
        for (int k = 0; k < 4; k++)
            cr_expect_neq(u[i][k], u[(i + 1) % 3][k]);
}

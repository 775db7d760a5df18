/* qudaCloverInvert, called as su3_clov calls it. */
#include "tests/support/wilson_fixture.h"

#include <math.h>
#include <quda_milc_interface.h>

static const box shape = {{4, 2, 6, 2}};

/* Between lexicographic doubles and MILC's order and precision. */
static void *reordered(bool to_milc, int precision, const void *from, int reals)
{
    void *to = allocate(volume_of(shape), reals * sizeof(double));
    for (int i = 0; i < volume_of(shape) * reals; i++) {
        const int at =
            (i / reals + parity_of(shape, i / reals) * volume_of(shape)) / 2 * reals + i % reals;
        if (!to_milc)
            ((double *)to)[i] =
                precision == 1 ? ((const float *)from)[at] : ((const double *)from)[at];
        else if (precision == 1)
            ((float *)to)[at] = (float)((const double *)from)[i];
        else
            ((double *)to)[at] = ((const double *)from)[i];
    }
    return to;
}

static ql_residual residual_of(const naive_wilson *twin, double kappa, const number *x,
                               const number *b)
{
    const size_t length = wilson_length(twin);
    const number *r = sum_of(length, 1, b, -2 * kappa, naive_wilson_apply(twin, false, x));
    double sum = 0;
    for (size_t at = 0; at < length; at += 12)
        sum += creal(dot_product(12, r + at, r + at) / dot_product(12, x + at, x + at));
    return (ql_residual){sqrt(creal(dot_product(length, r, r) / dot_product(length, b, b))),
                         sqrt(sum / volume_of(shape))};
}

Test(milc_clover, solves_for_whatever_arrays_it_is_given)
{
    qudaSetMPICommHandle(NULL);
    qudaInit((QudaInitArgs_t){QUDA_SILENT, {shape.extent, (int[]){1, 1, 1, 1}, 0}});
    naive_wilson twin = random_wilson(shape, 3, false, CLOVER, false);
    const double boundary[4] = {0.3, 0, 0, 1};
    memcpy(twin.boundary, boundary, sizeof boundary);
    /* The same arrays twice, then another kappa, another term, other links, and floats. */
    for (int call = 0; call < 6; call++) {
        const int precision = call == 5 ? 1 : 2;
        twin.mass += call == 2 ? 0.2 : 0;
        twin.csw[0] = twin.csw[1] = call < 3 ? 1.5 : 0.7;
        twin.links = call == 4 ? random_group_links(shape, 3, false) : twin.links;
        twin.site_term = naive_site_term(&twin);
        const double kappa = 1 / (8 + 2 * twin.mass), target = precision == 1 ? 1e-4 : 1e-9;
        const number *b = random_numbers(wilson_length(&twin));
        void *x = memset(allocate(wilson_length(&twin), sizeof *b), 0xff,
                         wilson_length(&twin) * sizeof *b);
        double l2 = 0, fermilab = 0;
        int iterations = 0;
        qudaCloverInvert(precision, precision, kappa, kappa * twin.csw[0],
                         (QudaInvertArgs_t){.max_iter = 500, .mixed_precision = call % 3},
                         call % 2 ? target : 0, call % 2 ? 0 : target,
                         reordered(true, precision,
                                   with_phases(shape, (const matrix *)twin.links, NULL, boundary),
                                   72),
                         reordered(true, precision, packed_blocks(&twin, 2 * kappa), 72), NULL,
                         reordered(true, precision, b, 24), x, &l2, &fermilab, &iterations);
        const ql_residual found = residual_of(&twin, kappa, reordered(false, precision, x, 24), b);
        BELOW(call % 2 ? found.l2 : found.fermilab, target);
        BELOW(fabs(found.l2 / l2 - 1) + fabs(found.fermilab / fermilab - 1), 0.01);
        cr_expect_gt(iterations, 0);
    }
    qudaFinalize();
}

#include "formats/host_links.h"

#include "formats/gauge_format.h"

#include <float.h>
#include <math.h>

typedef struct {
    double re, im;
} matrix_entry;

/* The conjugate of the cross product of the first two. */
static void rebuild_third_row(matrix_entry u[3][3])
{
    for (int k = 0; k < 3; k++) {
        const int i = (k + 1) % 3, j = (k + 2) % 3;
        const matrix_entry a = u[0][i], b = u[1][j], c = u[0][j], d = u[1][i];
        u[2][k].re = (a.re * b.re - a.im * b.im) - (c.re * d.re - c.im * d.im);
        u[2][k].im = (c.re * d.im + c.im * d.re) - (a.re * b.im + a.im * b.re);
    }
}

static void expand_quaternion(double u[8])
{
    const double matrix[8] = {u[0], u[3], -u[2], u[1], u[2], u[1], u[0], -u[3]};
    memcpy(u, matrix, sizeof matrix);
}

static void decode(double *to, const char *from, size_t reals, const gauge_file *gauge)
{
    if (gauge->links.precision == QL_DOUBLE)
        copy_reals(to, from, reals, QL_DOUBLE, gauge->links.swapped);
    else
        for (size_t i = 0; i < reals; i++)
            to[i] = load_float(from + i * sizeof(float), gauge->links.swapped);
    if (gauge->encoding == TWO_ROWS)
        rebuild_third_row((matrix_entry(*)[3])to);
    else if (gauge->encoding == QUATERNION)
        expand_quaternion(to);
}

static size_t locate_lexicographic(const int extents[4], const int x[4], int mu)
{
    return 4 * (x[0] + extents[0] * (x[1] + extents[1] * (x[2] + extents[2] * (size_t)x[3]))) + mu;
}

ql_status host_links_read(const gauge_file *gauge, link_locator *locate, ql_block block,
                          host_block *out)
{
    const stored_field *links = &gauge->links;
    if (!locate && gauge->encoding == WHOLE_MATRIX)
        return stored_field_read(links, block, NULL, out);
    if (!locate)
        locate = locate_lexicographic;
    const size_t reals = 2UL * gauge->colours * gauge->colours, stored = gauge_link_reals(gauge);
    const size_t link_bytes = stored * real_bytes(links->precision);
    const int *size = block.extents, *origin = block.origin;
    QL_TRY(host_block_allocate(block, 4 * reals, QL_DOUBLE, out));
#pragma omp parallel for collapse(3)
    for (int t = 0; t < size[3]; t++)
        for (int z = 0; z < size[2]; z++)
            for (int y = 0; y < size[1]; y++) {
                int x[4] = {origin[0], origin[1] + y, origin[2] + z, origin[3] + t};
                double *to = out->copy;
                to += reals * locate_lexicographic(size, (int[]){0, y, z, t}, 0);
                for (; x[0] < origin[0] + size[0]; x[0]++)
                    for (int mu = 0; mu < 4; mu++, to += reals)
                        decode(to, links->data + locate(links->extents, x, mu) * link_bytes, stored,
                               gauge);
            }
    return QL_OK;
}

static double add_traces(const host_block *links, size_t first, size_t count, size_t colours)
{
    double sum = 0;
    for (size_t link = first; link < first + count; link++) {
        double trace = 0;
        for (size_t i = 0; i < colours; i++) {
            const size_t at = 2 * ((link * colours + i) * colours + i);
            trace += links->precision == QL_DOUBLE ? ((const double *)links->data)[at]
                                                   : ((const float *)links->data)[at];
        }
        sum += trace;
    }
    return sum;
}

/* The pieces are fixed, so that the result does not depend on the thread count. */
ql_status host_links_trace(ql_ranks *ranks, const host_block *links, ql_block block, int colours,
                           double *out)
{
    enum { PIECES = 256 };
    const size_t count = 4 * block_volume(block);
    double pieces[PIECES], sums[2] = {0, (double)count * colours};
#pragma omp parallel for
    for (size_t i = 0; i < PIECES; i++) {
        const size_t first = count * i / PIECES;
        pieces[i] = add_traces(links, first, count * (i + 1) / PIECES - first, colours);
    }
    for (int i = 0; i < PIECES; i++)
        sums[0] += pieces[i];
    QL_TRY(ql_ranks_sum(ranks, sums, 2));
    *out = sums[0] / sums[1];
    return QL_OK;
}

ql_status host_links_check_singles(const float *reals, size_t count)
{
    int overflowed = 0;
#pragma omp parallel for simd reduction(| : overflowed)
    for (size_t i = 0; i < count; i++)
        overflowed |= fabsf(reals[i]) > FLT_MAX;
    QL_REQUIRE(!overflowed, "the links hold numbers too large for single precision");
    return QL_OK;
}

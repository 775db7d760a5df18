/* The calls that ks_spectrum makes for gauge fixing, smearing and sinks, against naive twins. One
 * rank and many run the same sequence: include this after the header that defines BELOW. */
#ifndef QL_TEST_MEASURE_REPLAY_H
#define QL_TEST_MEASURE_REPLAY_H

#include "tests/support/naive_covariant.h"
#include "tests/support/naive_gauge_fixing.h"

#include <math.h>
#include <quda_milc_interface.h>
#include <string.h>

typedef struct {
    box shape;
    int precision;
    int volume;
    int *sites; /* which of the whole lattice's lies at each of this rank's places */
} replay;

/* Into MILC's order and precision, with sites `stride` reals apart. */
static void *to_milc(const replay *r, void *to, int stride, const void *whole, int reals)
{
    to = to ? to : allocate(r->volume, sizeof(double) * stride);
    for (int place = 0; place < r->volume; place++)
        for (int k = 0; k < reals; k++) {
            const double value = ((const double *)whole)[r->sites[place] * reals + k];
            if (r->precision == 1)
                ((float *)to)[place * stride + k] = (float)value;
            else
                ((double *)to)[place * stride + k] = value;
        }
    return to;
}

static void expect_same(const replay *r, const void *found, const void *expected, int stride)
{
    double error = 0, norm = 0;
    for (int i = 0; i < r->volume * stride; i++) {
        const bool single = r->precision == 1;
        const double a = single ? ((const float *)found)[i] : ((const double *)found)[i];
        const double b = single ? ((const float *)expected)[i] : ((const double *)expected)[i];
        error += (a - b) * (a - b);
        norm += b * b;
    }
    BELOW(sqrt(error / norm), r->precision == 1 ? 1e-6 : 1e-13);
}

static void expect_result(const replay *r, const void *found, const number *expected)
{
    expect_same(r, found, to_milc(r, NULL, 6, expected, 6), 6);
}

/* The bytes round the links must stay as they are. */
static void replay_gauge_fixing(const replay *r, matrix *links, unsigned directions)
{
    enum { STRIDE = 80 };
    const size_t real = sizeof(float) * r->precision;
    const number *padding = random_numbers(STRIDE / 2UL * volume_of(r->shape));
    char *sites = to_milc(r, NULL, STRIDE, padding, STRIDE);
    char *expected = to_milc(r, NULL, STRIDE, padding, STRIDE);
    to_milc(r, sites + 2 * real, STRIDE, links, 72);
    const unsigned mask = (1U << directions) - 1;
    const bool on_theta = directions == 4;
    const double tolerance = on_theta ? 0.8 * naive_theta(r->shape, links, mask) : 0.02;
    for (double functional = NAN, miss = NAN; !(miss < tolerance);) {
        const double before = functional;
        functional = naive_fixing_sweep(r->shape, links, mask, 1.5);
        miss = on_theta ? naive_theta(r->shape, links, mask) : fabs(functional - before);
    }
    qudaGaugeFixingOVR(
        r->precision, directions, 500, 20, 1.5, tolerance, 20, on_theta,
        &(QudaMILCSiteArg_t){.site = sites, .link_offset = 2 * real, .size = STRIDE * real});
    to_milc(r, expected + 2 * real, STRIDE, links, 72);
    expect_same(r, sites, expected, STRIDE);
}

/* No call is told that the links have changed. */
static void replay_vector_calls(const replay *r, const naive_bundle *bundle, void *links, int round)
{
    const int p = r->precision, origin[4] = {0}, slice = round % 2 ? -1 : r->shape.extent[3] - 1;
    const number *v = random_numbers(bundle_length(bundle));
    void *src = to_milc(r, NULL, 6, v, 6), *dst = to_milc(r, NULL, 6, v, 6);
    for (int i = 0; i < 4; i++) {
        const int mu = (round + 1 + i) % 4, sides = 1 + (round + i) % 3;
        const double weight = sides == 3 ? 0.5 : 1;
        qudaShift(p, p, links, src, dst, mu, sides, 0);
        expect_result(r, dst,
                      naive_shift(bundle, mu, weight * (sides & 1), weight * (sides >> 1), v));
    }
    const int offsets[4][2] = {{0, 1}, {5, 10}, {14, 8}, {3, 15}};
    for (int i = 0; i < 2; i++) {
        const int spin = 5 * round % 16, taste = spin ^ offsets[round][i];
        qudaSpinTaste(p, p, spin == taste ? NULL : links, src, dst, spin, taste, 0);
        expect_result(r, dst, naive_spin_taste(bundle, spin, taste, origin, v));
    }
    qudaTwoLinkGaussianSmear(
        p, p, links, src, (QudaTwoLinkQuarkSmearArgs_t){round + 1, 1.2, 0, round == 3, slice, 3});
    expect_result(r, src, naive_smear(bundle, 2, 1.2, round + 1, slice, v));
}

/* For the rank at `position` of `grid`, between qudaInit and qudaFinalize. */
static void replay_measurements(box shape, const int grid[4], const int position[4], int precision)
{
    box own;
    for (int mu = 0; mu < 4; mu++)
        own.extent[mu] = shape.extent[mu] / grid[mu];
    replay r = {shape, precision, volume_of(own), allocate(volume_of(own), sizeof(int))};
    for (int index = 0; index < r.volume; index++) {
        int site = 0;
        for (int mu = 0; mu < 4; mu++)
            site = neighbour(shape, site, mu,
                             position[mu] * own.extent[mu] + coordinate(own, index, mu));
        r.sites[(index + parity_of(shape, site) * r.volume) / 2] = site;
    }
    matrix *thin = random_links(shape, 0.3);
    replay_gauge_fixing(&r, thin, 3);
    replay_gauge_fixing(&r, thin, 4);
    qudaFreeTwoLink();
    matrix *phased = with_phases(shape, thin, "milc", (double[]){0, 0, 0, 1});
    const naive_bundle bundle = {shape, 1, 3, (const number *)phased};
    void *links = NULL;
    /* Each round changes one link, on the last rank, in a direction that the first shift misses. */
    for (int round = 0; round < 4; round++) {
        phased[4 * (volume_of(shape) - 1) + round] = random_su3(1);
        links = to_milc(&r, links, 72, phased, 72);
        replay_vector_calls(&r, &bundle, links, round);
        /* MILC frees when an array's address changes, which need not happen on every rank. */
        if (round == 1 && r.sites[0] == 0)
            qudaFreeTwoLink();
    }
}

#endif

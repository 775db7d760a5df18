#include "tests/support/naive_covariant.h"

size_t bundle_length(const naive_bundle *bundle)
{
    return (size_t)volume_of(bundle->lattice) * bundle->spins * bundle->colours;
}

naive_bundle random_bundle(box lattice, int spins, int colours)
{
    return (naive_bundle){lattice, spins, colours,
                          random_numbers(4UL * volume_of(lattice) * colours * colours)};
}

number *naive_shift(const naive_bundle *bundle, int mu, double forward, double backward,
                    const number *in)
{
    const size_t n = bundle->colours, each = bundle->spins * n;
    number *out = allocate(bundle_length(bundle), sizeof *out);
    for (int site = 0; site < volume_of(bundle->lattice); site++) {
        const size_t up = neighbour(bundle->lattice, site, mu, 1);
        const size_t down = neighbour(bundle->lattice, site, mu, -1);
        const number *u = bundle->links + (4UL * site + mu) * n * n;
        const number *v = bundle->links + (4 * down + mu) * n * n;
        for (size_t k = 0; k < each; k++)
            for (size_t j = 0, i = k % n; j < n; j++)
                out[site * each + k] += forward * u[i * n + j] * in[up * each + k - i + j] +
                                        backward * conj(v[j * n + i]) * in[down * each + k - i + j];
    }
    return out;
}

static int site_of(const naive_bundle *bundle, size_t index)
{
    return (int)(index / bundle->spins / bundle->colours);
}

const number *naive_smear(const naive_bundle *bundle, int hop_length, double width, int steps,
                          int slice, const number *in)
{
    const size_t length = bundle_length(bundle);
    const double rate = width * width / (4 * steps * hop_length * hop_length);
    for (int step = 0; step < steps; step++) {
        number *out = sum_of(length, 1 - 6 * rate, in, 0, in);
        for (int leg = 0; leg < 6; leg++) {
            const number *moved = in;
            for (int k = 0; k < hop_length; k++)
                moved = naive_shift(bundle, leg % 3, leg < 3, leg >= 3, moved);
            out = sum_of(length, 1, out, rate, moved);
        }
        for (size_t i = 0; i < length && slice >= 0; i++)
            if (coordinate(bundle->lattice, site_of(bundle, i), 3) != slice)
                out[i] = in[i];
        in = out;
    }
    return in;
}

/* Multiplies by (-1)^(the coordinates other than `but`), counted from the origin. */
static number *with_sign(const naive_bundle *bundle, int but, const int origin[4], const number *in)
{
    number *out = allocate(bundle_length(bundle), sizeof *out);
    for (size_t i = 0; i < bundle_length(bundle); i++) {
        int exponent = 0;
        for (int mu = 0; mu < 4; mu++)
            if (mu != but)
                exponent += coordinate(bundle->lattice, site_of(bundle, i), mu) - origin[mu];
        out[i] = exponent % 2 ? -in[i] : in[i];
    }
    return out;
}

/* Orders are numbers in base 4, first shift lowest. 0 for one that is no order of `directions`. */
static int sign_of_order(int order, int count, unsigned directions)
{
    unsigned used = 0;
    int inversions = 0;
    for (int k = 0; k < count; k++, order /= 4) {
        inversions += __builtin_popcount(used >> order % 4);
        used |= 1U << order % 4;
    }
    return used != directions ? 0 : inversions % 2 ? -1 : 1;
}

number *naive_spin_taste(const naive_bundle *bundle, unsigned spin, unsigned taste,
                         const int origin[4], const number *in)
{
    const unsigned directions = spin ^ taste;
    const int count = __builtin_popcount(directions);
    const double orders[] = {1, 1, directions == 5 ? 2 : -2, 6, 24};
    for (int mu = 0; mu < 4; mu++)
        if (spin >> mu & 1)
            in = with_sign(bundle, mu, origin, in);
    number *sum = allocate(bundle_length(bundle), sizeof *sum);
    for (int order = 0; order < 1 << 2 * count; order++) {
        const int sign = sign_of_order(order, count, directions);
        if (!sign)
            continue;
        const number *v = in;
        for (int k = 0; k < count; k++) {
            const int mu = order >> 2 * k & 3;
            v = with_sign(bundle, mu, origin, naive_shift(bundle, mu, 0.5, 0.5, v));
        }
        sum = sum_of(bundle_length(bundle), 1, sum, sign / orders[count], v);
    }
    return with_sign(bundle, -1, origin, sum);
}

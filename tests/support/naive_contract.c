#include "tests/support/naive_contract.h"

#include <math.h>

typedef struct {
    number e[4][4];
} dirac;

size_t pair_length(const naive_pair *pair)
{
    return (size_t)volume_of(pair->lattice) * pair->spins * pair->colours;
}

naive_pair random_pair(box lattice, int spins, int colours, int count)
{
    naive_pair pair = {lattice, spins, colours, count, NULL, NULL};
    const size_t length = count * pair_length(&pair);
    number *both = random_numbers(2 * length);
    for (size_t i = 0; i < 4 * length; i++)
        ((double *)both)[i] = round(((double *)both)[i] * 0x1p20) / 0x1p20;
    pair.left = both;
    pair.right = both + length;
    return pair;
}

int naive_channels(ql_contraction kind)
{
    return kind == QL_CONTRACT_NUCLEON ? 2 : kind == QL_CONTRACT_INNER ? 1 : 16;
}

/* The factors of each channel's matrix: i, or a direction. */
static const char *const spelling[16] = {"",      "x",     "y",     "z",     "t",   "xyzt",
                                         "xyztx", "xyzty", "xyztz", "xyztt", "ixy", "ixz",
                                         "ixt",   "iyz",   "iyt",   "izt"};

static dirac times(dirac matrix, const char *factors)
{
    for (; *factors; factors++) {
        const int mu = *factors == 't' ? 3 : *factors - 'x';
        dirac next = {0};
        for (int i = 0; i < 64; i++) {
            const int a = i / 16, b = i / 4 % 4, c = i % 4;
            next.e[a][c] +=
                matrix.e[a][b] * (*factors == 'i' ? I * (b == c) : gamma_matrices[mu][b][c]);
        }
        matrix = next;
    }
    return matrix;
}

static dirac spelt(const char *factors)
{
    return times((dirac){{{1}, {0, 1}, {0, 0, 1}, {0, 0, 0, 1}}}, factors);
}

/* The result is the sum over a, b of weights[channel]_ab conj(left_a) right_b. */
static void list_spin_weights(ql_contraction kind, dirac weights[16])
{
    const dirac first = spelt(kind == QL_CONTRACT_OPEN_SPIN_GAMMA5 ? "xyzt" : "");
    for (int channel = 0; channel < 16; channel++) {
        weights[channel] = kind == QL_CONTRACT_INSERTIONS || kind == QL_CONTRACT_INNER
                               ? spelt(spelling[channel])
                               : (dirac){0};
        for (int a = 0; a < 4 && kind <= QL_CONTRACT_OPEN_SPIN_GAMMA5; a++)
            weights[channel].e[a][channel % 4] = conj(first.e[channel / 4][a]);
    }
}

number *naive_site_contraction(const naive_pair *pair, ql_contraction kind)
{
    const size_t spins = pair->spins, d = pair->colours, channels = naive_channels(kind);
    const size_t sites = (size_t)pair->count * volume_of(pair->lattice);
    number *out = allocate(sites * channels, sizeof *out);
    dirac weights[16];
    list_spin_weights(kind, weights);
    for (size_t site = 0; site < sites; site++)
        for (size_t i = 0; i < spins * spins; i++) {
            const size_t a = i / spins, b = i % spins;
            const number dot = dot_product(d, pair->left + (site * spins + a) * d,
                                           pair->right + (site * spins + b) * d);
            for (size_t channel = 0; channel < channels; channel++)
                out[site * channels + channel] += weights[channel].e[a][b] * dot;
        }
    return out;
}

static number entry(const naive_pair *pair, const number *propagator, int site, int row, int column)
{
    return propagator[column * pair_length(pair) + (size_t)site * 4 * pair->colours + row];
}

static number meson_at(const naive_pair *pair, int site, const dirac *g)
{
    const int d = pair->colours, sources = pair->count / 4;
    number sum = 0;
    for (int i = 0; i < 256; i++) {
        const int a = i % 4, b = i / 4 % 4, c = i / 16 % 4, e = i / 64;
        for (int k = 0; g->e[a][b] != 0 && g->e[c][e] != 0 && k < d * sources; k++)
            sum += conj(entry(pair, pair->left, site, a * d + k % d, e * sources + k / d)) *
                   g->e[a][b] * entry(pair, pair->right, site, b * d + k % d, c * sources + k / d) *
                   g->e[c][e];
    }
    return sum;
}

/* One term of the nucleon's field epsilon_abc (u_a C g5 d_b) u_c, by the quarks' spin and colour.
 */
typedef struct {
    int u, d, free_u;
    number weight;
} nucleon_term;

enum { NUCLEON_TERMS = 4 * 6 * 4 };

static void list_nucleon_terms(nucleon_term *next)
{
    const dirac c_g5 = spelt("ytxyzt");
    for (int i = 0; i < 64 * 27; i++) {
        const int alpha = i % 4, beta = i / 4 % 4, gamma = i / 16 % 4;
        const int a = i / 64 % 3, b = i / 192 % 3, c = i / 576;
        const number weight = 0.5 * (a - b) * (b - c) * (c - a) * c_g5.e[beta][gamma];
        if (weight != 0)
            *next++ = (nucleon_term){3 * beta + a, 3 * gamma + b, 3 * alpha + c, weight};
    }
}

/* Wick's theorem: a determinant for the two like quarks. */
static number nucleon_at(const naive_pair *pair, int site, const nucleon_term *terms,
                         const dirac *projector)
{
    const number *up = pair->left;
    number sum = 0;
    for (const nucleon_term *x = terms; x < terms + NUCLEON_TERMS; x++)
        for (const nucleon_term *y = terms; y < terms + NUCLEON_TERMS; y++) {
            const number weight = projector->e[y->free_u / 3][x->free_u / 3];
            if (weight == 0)
                continue;
            sum +=
                weight * x->weight * conj(y->weight) * entry(pair, pair->right, site, x->d, y->d) *
                (entry(pair, up, site, x->u, y->u) * entry(pair, up, site, x->free_u, y->free_u) -
                 entry(pair, up, site, x->u, y->free_u) * entry(pair, up, site, x->free_u, y->u));
        }
    return sum;
}

/* The antiquark's sign, and each factor's sign from the other three coordinates. */
static double staggered_sign(box lattice, int site, const int origin[4], const char *factors)
{
    int power = 0;
    for (int mu = 0; mu < 4; mu++) {
        const int x = coordinate(lattice, site, mu) - origin[mu];
        power += x;
        for (const char *factor = factors; *factor; factor++)
            power += *factor != 'i' && *factor != "xyzt"[mu] ? x : 0;
    }
    return power % 2 ? -1 : 1;
}

/* [site][channel], summed over the vectors. */
static number *density_of(const naive_pair *pair, const ql_slice_contraction *how)
{
    const bool staggered = how->kind == QL_CONTRACT_STAGGERED_MESONS;
    const ql_contraction site_kind = staggered ? QL_CONTRACT_INNER : how->kind;
    const size_t volume = volume_of(pair->lattice), channels = naive_channels(how->kind);
    const number *each =
        site_kind <= QL_CONTRACT_INNER ? naive_site_contraction(pair, site_kind) : NULL;
    number *density = allocate(volume * channels, sizeof *density);
    nucleon_term terms[NUCLEON_TERMS];
    list_nucleon_terms(terms);
    for (size_t channel = 0; channel < channels; channel++) {
        const dirac g5_g = times(spelt("xyzt"), spelling[channel]);
        dirac projector = spelt(spelling[1 + how->direction]);
        for (int i = 0; i < 16; i++)
            projector.e[i / 4][i % 4] =
                ((i % 5 == 0) + (channel ? -1 : 1) * projector.e[i / 4][i % 4]) / 2;
        for (int site = 0; site < (int)volume; site++) {
            number *sum = &density[site * channels + channel];
            for (size_t at = site; each && at < pair->count * volume; at += volume)
                *sum += staggered ? each[at] * staggered_sign(pair->lattice, site, how->origin,
                                                              spelling[channel])
                                  : each[at * channels + channel];
            if (!each)
                *sum = how->kind == QL_CONTRACT_MESONS ? meson_at(pair, site, &g5_g)
                                                       : nucleon_at(pair, site, terms, &projector);
        }
    }
    return density;
}

static number wave_at(box lattice, int site, const int origin[4], const ql_momentum *momentum)
{
    number wave = 1;
    for (int mu = 0; mu < 4; mu++) {
        const double theta = 2 * M_PI * momentum->p[mu] *
                             (coordinate(lattice, site, mu) - origin[mu]) / lattice.extent[mu];
        wave *= momentum->wave[mu] == QL_WAVE_COS     ? cos(theta)
                : momentum->wave[mu] == QL_WAVE_I_SIN ? I * sin(theta)
                                                      : cexp(I * theta);
    }
    return wave;
}

number *naive_slice_contraction(const naive_pair *pair, const ql_slice_contraction *how)
{
    const number *density = density_of(pair, how);
    const size_t channels = naive_channels(how->kind);
    const size_t slices = pair->lattice.extent[how->direction];
    number *out = allocate(how->momentum_count * slices * channels, sizeof *out);
    for (int m = 0; m < how->momentum_count; m++)
        for (int site = 0; site < volume_of(pair->lattice); site++) {
            const number wave = wave_at(pair->lattice, site, how->origin, &how->momenta[m]);
            const size_t row = m * slices + coordinate(pair->lattice, site, how->direction);
            for (size_t channel = 0; channel < channels; channel++)
                out[row * channels + channel] += wave * density[site * channels + channel];
        }
    return out;
}

static int random_below(int limit)
{
    return (int)(1e6 * fabs(uniform())) % limit;
}

ql_slice_contraction random_projection(box lattice, ql_contraction kind, int momentum_count)
{
    ql_momentum *momenta = allocate(momentum_count, sizeof *momenta);
    ql_slice_contraction how = {.kind = kind,
                                .direction = random_below(4),
                                .momentum_count = momentum_count,
                                .momenta = momenta};
    for (int mu = 0; mu < 4; mu++) {
        how.origin[mu] = random_below(lattice.extent[mu]);
        for (int m = 1; m < momentum_count; m++) {
            momenta[m].p[mu] = 0.5 * (random_below(13) - 6);
            momenta[m].wave[mu] = random_below(3);
        }
    }
    return how;
}

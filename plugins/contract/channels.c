#include "plugins/contract/channels.h"

enum { X = 1, Y = 2, Z = 4, T = 8, ALL = 15 };

/* Row a has one entry, in column a ^ flip. */
typedef struct {
    int flip;
    double complex entry[SPINS];
} gamma_matrix;

/* Each G is a phase times the product of these directions' matrices, in the order x, y, z, t. */
static const struct {
    unsigned directions;
    double complex phase;
} products[QL_GAMMA_COUNT] = {{0, 1},        {X, 1},       {Y, 1},        {Z, 1},
                              {T, 1},        {ALL, 1},     {ALL ^ X, -1}, {ALL ^ Y, 1},
                              {ALL ^ Z, -1}, {ALL ^ T, 1}, {X | Y, I},    {X | Z, I},
                              {X | T, I},    {Y | Z, I},   {Y | T, I},    {Z | T, I}};

static gamma_matrix times(gamma_matrix a, gamma_matrix b)
{
    gamma_matrix product = {.flip = a.flip ^ b.flip};
    for (int row = 0; row < SPINS; row++)
        product.entry[row] = a.entry[row] * b.entry[row ^ a.flip];
    return product;
}

static gamma_matrix matrix_of(ql_gamma gamma)
{
    static const gamma_matrix along[4] = {
        {3, {I, I, -I, -I}}, {3, {-1, 1, 1, -1}}, {2, {I, -I, -I, I}}, {2, {1, 1, 1, 1}}};
    const double complex phase = products[gamma].phase;
    gamma_matrix matrix = {0, {phase, phase, phase, phase}};
    for (int mu = 0; mu < 4; mu++)
        if (products[gamma].directions >> mu & 1)
            matrix = times(matrix, along[mu]);
    return matrix;
}

void list_insertions(insertion out[SPINS][SPINS])
{
    for (int channel = 0; channel < QL_GAMMA_COUNT; channel++) {
        const gamma_matrix g = matrix_of(channel);
        const int z = (g.entry[1] != g.entry[0]) + 2 * (g.entry[2] != g.entry[0]);
        out[g.flip][z] = (insertion){channel, {creal(g.entry[0]), cimag(g.entry[0])}};
    }
}

double gamma5_entry(ql_gamma_basis basis, int spin, int *column)
{
    *column = basis == QL_BASIS_UKQCD ? spin ^ 2 : spin;
    return basis == QL_BASIS_UKQCD || spin < 2 ? 1 : -1;
}

/* Each g_mu x g_mu gives the sign of the other three directions, and the antiquark that of all. */
unsigned staggered_signs(ql_gamma gamma)
{
    const unsigned directions = products[gamma].directions;
    return __builtin_parity(directions) ? directions : directions ^ ALL;
}

static void weigh_channel(ql_contraction kind, int direction, int channel,
                          double complex weight[SPIN_PAIRS])
{
    const gamma_matrix g5 = matrix_of(QL_GAMMA_5), g = matrix_of(channel), g5_g = times(g5, g);
    const gamma_matrix normal = matrix_of(QL_GAMMA_X + direction);
    for (int a = 0; a < SPINS; a++) {
        if (kind == QL_CONTRACT_INSERTIONS) {
            weight[SPINS * a + (a ^ g.flip)] = g.entry[a];
        } else if (kind == QL_CONTRACT_MESONS) {
            weight[SPINS * g5_g.flip + a] = g5_g.entry[a] * g5_g.entry[g5_g.flip];
        } else if (kind == QL_CONTRACT_NUCLEON) {
            weight[SPINS * a + a] = 0.5;
            weight[SPINS * a + (a ^ normal.flip)] = (channel ? -0.5 : 0.5) * normal.entry[a];
        } else {
            weight[channel] = kind == QL_CONTRACT_OPEN_SPIN_GAMMA5 ? g5.entry[channel / SPINS] : 1;
        }
    }
}

channel_weights weights_of(ql_contraction kind, int direction)
{
    channel_weights weights = {0};
    for (int channel = 0; channel < ql_contraction_channels(kind); channel++)
        weigh_channel(kind, direction, channel, weights.of[channel]);
    return weights;
}

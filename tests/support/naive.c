#include "tests/support/naive.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

void *allocate(size_t count, size_t size)
{
    /* Chained, so that a leak checker sees only the library's leaks. */
    static void **latest;
    void **memory = calloc(1, count * size + 16);
    if (!memory)
        abort();
    *memory = latest;
    latest = memory;
    return memory + 2;
}

int volume_of(box lattice)
{
    return lattice.extent[0] * lattice.extent[1] * lattice.extent[2] * lattice.extent[3];
}

static int stride(box lattice, int mu)
{
    int sites = 1;
    for (int nu = 0; nu < mu; nu++)
        sites *= lattice.extent[nu];
    return sites;
}

int coordinate(box lattice, int site, int mu)
{
    return site / stride(lattice, mu) % lattice.extent[mu];
}

int parity_of(box lattice, int site)
{
    int sum = 0;
    for (int mu = 0; mu < 4; mu++)
        sum += coordinate(lattice, site, mu);
    return sum % 2;
}

int neighbour(box lattice, int site, int mu, int distance)
{
    const int x = coordinate(lattice, site, mu), extent = lattice.extent[mu];
    return site + ((x + distance + 4 * extent) % extent - x) * stride(lattice, mu);
}

void seed_random(unsigned seed)
{
    srand48(seed);
}

double uniform(void)
{
    return 2 * drand48() - 1;
}

box random_box(void)
{
    box lattice;
    do {
        for (int mu = 0; mu < 4; mu++)
            lattice.extent[mu] = 2 + 2 * (int)(lrand48() % 5);
    } while (volume_of(lattice) > 800);
    return lattice;
}

number *random_numbers(size_t count)
{
    double *parts = allocate(count, sizeof(number));
    for (size_t i = 0; i < 2 * count; i++)
        parts[i] = uniform();
    return (number *)parts;
}

static const matrix unit = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};

matrix product(matrix a, matrix b)
{
    matrix c = {0};
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            for (int k = 0; k < 3; k++)
                c.e[i][j] += a.e[i][k] * b.e[k][j];
    return c;
}

matrix adjoint(matrix a)
{
    matrix b;
    for (int k = 0; k < 9; k++)
        b.e[k / 3][k % 3] = conj(a.e[k % 3][k / 3]);
    return b;
}

matrix combined(number x, matrix a, number y, matrix b)
{
    for (int k = 0; k < 9; k++)
        a.e[k / 3][k % 3] = x * a.e[k / 3][k % 3] + y * b.e[k / 3][k % 3];
    return a;
}

number trace(matrix a)
{
    return a.e[0][0] + a.e[1][1] + a.e[2][2];
}

/* A product of rotations in each pair of colours. */
matrix random_su3(double spread)
{
    matrix u = unit;
    for (int i = 0; i < 3; i++) {
        const int j = (i + 1) % 3;
        const double angle = spread * uniform();
        matrix rotation = unit;
        rotation.e[i][i] = cos(angle) * cexp(I * spread * uniform());
        rotation.e[i][j] = sin(angle) * cexp(I * M_PI * uniform());
        rotation.e[j][i] = -conj(rotation.e[i][j]);
        rotation.e[j][j] = conj(rotation.e[i][i]);
        u = product(u, rotation);
    }
    return u;
}

static matrix *new_links(box lattice)
{
    return allocate(volume_of(lattice), 4 * sizeof(matrix));
}

matrix *random_links(box lattice, double spread)
{
    matrix *links = new_links(lattice);
    for (int link = 0; link < 4 * volume_of(lattice); link++)
        links[link] = random_su3(spread);
    return links;
}

matrix path_product(box lattice, const matrix *links, int site, int length, const int *steps)
{
    matrix path = unit;
    for (int i = 0; i < length; i++) {
        const int mu = abs(steps[i]) - 1,
                  next = neighbour(lattice, site, mu, steps[i] > 0 ? 1 : -1);
        path = product(path, steps[i] > 0 ? links[4 * site + mu] : adjoint(links[4 * next + mu]));
        site = next;
    }
    return path;
}

matrix *with_phases(box lattice, const matrix *links, const char *phases, const double boundary[4])
{
    matrix *phased = new_links(lattice);
    for (int link = 0; link < 4 * volume_of(lattice); link++) {
        const int site = link / 4, mu = link % 4;
        const int x = coordinate(lattice, site, 0), y = coordinate(lattice, site, 1),
                  z = coordinate(lattice, site, 2), t = coordinate(lattice, site, 3);
        const int milc[4] = {t, t + x, t + x + y, 0}, tifr[4] = {1 + y + z + t, z + t, 1 + t, 0};
        number factor = phases && (strcmp(phases, "milc") ? tifr : milc)[mu] % 2 ? -1 : 1;
        if (coordinate(lattice, site, mu) == lattice.extent[mu] - 1)
            factor *= cexp(I * M_PI * boundary[mu]);
        phased[link] = combined(factor, links[link], 0, unit);
    }
    return phased;
}

/* Adds the path that goes out by `sides`, along mu, and back the same way. */
static void add_detour(matrix *sum, double weight, box lattice, const matrix *links, int link,
                       int count, const int *sides)
{
    int steps[7];
    steps[count] = link % 4 + 1;
    for (int i = 0; i < count; i++) {
        steps[i] = sides[i];
        steps[2 * count - i] = -sides[i];
    }
    *sum = combined(1, *sum, weight, path_product(lattice, links, link / 4, 2 * count + 1, steps));
}

static matrix fat_link(box lattice, const matrix *links, int link, const double weights[6])
{
    const int own = link % 4 + 1;
    matrix sum = combined(weights[0], links[link], 0, unit);
    for (int a = -4; a <= 4; a++) {
        if (a == 0 || abs(a) == own)
            continue;
        add_detour(&sum, weights[2], lattice, links, link, 1, (int[]){a});
        add_detour(&sum, weights[5], lattice, links, link, 2, (int[]){a, a});
        for (int b = -4; b <= 4; b++) {
            if (b == 0 || abs(b) == own || abs(b) == abs(a))
                continue;
            const int c = 1 + 2 + 3 + 4 - own - abs(a) - abs(b);
            add_detour(&sum, weights[3], lattice, links, link, 2, (int[]){a, b});
            add_detour(&sum, weights[4], lattice, links, link, 3, (int[]){a, b, c});
            add_detour(&sum, weights[4], lattice, links, link, 3, (int[]){a, b, -c});
        }
    }
    return sum;
}

matrix *fat_links(box lattice, const matrix *links, const double weights[6])
{
    matrix *fat = new_links(lattice);
    for (int link = 0; link < 4 * volume_of(lattice); link++)
        fat[link] = fat_link(lattice, links, link, weights);
    return fat;
}

matrix *long_links(box lattice, const matrix *links, double weight)
{
    matrix *result = new_links(lattice);
    for (int link = 0; link < 4 * volume_of(lattice); link++) {
        const int step = link % 4 + 1;
        result[link] = combined(
            weight, path_product(lattice, links, link / 4, 3, (int[]){step, step, step}), 0, unit);
    }
    return result;
}

/* By the Newton-Schulz iteration, which needs no inverse. */
matrix *projected_links(box lattice, const matrix *links)
{
    matrix *result = new_links(lattice);
    for (int link = 0; link < 4 * volume_of(lattice); link++) {
        matrix x = links[link];
        x = combined(1 / sqrt(creal(trace(product(adjoint(x), x)))), x, 0, unit);
        for (int step = 0; step < 40; step++)
            x = combined(1.5, x, -0.5, product(x, product(adjoint(x), x)));
        result[link] = x;
    }
    return result;
}

const number gamma_matrices[4][4][4] = {{{0, 0, 0, I}, {0, 0, I, 0}, {0, -I, 0, 0}, {-I, 0, 0, 0}},
                                        {{0, 0, 0, -1}, {0, 0, 1, 0}, {0, 1, 0, 0}, {-1, 0, 0, 0}},
                                        {{0, 0, I, 0}, {0, 0, 0, -I}, {-I, 0, 0, 0}, {0, I, 0, 0}},
                                        {{0, 0, 1, 0}, {0, 0, 0, 1}, {1, 0, 0, 0}, {0, 1, 0, 0}}};

size_t vector_length(const naive_operator *op)
{
    return (size_t)volume_of(op->lattice) * op->spins * 3;
}

static void add_leg(const naive_operator *op, bool dagger, number *out, const number *in, int site,
                    int mu, int distance)
{
    const int from = neighbour(op->lattice, site, mu, distance), spins = op->spins;
    const matrix *links = op->long_links && abs(distance) == 3 ? op->long_links : op->links;
    const matrix u = distance > 0 ? links[4 * site + mu] : adjoint(links[4 * from + mu]);
    const int sign = (distance > 0) != dagger ? 1 : -1;
    for (int a = 0; a < spins; a++)
        for (int b = 0; b < spins; b++) {
            const number weight =
                spins == 1 ? sign : -0.5 * ((a == b) - sign * gamma_matrices[mu][a][b]);
            for (int k = 0; k < 9 && weight != 0; k++)
                out[(site * spins + a) * 3 + k / 3] +=
                    weight * u.e[k / 3][k % 3] * in[(from * spins + b) * 3 + k % 3];
        }
}

number *naive_hop(const naive_operator *op, bool dagger, const number *in)
{
    number *out = allocate(vector_length(op), sizeof *out);
    const int reach = op->long_links ? 3 : 1;
    for (int site = 0; site < volume_of(op->lattice); site++)
        for (int mu = 0; mu < 4; mu++)
            for (int distance = -reach; distance <= reach; distance += 2)
                add_leg(op, dagger, out, in, site, mu, distance);
    return out;
}

number *naive_apply(const naive_operator *op, bool dagger, const number *in)
{
    return sum_of(vector_length(op), op->diagonal, in, 1, naive_hop(op, dagger, in));
}

number *naive_schur(const naive_operator *op, bool dagger, double shift, const number *in)
{
    return sum_of(vector_length(op), shift, in, -1,
                  naive_hop(op, dagger, naive_hop(op, dagger, in)));
}

number *on_parity(const naive_operator *op, int parity, const number *in)
{
    number *out = allocate(vector_length(op), sizeof *out);
    for (size_t i = 0; i < vector_length(op); i++)
        out[i] = parity_of(op->lattice, (int)i / (3 * op->spins)) == parity ? in[i] : 0;
    return out;
}

number *sum_of(size_t length, number a, const number *x, number b, const number *y)
{
    number *out = allocate(length, sizeof *out);
    for (size_t i = 0; i < length; i++)
        out[i] = a * x[i] + b * y[i];
    return out;
}

number dot_product(size_t length, const number *x, const number *y)
{
    number sum = 0;
    for (size_t i = 0; i < length; i++)
        sum += conj(x[i]) * y[i];
    return sum;
}

double relative_error(size_t length, const void *found, const void *expected)
{
    const number *x = found, *y = expected;
    double error = 0, size = 0;
    for (size_t i = 0; i < length; i++) {
        error = hypot(error, cabs(x[i] - y[i]));
        size = hypot(size, cabs(y[i]));
    }
    return error / size;
}

#include "tests/support/naive_dynamics.h"

const double hisq_first_level[6] = {1. / 8, 0, -1. / 16, 1. / 64, -1. / 384, 0};
const double hisq_second_level[6] = {1, -1. / 24, -1. / 16, 1. / 64, -1. / 384, -1. / 8};

static const matrix identity = {{{1}, {0, 1}, {0, 0, 1}}};

matrix *random_momenta(box lattice)
{
    matrix *p = (matrix *)random_numbers(36UL * volume_of(lattice));
    for (int link = 0; link < 4 * volume_of(lattice); link++) {
        p[link] = combined(0.5, p[link], -0.5, adjoint(p[link]));
        p[link] = combined(1, p[link], -trace(p[link]) / 3, identity);
    }
    return p;
}

matrix *moved_links(box lattice, const matrix *links, const matrix *momenta, double dt, int order)
{
    matrix *moved = allocate(volume_of(lattice), 4 * sizeof *moved);
    for (int link = 0; link < 4 * volume_of(lattice); link++) {
        moved[link] = links[link];
        for (int k = order; k > 0; k--)
            moved[link] = combined(1, links[link], dt / k, product(momenta[link], moved[link]));
    }
    return moved;
}

double trace_of_products(box lattice, const matrix *a, const matrix *b)
{
    double sum = 0;
    for (int link = 0; link < 4 * volume_of(lattice); link++)
        sum += creal(trace(product(a[link], b[link])));
    return sum;
}

number loop_sum(box lattice, const matrix *links, int length, const int *steps)
{
    number sum = 0;
    for (int site = 0; site < volume_of(lattice); site++)
        sum += trace(path_product(lattice, links, site, length, steps));
    return sum;
}

double symanzik_action(box lattice, const matrix *links, const double weights[3])
{
    number sum = 0;
    for (int a = 1; a <= 4; a++)
        for (int b = 1; b <= 4; b++) {
            if (a == b)
                continue;
            sum += weights[0] / 2 * loop_sum(lattice, links, 4, (int[]){a, b, -a, -b});
            sum += weights[1] * loop_sum(lattice, links, 6, (int[]){a, b, b, -a, -b, -b});
            for (int c = b + 1; c <= 4 && b > a && weights[2] != 0; c++)
                for (int signs = 0; signs < 4; signs++) {
                    const int j = signs & 1 ? -b : b, k = signs & 2 ? -c : c;
                    sum += weights[2] * loop_sum(lattice, links, 6, (int[]){a, j, k, -a, -j, -k});
                }
        }
    return -creal(sum);
}

double hopping_sum(box lattice, const matrix *links, int distance, const number *x)
{
    number sum = 0;
    for (int link = 0; link < 4 * volume_of(lattice); link++) {
        const int site = link / 4, far = neighbour(lattice, site, link % 4, distance);
        const int sign = 1 - 2 * parity_of(lattice, site);
        for (int k = 0; k < 9; k++)
            sum +=
                sign * conj(x[3 * site + k / 3]) * links[link].e[k / 3][k % 3] * x[3 * far + k % 3];
    }
    return creal(sum);
}

/* By Gauss-Jordan elimination, which needs no pivoting for a positive matrix. */
static matrix inverse(matrix a)
{
    for (int k = 0; k < 3; k++) {
        const number pivot = 1 / a.e[k][k];
        a.e[k][k] = 1;
        for (int j = 0; j < 3; j++)
            a.e[k][j] *= pivot;
        for (int i = (k + 1) % 3; i != k; i = (i + 1) % 3) {
            const number factor = a.e[i][k];
            a.e[i][k] = 0;
            for (int j = 0; j < 3; j++)
                a.e[i][j] -= factor * a.e[k][j];
        }
    }
    return a;
}

matrix filtered_projection(matrix v, double filter)
{
    matrix root = combined(1, product(adjoint(v), v), filter, identity), inverse_root = identity;
    for (int step = 0; step < 24; step++) {
        const matrix next = combined(0.5, root, 0.5, inverse(inverse_root));
        inverse_root = combined(0.5, inverse_root, 0.5, inverse(root));
        root = next;
    }
    return product(v, inverse_root);
}

double action_slope(box lattice, const matrix *links, const matrix *z, double step,
                    naive_action *action, const void *context)
{
    const double weights[] = {1, -8, 0, 8, -1};
    double sum = 0;
    for (int i = -2; i <= 2; i++)
        if (i != 0)
            sum += weights[i + 2] * action(context, moved_links(lattice, links, z, i * step, 6));
    return sum / (12 * step);
}

#include "tests/support/naive_gauge_fixing.h"

#include <math.h>

static const matrix unit = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};

double naive_functional(box lattice, const matrix *links, unsigned directions)
{
    double sum = 0, count = 0;
    for (int i = 0; i < 4 * volume_of(lattice); i++)
        if (directions >> i % 4 & 1) {
            sum += creal(trace(links[i]));
            count += 3;
        }
    return sum / count;
}

/* The links that arrive at the site, plus `sign` times those that leave. */
static matrix meeting_links(box lattice, const matrix *links, unsigned directions, int site,
                            double sign)
{
    matrix sum = {0};
    for (int mu = 0; mu < 4; mu++)
        if (directions >> mu & 1)
            sum = combined(1, sum, 1,
                           combined(1, links[4 * neighbour(lattice, site, mu, -1) + mu], sign,
                                    links[4 * site + mu]));
    return sum;
}

double naive_theta(box lattice, const matrix *links, unsigned directions)
{
    double sum = 0;
    for (int site = 0; site < volume_of(lattice); site++) {
        matrix d = meeting_links(lattice, links, directions, site, -1);
        d = combined(1, d, -1, adjoint(d));
        d = combined(1, d, -trace(d) / 3, unit);
        sum += creal(trace(product(adjoint(d), d)));
    }
    return sum / (3 * volume_of(lattice));
}

/* cos + i sin (axis . sigma) on rows p and q, with the best angle's tangent stretched. */
static matrix hit(matrix sum, matrix difference, int p, int q, double boost)
{
    const double along[3] = {cimag(difference.e[q][p] + difference.e[p][q]),
                             creal(difference.e[p][q] - difference.e[q][p]),
                             cimag(difference.e[p][p] - difference.e[q][q])};
    const double sine = hypot(hypot(along[0], along[1]), along[2]);
    const double best = atan2(sine, creal(sum.e[p][p] + sum.e[q][q]));
    const double angle =
        atan2(sin(best) * (boost * pow(cos(best), 2) + pow(sin(best), 2)), cos(best));
    matrix g = unit;
    g.e[p][p] = cos(angle) + I * sin(angle) * along[2] / sine;
    g.e[p][q] = sin(angle) * (along[1] + I * along[0]) / sine;
    g.e[q][p] = -conj(g.e[p][q]);
    g.e[q][q] = conj(g.e[p][p]);
    return g;
}

static void relax_site(box lattice, matrix *links, unsigned directions, double boost, int site)
{
    for (int p = 0; p < 3; p++) {
        const matrix g =
            hit(meeting_links(lattice, links, directions, site, 1),
                meeting_links(lattice, links, directions, site, -1), p, (p + 1) % 3, boost);
        for (int mu = 0; mu < 4; mu++) {
            matrix *arriving = &links[4 * neighbour(lattice, site, mu, -1) + mu];
            links[4 * site + mu] = product(g, links[4 * site + mu]);
            *arriving = product(*arriving, adjoint(g));
        }
    }
}

double naive_fixing_sweep(box lattice, matrix *links, unsigned directions, double boost)
{
    double mean = 0;
    for (int parity = 1; parity >= 0; parity--) {
        for (int site = 0; site < volume_of(lattice); site++)
            if (parity_of(lattice, site) == parity)
                relax_site(lattice, links, directions, boost, site);
        mean += naive_functional(lattice, links, directions) / 2;
    }
    return mean;
}

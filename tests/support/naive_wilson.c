#include "tests/support/naive_wilson.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void set_unit(number *a, int n)
{
    for (int k = 0; k < n * n; k++)
        a[k] = k % (n + 1) == 0;
}

/* a = a b, or a b^+ */
static void times(number *a, const number *b, bool adjoint_b, int n)
{
    number row[n];
    for (int i = 0; i < n; i++) {
        for (int j = 0; j < n; j++) {
            row[j] = 0;
            for (int k = 0; k < n; k++)
                row[j] += a[i * n + k] * (adjoint_b ? conj(b[j * n + k]) : b[k * n + j]);
        }
        memcpy(a + i * n, row, sizeof row);
    }
}

number *random_group_links(box lattice, int colours, bool real)
{
    const int n = colours;
    number *links = allocate(volume_of(lattice), 4UL * n * n * sizeof *links);
    for (number *u = links; u < links + 4 * volume_of(lattice) * n * n; u += n * n) {
        set_unit(u, n);
        for (int i = 0; i < n && n > 1; i++) {
            const int j = (i + 1) % n;
            const double angle = 0.8 * uniform();
            const number c = cos(angle) * cexp(I * !real * 0.8 * uniform()),
                         s = sin(angle) * cexp(I * !real * 3 * uniform());
            for (int k = 0; k < n; k++) {
                const number first = u[i * n + k], second = u[j * n + k];
                u[i * n + k] = c * first + s * second;
                u[j * n + k] = conj(c) * second - conj(s) * first;
            }
        }
    }
    return links;
}

size_t wilson_length(const naive_wilson *op)
{
    return 4UL * op->colours * volume_of(op->lattice);
}

static const number *link_at(const naive_wilson *op, int site, int mu)
{
    return op->links + (4 * site + mu) * op->colours * op->colours;
}

static void add_clover_plane(const naive_wilson *op, int site, int mu, int nu, number *c)
{
    const int d = op->colours, n = 4 * d, directions[4] = {mu, nu, mu, nu};
    for (int leaf = 0; leaf < 4; leaf++) {
        number loop[d * d];
        set_unit(loop, d);
        for (int step = leaf, at = site; step < leaf + 4; step++) {
            const bool back = step % 4 >= 2;
            const int next = neighbour(op->lattice, at, directions[step % 4], back ? -1 : 1);
            times(loop, link_at(op, back ? next : at, directions[step % 4]), back, d);
            at = next;
        }
        for (int spins = 0; spins < 64; spins++) {
            const int a = spins / 16, b = spins % 4, between = spins / 4 % 4;
            const number weight = -op->csw[nu == 3] / 16 * gamma_matrices[mu][a][between] *
                                  gamma_matrices[nu][between][b];
            for (int k = 0; k < d * d && weight != 0; k++)
                c[(a * d + k / d) * n + b * d + k % d] +=
                    weight * (loop[k] - conj(loop[k % d * d + k / d]));
        }
    }
}

static void replace_by_exponential(number *c, double factor, int n)
{
    number term[n * n], sum[n * n];
    set_unit(term, n);
    set_unit(sum, n);
    double largest = 1;
    for (int order = 1; largest > 1e-18; order++) {
        times(term, c, false, n);
        largest = 0;
        for (int k = 0; k < n * n; k++) {
            sum[k] += term[k] *= factor / order;
            largest = fmax(largest, fabs(creal(term[k])) + fabs(cimag(term[k])));
        }
    }
    for (int k = 0; k < n * n; k++)
        c[k] = sum[k] / factor;
}

number *naive_site_term(const naive_wilson *op)
{
    const int n = 4 * op->colours;
    const double *a = op->anisotropy, diagonal = op->mass + a[0] + a[1] + a[2] + a[3];
    number *terms = allocate(volume_of(op->lattice), (size_t)n * n * sizeof *terms);
    for (int site = 0; site < volume_of(op->lattice); site++) {
        number *c = terms + site * n * n;
        for (int plane = 0; plane < 16 && (op->csw[0] != 0 || op->csw[1] != 0); plane++)
            if (plane / 4 < plane % 4)
                add_clover_plane(op, site, plane / 4, plane % 4, c);
        if (op->exponential)
            replace_by_exponential(c, 1 / diagonal, n);
        for (int i = 0; i < n; i++)
            c[i * (n + 1)] +=
                !op->exponential * diagonal + I * (2 * i < n ? 1 : -1) * op->twisted_mass;
    }
    return terms;
}

/* The adjoint is made entry by entry, and so assumes nothing about gamma_5 or the potential. */
static void add_leg(const naive_wilson *op, bool dagger, int site, int leg, number *out,
                    const number *in)
{
    const int d = op->colours, mu = leg % 4, way = leg < 4 ? 1 : -1,
              extent = op->lattice.extent[mu];
    const int far = neighbour(op->lattice, site, mu, way), start = way > 0 ? site : far;
    const double turns = op->theta[mu] / extent +
                         (coordinate(op->lattice, start, mu) == extent - 1) * op->boundary[mu];
    const number weight =
        -0.5 * op->anisotropy[mu] * cexp(way * (I * M_PI * turns + (mu == 3) * op->potential));
    const number *u = link_at(op, start, mu);
    for (int a = 0; a < 4; a++)
        for (int b = 0; b < 4; b++) {
            const number spin = weight * ((a == b) - way * gamma_matrices[mu][a][b]);
            for (int k = 0; k < d * d && spin != 0; k++) {
                const number entry = spin * (way > 0 ? u[k] : conj(u[k % d * d + k / d]));
                const int row = (4 * site + a) * d + k / d, column = (4 * far + b) * d + k % d;
                out[dagger ? column : row] += dagger ? conj(entry) * in[row] : entry * in[column];
            }
        }
}

number *naive_wilson_hop(const naive_wilson *op, bool dagger, unsigned legs, const number *in)
{
    number *out = allocate(wilson_length(op), sizeof *out);
    for (int site = 0; site < volume_of(op->lattice); site++)
        for (int leg = 0; leg < 8; leg++)
            if (legs >> (dagger ? leg ^ 4 : leg) & 1)
                add_leg(op, dagger, site, leg, out, in);
    return out;
}

/* By Givens rotations: x becomes a^-1 x, and the result is log |det a|. */
static double solve_dense(number *a, number *x, int n)
{
    double log_determinant = 0;
    for (int j = 0; j < n; j++)
        for (int i = j + 1; i < n; i++) {
            if (a[i * n + j] == 0)
                continue;
            const double length = hypot(cabs(a[j * n + j]), cabs(a[i * n + j]));
            const number c = a[j * n + j] / length, s = a[i * n + j] / length;
            for (int k = j; k <= n; k++) {
                number *upper = k < n ? &a[j * n + k] : &x[j],
                       *lower = k < n ? &a[i * n + k] : &x[i];
                const number kept = *upper;
                *upper = conj(c) * kept + conj(s) * *lower;
                *lower = c * *lower - s * kept;
            }
        }
    for (int i = n - 1; i >= 0; i--) {
        for (int k = i + 1; k < n; k++)
            x[i] -= a[i * n + k] * x[k];
        x[i] /= a[i * n + i];
        log_determinant += log(cabs(a[i * n + i]));
    }
    return log_determinant;
}

static void copy_term(const naive_wilson *op, bool dagger, int site, number *out)
{
    const int n = 4 * op->colours;
    const number *term = op->site_term + site * n * n;
    for (int k = 0; k < n * n; k++)
        out[k] = dagger ? conj(term[k % n * n + k / n]) : term[k];
}

number *naive_site_apply(const naive_wilson *op, bool dagger, bool inverse, const number *in)
{
    const int n = 4 * op->colours;
    number *out = allocate(wilson_length(op), sizeof *out), a[n * n];
    for (int site = 0; site < volume_of(op->lattice); site++) {
        copy_term(op, dagger, site, a);
        if (inverse)
            solve_dense(a, memcpy(out + site * n, in + site * n, n * sizeof *in), n);
        for (int k = 0; k < n * n && !inverse; k++)
            out[site * n + k / n] += a[k] * in[site * n + k % n];
    }
    return out;
}

double naive_log_determinant(const naive_wilson *op, int parity)
{
    const int n = 4 * op->colours;
    number a[n * n], *unused = allocate(n, sizeof *unused);
    double sum = 0;
    for (int site = 0; site < volume_of(op->lattice); site++) {
        copy_term(op, false, site, a);
        sum += parity_of(op->lattice, site) == parity ? solve_dense(a, unused, n) : 0;
    }
    return sum;
}

number *naive_wilson_apply(const naive_wilson *op, bool dagger, const number *in)
{
    return sum_of(wilson_length(op), 1, naive_site_apply(op, dagger, false, in), 1,
                  naive_wilson_hop(op, dagger, 255, in));
}

number *naive_wilson_schur(const naive_wilson *op, bool dagger, const number *in)
{
    const number *far = naive_site_apply(op, dagger, true, naive_wilson_hop(op, dagger, 255, in));
    return sum_of(wilson_length(op), 1, naive_site_apply(op, dagger, false, in), -1,
                  naive_wilson_hop(op, dagger, 255, far));
}

number *wilson_on_parity(const naive_wilson *op, int parity, const number *in)
{
    number *out = allocate(wilson_length(op), sizeof *out);
    for (size_t i = 0; i < wilson_length(op); i++)
        out[i] = parity_of(op->lattice, (int)i / (4 * op->colours)) == parity ? in[i] : 0;
    return out;
}

double *packed_blocks(const naive_wilson *op, double factor)
{
    const int n = 2 * op->colours;
    double *packed = allocate(volume_of(op->lattice), 2UL * n * n * sizeof *packed), *next = packed;
    for (int block = 0; block < 2 * volume_of(op->lattice); block++) {
        const number *a = op->site_term + block / 2 * 4 * n * n + block % 2 * n * (2 * n + 1);
        for (int i = 0; i < n; i++)
            *next++ = factor * creal(a[i * (2 * n + 1)]);
        for (int j = 0; j < n; j++)
            for (int i = j + 1; i < n; i++) {
                *next++ = factor * creal(a[i * 2 * n + j]);
                *next++ = factor * cimag(a[i * 2 * n + j]);
            }
    }
    return packed;
}

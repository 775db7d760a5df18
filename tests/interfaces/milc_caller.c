#include "tests/interfaces/milc_caller.h"

#include <string.h>

/* A site, in reals. */
enum { LINKS_AT = 6, MOMENTA_AT = 82, SITE_REALS = 126, UNSET = 0xff };

static double peek(const milc_caller *c, const void *array, int index)
{
    return c->precision == 1 ? ((const float *)array)[index] : ((const double *)array)[index];
}

static void poke(const milc_caller *c, void *array, int index, double value)
{
    if (c->precision == 1)
        ((float *)array)[index] = (float)value;
    else
        ((double *)array)[index] = value;
}

static void *unset_array(const milc_caller *c, int reals)
{
    const size_t bytes = sizeof(float) * c->precision * reals * c->volume;
    return memset(allocate(bytes, 1), UNSET, bytes);
}

void *caller_pack(const milc_caller *c, const void *whole, int reals)
{
    void *array = unset_array(c, reals);
    for (int i = 0; i < c->volume * reals; i++)
        poke(c, array, i, ((const double *)whole)[c->sites[i / reals] * reals + i % reals]);
    return array;
}

static void *unpack_from(const milc_caller *c, const void *array, int first, int stride, int reals)
{
    double *whole = allocate(volume_of(c->shape), reals * sizeof *whole);
    for (int place = 0; place < c->volume; place++)
        for (int k = 0; k < reals; k++)
            whole[c->sites[place] * reals + k] = peek(c, array, first + place * stride + k);
    return whole;
}

void *caller_unpack(const milc_caller *c, const void *array, int reals)
{
    return unpack_from(c, array, 0, reals, reals);
}

static int momentum_at(int link)
{
    return link / 4 * SITE_REALS + MOMENTA_AT + link % 4 * 10;
}

milc_caller caller_start(box shape, ql_block block, int precision, const matrix *links,
                         const matrix *momenta)
{
    const box own = {{block.extents[0], block.extents[1], block.extents[2], block.extents[3]}};
    milc_caller c = {shape,
                     precision,
                     volume_of(own),
                     allocate(volume_of(own), sizeof(int)),
                     .beta = 6,
                     .loop_weights = {1, -0.04, 0.003},
                     .epsilon = -0.2,
                     .poles = {0.6, 2, 1},
                     .residues = {0.3, -0.7, 1.1}};
    for (int index = 0; index < c.volume; index++) {
        int site = 0;
        for (int mu = 0; mu < 4; mu++)
            site = neighbour(shape, site, mu, block.origin[mu] + coordinate(own, index, mu));
        c.sites[(index + parity_of(shape, site) * c.volume) / 2] = site;
    }
    const size_t real = sizeof(float) * precision;
    c.site = (QudaMILCSiteArg_t){unset_array(&c, SITE_REALS),
                                 NULL,
                                 LINKS_AT * real,
                                 NULL,
                                 MOMENTA_AT * real,
                                 SITE_REALS * real};
    c.u = caller_pack(&c, with_phases(shape, links, "milc", (double[]){0, 0, 0, 1}), 72);
    for (int i = 0; i < 72 * c.volume; i++)
        poke(&c, c.site.site, i / 72 * SITE_REALS + LINKS_AT + i % 72, peek(&c, c.u, i));
    for (int link = 0; link < 4 * c.volume; link++) {
        const matrix *p = &momenta[4 * c.sites[link / 4] + link % 4];
        for (int k = 0; k < 3; k++) {
            const number upper = p->e[k / 2][k > 0 ? 2 : 1];
            poke(&c, c.site.site, momentum_at(link) + 2 * k, creal(upper));
            poke(&c, c.site.site, momentum_at(link) + 2 * k + 1, cimag(upper));
            poke(&c, c.site.site, momentum_at(link) + 6 + k, cimag(p->e[k][k]));
        }
    }
    void **arrays[] = {&c.v,       &c.w,    &c.fat[0], &c.fat[1], &c.naik[0],
                       &c.naik[1], &c.x[0], &c.x[1],   &c.x[2]};
    for (int i = 0; i < 9; i++)
        *arrays[i] = unset_array(&c, i < 6 ? 72 : 6);
    c.source = caller_pack(&c, random_numbers(3UL * volume_of(shape)), 6);
    return c;
}

matrix *caller_links(const milc_caller *c)
{
    return unpack_from(c, c->site.site, LINKS_AT, SITE_REALS, 72);
}

matrix *caller_momenta(const milc_caller *c)
{
    const double *packed = unpack_from(c, c->site.site, MOMENTA_AT, SITE_REALS, 40);
    matrix *p = allocate(volume_of(c->shape), 4 * sizeof *p);
    for (int link = 0; link < 4 * volume_of(c->shape); link++) {
        const double *m = packed + 10 * link;
        p[link] = (matrix){{{I * m[6] / 2, m[0] + I * m[1], m[2] + I * m[3]},
                            {0, I * m[7] / 2, m[4] + I * m[5]},
                            {0, 0, I * m[8] / 2}}};
        p[link] = combined(1, p[link], -1, adjoint(p[link]));
    }
    return p;
}

/* The pads stay as they are, so that a write to one can be seen. */
static void combine_momenta(milc_caller *c, double factor, const void *increment)
{
    for (int link = 0; link < 4 * c->volume; link++)
        for (int k = 0; k < 9; k++) {
            const int at = momentum_at(link) + k;
            /* MILC adds the increment's pad as well, so that must be a number. */
            const double added = increment ? peek(c, increment, 10 * link + k) +
                                                 0 * peek(c, increment, 10 * link + 9)
                                           : 0;
            poke(c, c->site.site, at, factor * peek(c, c->site.site, at) + added);
        }
}

void caller_reverse_momenta(milc_caller *c)
{
    combine_momenta(c, -1, NULL);
}

bool caller_other_bytes_are_untouched(const milc_caller *c)
{
    for (size_t byte = 0; byte < c->volume * c->site.size; byte++) {
        const int k = (int)(byte % c->site.size / sizeof(float) / c->precision);
        const bool used = (k >= LINKS_AT && k < LINKS_AT + 72) ||
                          (k >= MOMENTA_AT && k < MOMENTA_AT + 40 && (k - MOMENTA_AT) % 10 < 9);
        if (!used && ((const unsigned char *)c->site.site)[byte] != UNSET)
            return false;
    }
    return true;
}

void caller_loops(int steps[CALLER_LOOPS][6], int lengths[CALLER_LOOPS], int kinds[CALLER_LOOPS])
{
    int count = 0;
    for (int code = 0; code < 4 * 8 * 9; code++) {
        /* Out by a, b and (unless it is 8) c, and back in the same order. */
        const int a = code / 72, b = code / 9 % 8, c = code % 9, axis = b < 4 ? b : 7 - b;
        const bool plaquette = c == 8 && a < b && b < 4, rectangle = c == b && b != a && b < 4;
        const bool bent = a < axis && c < 8 && axis < (c < 4 ? c : 7 - c);
        if (!plaquette && !rectangle && !bent)
            continue;
        const int out[3] = {a, b, c}, half = plaquette ? 2 : 3;
        for (int k = 0; k < half; k++) {
            steps[count][k] = out[k];
            steps[count][half + k] = 7 - out[k];
        }
        lengths[count] = 2 * half;
        kinds[count++] = rectangle + 2 * bent;
    }
}

double caller_gauge_action(milc_caller *c)
{
    int steps[CALLER_LOOPS][6], *paths[CALLER_LOOPS], lengths[CALLER_LOOPS], kinds[CALLER_LOOPS];
    double ones[CALLER_LOOPS], traces[2 * CALLER_LOOPS], action = 0;
    caller_loops(steps, lengths, kinds);
    for (int i = 0; i < CALLER_LOOPS; i++) {
        paths[i] = steps[i];
        ones[i] = 1;
    }
    qudaGaugeLoopTracePhased(c->precision, traces, paths, lengths, ones, CALLER_LOOPS, 6, 1,
                             &c->site, 1);
    for (int i = 0; i < CALLER_LOOPS; i++)
        action += c->loop_weights[kinds[i]] * (3 * volume_of(c->shape) - traces[2 * i]);
    return c->beta / 3 * action;
}

void caller_build_links(milc_caller *c)
{
    const QudaFatLinkArgs_t args = {0};
    for (int i = 0; i < 72 * c->volume; i++)
        poke(c, c->u, i, peek(c, c->site.site, i / 72 * SITE_REALS + LINKS_AT + i % 72));
    qudaLoadUnitarizedLink(c->precision, args, hisq_first_level, c->u, c->v, c->w);
    qudaLoadKSLink(c->precision, args, (double[6]){1. / 8, -1. / 24}, c->w, c->fat[1], c->naik[1]);
    qudaLoadKSLink(c->precision, args, hisq_second_level, c->w, c->fat[0], c->naik[0]);
    for (int i = 0; i < 2 * 72 * c->volume; i++) {
        void **pair = i % 2 ? c->naik : c->fat;
        poke(c, pair[1], i / 2, peek(c, pair[0], i / 2) + c->epsilon * peek(c, pair[1], i / 2));
    }
}

double caller_solve(milc_caller *c)
{
    const int p = c->precision;
    double targets[2] = {1e-12, 0}, none[2] = {0}, residuals[2], fermilab[2], action = 0;
    caller_build_links(c);
    for (int naik = 0; naik < 2; naik++)
        qudaMultishiftInvert(p, p, 2 - naik, c->poles + 2 * naik,
                             (QudaInvertArgs_t){.max_iter = 500}, targets, none, c->fat[naik],
                             c->naik[naik], c->source, c->x + 2 * naik, residuals, fermilab,
                             &(int){-1});
    for (int k = 0; k < CALLER_TERMS; k++) {
        qudaDslash(p, p, (QudaInvertArgs_t){.evenodd = QUDA_ODD_PARITY}, c->fat[k / 2],
                   c->naik[k / 2], c->x[k], c->x[k], &(int){0});
        for (int i = 0; i < 3 * c->volume; i++)
            action += c->residues[k] * peek(c, c->source, i) * peek(c, c->x[k], i);
    }
    return action;
}

void caller_gauge_force(milc_caller *c, double dt)
{
    qudaGaugeForcePhased(c->precision, 3, c->loop_weights, dt * c->beta / 3, &c->site, 1);
}

void caller_fermion_force(milc_caller *c, double dt)
{
    double rows[CALLER_TERMS + 1][2], *weights[CALLER_TERMS + 1];
    for (int k = 0; k <= CALLER_TERMS; k++) {
        const double factor =
            k < CALLER_TERMS ? 2 * c->residues[k] : 2 * c->residues[k - 1] * c->epsilon;
        rows[k][0] = k < CALLER_TERMS ? factor : factor / 8;
        rows[k][1] = -factor / 24;
        weights[k] = rows[k];
    }
    const size_t bytes = sizeof(float) * c->precision * 40 * c->volume;
    void *increment = memset(qudaAllocatePinned(bytes), UNSET, bytes);
    qudaHisqParamsInit((QudaHisqParams_t){1, 0, 1e-8, 1e-8, 5e-5});
    qudaHisqForce(c->precision, CALLER_TERMS, 1, dt, weights, c->x, hisq_second_level,
                  hisq_first_level, c->w, c->v, c->u, increment);
    combine_momenta(c, 1, increment);
    qudaFreePinned(increment);
}

void caller_trajectory(milc_caller *c, int steps, double dt)
{
    qudaMomLoad(c->precision, &c->site);
    for (int step = 0; step < steps; step++) {
        qudaUpdateUPhasedPipeline(c->precision, dt / 2, &c->site, 1, 1);
        caller_gauge_force(c, dt);
        caller_solve(c);
        caller_fermion_force(c, dt);
        qudaUpdateUPhasedPipeline(c->precision, dt / 2, &c->site, 1, 1);
    }
    qudaUnitarizeSU3Phased(c->precision, 1e-4, &c->site, 1);
}

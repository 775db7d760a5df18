/* Calls the MILC interface the way MILC does. */
#include "tests/support/fixture.h"

#include <criterion/redirect.h>
#include <math.h>
#include <quda_milc_interface.h>

enum { VOLUME = 4 * 2 * 6 * 4, LENGTH = 3 * VOLUME };
static const box shape = {{4, 2, 6, 4}};
static const double antiperiodic[4] = {0, 0, 0, 1};

static void start(void)
{
    qudaSetMPICommHandle(NULL);
    qudaInit((QudaInitArgs_t){QUDA_SILENT, {(int[]){4, 2, 6, 4}, (int[]){1, 1, 1, 1}, 0}});
}

TestSuite(milc, .init = start, .fini = qudaFinalize);

static size_t milc_index(int site)
{
    return (site + parity_of(shape, site) * VOLUME) / 2;
}

/* Writes `reals` numbers a site into MILC's order and precision, `stride` reals apart. */
static void *put(void *to, int precision, int stride, const void *from, int reals)
{
    to = to ? to : allocate(VOLUME, 8UL * stride);
    for (int i = 0; i < VOLUME * reals; i++) {
        const size_t at = milc_index(i / reals) * stride + i % reals;
        if (precision == 1)
            ((float *)to)[at] = (float)((const double *)from)[i];
        else
            ((double *)to)[at] = ((const double *)from)[i];
    }
    return to;
}

static void *get(const void *from, int precision, int reals)
{
    double *to = allocate(VOLUME, 8UL * reals);
    for (int i = 0; i < VOLUME * reals; i++) {
        const size_t at = milc_index(i / reals) * reals + i % reals;
        to[i] = precision == 1 ? ((const float *)from)[at] : ((const double *)from)[at];
    }
    return to;
}

static void *milc_vector(int precision, const number *v)
{
    return put(NULL, precision, 6, v, 6);
}

typedef struct {
    void *fat, *naik;
    naive_operator naive; /* on the links as rounded for MILC */
} milc_links;

/* Writes over the arrays of `old`, if there are any. */
static milc_links links_for(int precision, const matrix *thin, const double boundary[4],
                            milc_links old)
{
    const matrix *phased = with_phases(shape, thin, "milc", boundary);
    milc_links links = {.fat = put(old.fat, precision, 72, phased, 72),
                        .naik =
                            put(old.naik, precision, 72, long_links(shape, phased, -1. / 24), 72)};
    links.naive = (naive_operator){shape, 1, 0, get(links.fat, precision, 72),
                                   get(links.naik, precision, 72)};
    return links;
}

static milc_links random_milc_links(int precision)
{
    return links_for(precision, random_links(shape, 1), antiperiodic, (milc_links){0});
}

/* `own` on one parity and `rest` on the other. */
static number *merged(const naive_operator *op, int parity, const number *own, const number *rest)
{
    return sum_of(LENGTH, 1, on_parity(op, parity, own), 1, on_parity(op, 1 - parity, rest));
}

Test(milc, dslash_works_in_place_on_one_parity)
{
    for (int variant = 0; variant < 8; variant++) {
        const int precision = 1 + variant % 2, parity = variant / 2 % 2;
        milc_links links = random_milc_links(precision);
        if (variant / 4)
            links.naive.long_links = links.naik = NULL;
        const number *v = random_numbers(LENGTH);
        void *field = milc_vector(precision, v);
        qudaDslash(precision, precision, (QudaInvertArgs_t){.evenodd = parity}, links.fat,
                   links.naik, field, field, &(int){-1});
        BELOW(relative_error(LENGTH, get(field, precision, 6),
                             merged(&links.naive, parity, naive_hop(&links.naive, false, v), v)),
              tolerance_of[2 - precision]);
    }
}

static int expect_inversion(int precision, const milc_links *links, QudaInvertArgs_t args,
                            const number *b, void *solution)
{
    const double mass = 0.15, tolerance = precision == 1 ? 1e-5 : 1e-10;
    const int parity = args.evenodd;
    const number *before = get(solution, precision, 6);
    double residual = 0, fermilab = 0;
    int iterations = 0;
    qudaInvert(precision, precision, mass, args, tolerance, 0, links->fat, links->naik,
               milc_vector(precision, b), solution, &residual, &fermilab, &iterations);
    const number *x = get(solution, precision, 6);
    const double found = relative_error(
        LENGTH,
        naive_schur(&links->naive, false, 4 * mass * mass, on_parity(&links->naive, parity, x)),
        on_parity(&links->naive, parity, b));
    BELOW(residual, tolerance);
    BELOW(fabs(found - residual), tolerance_of[2 - precision]);
    cr_expect(fermilab > 0 &&
              relative_error(LENGTH, merged(&links->naive, parity, x, before), x) == 0);
    return iterations;
}

Test(milc, invert_solves_one_parity_from_the_guess)
{
    for (int variant = 0; variant < 12; variant++) {
        const int precision = 1 + variant % 2;
        const QudaInvertArgs_t args = {
            .max_iter = 1000, .evenodd = variant / 2 % 2, .mixed_precision = variant / 4};
        const milc_links links = random_milc_links(precision);
        const number *b = random_numbers(LENGTH);
        void *solution = milc_vector(precision, random_numbers(LENGTH));
        cr_expect_gt(expect_inversion(precision, &links, args, b, solution), 20);
        cr_expect_lt(expect_inversion(precision, &links, args, b, solution), 5);
    }
}

Test(milc, notices_links_changed_in_place_without_a_signal)
{
    const QudaInvertArgs_t args = {.max_iter = 1000, .mixed_precision = 2};
    const matrix *thin = random_links(shape, 1);
    const number *b = random_numbers(LENGTH);
    milc_links links = {0};
    void *solution = allocate(LENGTH, sizeof(number));
    for (int twist = 0; twist < 3; twist++) {
        links = links_for(2, thin, (double[]){0.3 * twist, 0, 0, 1}, links);
        expect_inversion(2, &links, args, b, solution);
    }
    /* One number, the last of the long links. */
    ((double *)links.naik)[72 * VOLUME - 1] += 1e-3;
    links.naive.long_links = get(links.naik, 2, 72);
    cr_expect_gt(expect_inversion(2, &links, args, b, solution), 5);
}

Test(milc, multishift_takes_many_unsorted_offsets)
{
    enum { COUNT = 35 };
    const milc_links links = random_milc_links(2);
    const number *b = random_numbers(LENGTH);
    for (int mixed = 0; mixed < 2; mixed++) {
        double offsets[COUNT], tolerances[COUNT], none[COUNT] = {0}, residuals[COUNT],
                                                  fermilab[COUNT];
        void *solutions[COUNT];
        for (int i = 0; i < COUNT; i++) {
            offsets[i] = 0.01 * pow(1.3, (11 * i + 5) % COUNT);
            tolerances[i] = i == 0 || mixed ? 1e-10 : 0;
            solutions[i] = memset(allocate(LENGTH, sizeof(number)), 0xff, LENGTH * sizeof(number));
        }
        int iterations = 0;
        qudaMultishiftInvert(
            2, 2, COUNT, offsets,
            (QudaInvertArgs_t){.max_iter = 1000, .evenodd = mixed, .mixed_precision = mixed},
            tolerances, none, links.fat, links.naik, milc_vector(2, b), solutions, residuals,
            fermilab, &iterations);
        for (int i = 0; i < COUNT; i++) {
            const number *x = on_parity(&links.naive, mixed, get(solutions[i], 2, 6));
            const double found =
                relative_error(LENGTH, naive_schur(&links.naive, false, offsets[i], x),
                               on_parity(&links.naive, mixed, b));
            BELOW(found, mixed || i == 0 || offsets[i] < 10 ? 1e-10 : 1e-14);
            BELOW(fabs(found - residuals[i]), 1e-14);
        }
    }
}

Test(milc, returns_and_warns_when_a_solve_falls_short)
{
    cr_redirect_stdout();
    const milc_links links = random_milc_links(2);
    double residual = 0, fermilab = 0;
    int iterations = 0;
    char line[200] = "";
    qudaInvert(2, 2, 0.1, (QudaInvertArgs_t){.max_iter = 4}, 1e-10, 0, links.fat, links.naik,
               milc_vector(2, random_numbers(LENGTH)), allocate(LENGTH, sizeof(number)), &residual,
               &fermilab, &iterations);
    cr_expect(iterations == 4 && residual > 1e-3 && residual <= 1);
    fflush(stdout);
    cr_expect(fgets(line, sizeof line, cr_get_redirected_stdout()) &&
              strstr(line, "NOT CONVERGED"));
}

Test(milc, measures_links_and_momenta_inside_sites)
{
    enum { LINKS_AT = 4, MOMENTA_AT = 80, SITE_REALS = 124 };
    const matrix *thin = random_links(shape, 0.6);
    const double *momenta = (const double *)random_numbers(20UL * VOLUME);
    number temporal = 0, loop = 0;
    double action = 0;
    for (int i = 0; i < 3 * VOLUME; i++) {
        temporal +=
            trace(path_product(shape, thin, i / 3, 4, (int[]){1 + i % 3, 4, -1 - i % 3, -4})) /
            (9 * VOLUME);
        loop += trace(path_product(shape, thin, i / 3, 4, (int[]){4, 4, 4, 4})) / (3 * VOLUME);
    }
    for (int i = 0; i < 40 * VOLUME; i++)
        action += i % 10 == 9 ? -4 : momenta[i] * momenta[i] * (i % 10 < 6 ? 1 : 0.5);
    for (int variant = 0; variant < 4; variant++) {
        const int precision = 1 + variant % 2, phased = variant / 2;
        const size_t real = 4UL * precision;
        char *sites = qudaAllocatePinned(real * VOLUME * SITE_REALS);
        memset(sites, 0xff, real * VOLUME * SITE_REALS);
        put(sites + LINKS_AT * real, precision, SITE_REALS,
            phased ? with_phases(shape, thin, "milc", antiperiodic) : thin, 72);
        put(sites + MOMENTA_AT * real, precision, SITE_REALS, momenta, 40);
        QudaMILCSiteArg_t site = {
            sites, NULL, LINKS_AT * real, NULL, MOMENTA_AT * real, SITE_REALS * real};
        double plaquette[3], found[2];
        qudaPlaquettePhased(precision, plaquette, &site, phased);
        qudaPolyakovLoopPhased(precision, found, 3, &site, phased);
        const double tolerance = tolerance_of[2 - precision];
        BELOW(fabs(plaquette[2] - creal(temporal)) +
                  fabs(2 * plaquette[0] - plaquette[1] - plaquette[2]),
              tolerance);
        BELOW(cabs(found[0] + I * found[1] - loop), tolerance);
        BELOW(fabs(qudaMomAction(precision, &site) / action - 1), tolerance);
        qudaFreePinned(sites);
    }
}

Test(milc, ends_the_job_on_links_that_are_not_finite, .exit_code = 1, .init = cr_redirect_stderr)
{
    const milc_links links = random_milc_links(2);
    void *field = milc_vector(2, random_numbers(LENGTH));
    ((double *)links.fat)[100] = NAN;
    qudaDslash(2, 2, (QudaInvertArgs_t){0}, links.fat, links.naik, field, field, &(int){0});
}

Test(milc, ends_the_job_on_odd_extents, .exit_code = 1, .init = cr_redirect_stderr)
{
    qudaInit((QudaInitArgs_t){QUDA_SILENT, {(int[]){4, 4, 4, 7}, (int[]){1, 1, 1, 1}, 0}});
}

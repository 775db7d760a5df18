/* Links and forces computed by MILC, reproduced through the calls that it makes. */
#include "tests/interfaces/milc_caller.h"
#include "tests/support/command.h"

#include <math.h>

#define CASES SHARED_DATA "/reference/milc/"
#define ARRAY(file) load_array(CASES file, NULL, NULL)

static const box shape = {{4, 4, 4, 8}};
static const size_t numbers = 36UL * 4 * 4 * 4 * 8;
static milc_caller c;

static void start(void)
{
    qudaInit((QudaInitArgs_t){QUDA_SILENT, {shape.extent, (int[]){1, 1, 1, 1}, 0}});
    c = caller_start(shape, (ql_block){{0}, {4, 4, 4, 8}}, 2,
                     (const matrix *)ARRAY("gauge/gauge.npy"), allocate(numbers, sizeof(number)));
}

TestSuite(milc_reference, .init = start, .fini = qudaFinalize);

static double error_of(const void *links, const number *expected)
{
    return relative_error(numbers, caller_unpack(&c, links, 72), expected);
}

Test(milc_reference, links)
{
    caller_build_links(&c);
    BELOW(error_of(c.v, ARRAY("hisq_eps0_links/V.npy")), 1e-13);
    BELOW(error_of(c.w, ARRAY("hisq_eps0_links/W.npy")), 1e-13);
    BELOW(error_of(c.fat[0], ARRAY("hisq_eps0_links/fat.npy")), 1e-13);
    BELOW(error_of(c.naik[0], ARRAY("hisq_eps0_links/long.npy")), 1e-13);
    BELOW(error_of(c.fat[1], ARRAY("hisq_eps_links/fat.npy")), 1e-13);
    BELOW(error_of(c.naik[1], ARRAY("hisq_eps_links/long.npy")), 1e-13);
    const double t = 1 / (0.86 * 0.86);
    const double asqtad[] = {5. / 8, -t / 24, -t / 16, t * t / 64, -t * t * t / 384, -t * t / 16};
    qudaLoadKSLink(2, (QudaFatLinkArgs_t){0}, asqtad, c.u, c.fat[0], NULL);
    BELOW(error_of(c.fat[0], ARRAY("asqtad_links/fat.npy")), 1e-13);
}

Test(milc_reference, symanzik_action_and_force)
{
    json_t *given = json_load_file(CASES "symanzik_force/case.json", 0, NULL);
    double *weights = c.loop_weights;
    cr_assert_eq(json_unpack(given, "{sFs[FFF]}", "beta", &c.beta, "loop_coefficients", weights,
                             weights + 1, weights + 2),
                 0);
    BELOW(fabs(caller_gauge_action(&c) / number_at(given, "action") - 1), 1e-13);
    caller_gauge_force(&c, number_at(given, "dt"));
    BELOW(relative_error(numbers, caller_momenta(&c), ARRAY("symanzik_force/delta_momentum.npy")),
          1e-13);
}

Test(milc_reference, hisq_force)
{
    json_t *given = json_load_file(CASES "hisq_force/case.json", 0, NULL);
    double *residues = c.residues;
    cr_assert_eq(json_unpack(given, "{s[FFF]}", "residues", residues, residues + 1, residues + 2),
                 0);
    const number *x[] = {ARRAY("hisq_force/X_0.npy"), ARRAY("hisq_force/X_1.npy"),
                         ARRAY("hisq_force/X_2.npy")};
    for (int k = 0; k < CALLER_TERMS; k++)
        c.x[k] = caller_pack(&c, x[k], 6);
    caller_build_links(&c);
    caller_fermion_force(&c, number_at(given, "dt"));
    BELOW(relative_error(numbers, caller_momenta(&c), ARRAY("hisq_force/delta_momentum.npy")),
          1e-13);
}

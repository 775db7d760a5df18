/* Runs the Fortran checks, which compare TIFR's interface with operators written in Fortran. */
#include "tests/interfaces/tifr/hmc_output.h"
#include "tests/support/installation.h"

#include <quda_milc_interface.h>

TestSuite(tifr, .init = enter_scratch_directory, .fini = leave_scratch_directory);

#define CHECKS "'" TIFR_CHECKS "' "

Test(tifr, matches_fortran_in_each_order_and_precision)
{
    SUCCEEDS(CHECKS "\"task='staggered' lattice=6,2,2,4 pad=2 host_scale=0.25\"");
    SUCCEEDS(CHECKS "\"task='staggered' lattice=2,4,6,2 bytes=4 host_scale=-1.5\"");
    SUCCEEDS(CHECKS "\"task='staggered' lattice=2,2,2,6 pad=2 bytes=4\"");
}

Test(tifr, serves_clover_terms)
{
    SUCCEEDS(CHECKS "\"task='clover' lattice=4,2,2,4\"");
    SUCCEEDS(CHECKS "\"task='clover' lattice=2,4,2,2 pad=2 bytes=4\"");
}

Test(tifr, keeps_qudas_layout_and_starts_again)
{
    SUCCEEDS(CHECKS "\"task='lifetime' lattice=2,2,2,2\"");
}

static void expect_end(const char *task, const char *mistake, const char *settings,
                       const char *message)
{
    const outcome run = shell(CHECKS "\"lattice=2,2,2,2 task='%s' mistake='%s' settings='%s'\"",
                              task, mistake, settings);
    cr_expect(run.status == 1 && strstr(run.errors, message), "wanted '%s', got status %d: %s",
              message, run.status, run.errors);
}

Test(tifr, names_an_unsupported_member_and_its_value)
{
    const char *cases[][3] = {
        {"load", "g%gauge_order=13", "load_gauge_quda: gauge_order is 13; it must be one of QUDA_"},
        {"load", "g%x(3)=3", "x(3) is 3"},
        {"load", "g%cpu_prec=2", "cpu_prec is 2"},
        {"load", "g%scale=0", "scale is 0"},
        {"load", "g%anisotropy=2.5", "anisotropy is 2.5"},
        {"load", "g%location=2", "location is 2"},
        {"load", "g%link_type=5", "link_type is 5"},
        {"load", "g%use_resident_gauge=1 g%i_mu=0.5", "i_mu is 0.5"},
        {"load", "g%use_resident_gauge=1 g%x(1)=4", "x is 4x2x2x2"},
        {"apply", "g%staggered_phase_type=0", "staggered_phase_type is 0"},
        {"apply", "g%staggered_phase_applied=1", "already have their phases"},
        {"invert", "p%dslash_type=3", "dslash_type is 3"},
        {"invert", "p%dslash_type=8", "fat and long links"},
        {"invert", "p%dslash_type=0", "kappa is unset"},
        {"invert", "p%dslash_type=1 p%kappa=0.1", "no clover term is resident"},
        {"invert", "p%inv_type=2", "inv_type is 2"},
        {"invert", "p%inv_type_precondition=12", "inv_type_precondition is 12"},
        {"invert", "p%matpc_type=2", "matpc_type is 2"},
        {"invert", "p%solve_type=3", "solve_type is 3"},
        {"invert", "p%dirac_order=5", "dirac_order is 5"},
        {"invert", "p%tol=0", "tol is 0"},
        {"invert", "p%residual_type=5", "tol_hq is unset"},
        {"invert", "p%chrono_use_resident=1 p%chrono_index=12", "chrono_index is 12"},
        {"invert", "p%chrono_make_resident=1", "chrono_max_dim is 0"},
        {"shifts", "p%num_offset=33", "num_offset is 33"},
        {"shifts", "p%offset(2)=-1", "offset(2) is -1"},
        {"shifts", "p%solution_type=0", "solution_type is 0"},
        {"force", "g%staggered_phase_type=1", "staggered_phase_type is 1"},
        {"force", "p%num_offset=4 p%residue(4)=1", "num_offset is 4"},
        {"force", "p%use_resident_solution=0", "use_resident_solution is 0"},
        {"loops", "", "num_loop_types is 4"},
        {"kinetic", "g%use_resident_mom=1", "use_resident_mom is 1"},
        {"load_clover", "p%dslash_type=1 p%kappa=0.1 p%clover_order=11", "clover_order is 11"}};
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++)
        expect_end(cases[i][0], "", cases[i][1], cases[i][2]);
}

Test(tifr, names_a_call_out_of_order)
{
    expect_end("invert", "free", "", "no links are resident");
    expect_end("load", "end", "", "init_quda has not been called");
    expect_end("remove", "remove", "", "have no phases");
    expect_end("force", "remove", "", "have no phases");
    expect_end("load", "nan", "", "NaN in the links at site x=0 y=0 z=0 t=0");
}

Test(tifr, mentions_a_solve_that_falls_short)
{
    const outcome run = SUCCEEDS(CHECKS "\"task='invert' settings='p%%maxiter=2'\"");
    cr_expect(strstr(run.output, "NOT CONVERGED after 2 iterations"), "%s", run.output);
}

Test(tifr, prints_its_profile_at_the_end)
{
    const char *output = SUCCEEDS("QUARKLINE_PROFILE=1 " CHECKS "\"task='invert'\"").output;
    const char *kernels = strstr(output, "\nkernels ");
    cr_expect(kernels && strtod(kernels + 9, NULL) > 0, "%s", output);
}

Test(tifr, takes_the_gpu_that_it_is_given)
{
    if (!getenv("QL_TEST_EMULATED"))
        return;
    SUCCEEDS(CHECKS "\"task='load' lattice=2,2,2,2 dev=3\"");
    cr_expect(strstr(shell(CHECKS "\"task='load' dev=4\"").errors, "there is no GPU 4"));
}

/* MILC's order and phases, with the antiperiodic sign. */
static number *milc_links(const int size[4], size_t volume, const number *lexicographic)
{
    number *links = allocate(36 * volume, sizeof *links);
    for (size_t site = 0; site < volume; site++) {
        const int x = (int)site % size[0], y = (int)site / size[0] % size[1],
                  z = (int)site / size[0] / size[1] % size[2],
                  t = (int)site / size[0] / size[1] / size[2];
        const int flips[4] = {t, t + x, t + x + y, t == size[3] - 1};
        for (int k = 0; k < 36; k++)
            links[(site + (x + y + z + t) % 2 * volume) / 2 * 36 + k] =
                lexicographic[36 * site + k] * (flips[k / 9] % 2 ? -1 : 1);
    }
    return links;
}

/* The propagator is (2m - D) A^-1 of a point on an even site. */
static void add_milc_pion(const int size[4], const number *links, int colour, double *pion)
{
    const double mass = 0.1;
    const size_t slice = 3UL * size[0] * size[1] * size[2] / 2, half = slice * size[3];
    number *b = allocate(2 * half, sizeof *b), *x = allocate(2 * half, sizeof *x);
    b[colour] = 1;
    double residuals[2];
    int iterations = 0;
    QudaInvertArgs_t args = {.max_iter = 5000, .evenodd = QUDA_EVEN_PARITY};
    qudaInvert(2, 2, mass, args, 1e-13, 0, links, NULL, b, x, &residuals[0], &residuals[1],
               &iterations);
    args.evenodd = QUDA_ODD_PARITY;
    qudaDslash(2, 2, args, links, NULL, x, x, &iterations);
    for (size_t k = 0; k < 2 * half; k++)
        pion[k % half / slice] += pow(cabs(x[k]) * (k < half ? 2 * mass : 1), 2);
}

Test(tifr, gives_the_pion_that_milcs_interface_gives)
{
    enum { TIMES = 6, VOLUME = 4 * 2 * 4 * TIMES };
    const int size[4] = {4, 2, 4, TIMES};
    SUCCEEDS("quarkline generate --lattice 4x2x4x6 --beta 6 --sweeps 3 --out links.npy");
    char *text = (char *)SUCCEEDS(CHECKS "\"task='pion' lattice=4,2,4,6 pad=2\"").output;
    const number *links = milc_links(size, VOLUME, load_array("links.npy", NULL, NULL));
    double pion[TIMES] = {0};
    qudaInit((QudaInitArgs_t){QUDA_SILENT, {.latsize = size}});
    for (int colour = 0; colour < 3; colour++)
        add_milc_pion(size, links, colour, pion);
    qudaFinalize();
    for (int t = 0; t < TIMES; t++)
        BELOW(fabs(strtod(text, &text) / pion[t] - 1), 1e-11);
}

/* With the module compiled afresh, as another compiler's user would, and no Wilson plugins. */
Test(tifr, builds_the_example_against_an_installation, UNLESS_SANITIZED)
{
    install_and_move();
    SUCCEEDS("rm moved/lib/quarkline/*wilson* moved/lib/quarkline/*clover* "
             "moved/lib/quarkline/tifr/include/quda_fortran.mod");
    SUCCEEDS("home=\"$PWD/moved/lib/quarkline/tifr\"; '" GFORTRAN "' -I\"$home/include\" "
             "\"$home/include/quda_fortran.F90\" '" TIFR_EXAMPLE "' -L\"$home/lib\" "
             "-Wl,-rpath,\"$home/lib\" -lquda");
    expect_sound_integrator(SUCCEEDS("./a.out '" HMC_CHECK "'").output);
}

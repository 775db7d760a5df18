/* The example plugin, built outside the tree, on each device and on two ranks. */
#include "tests/support/installation.h"

#include <math.h>
#include <stdlib.h>

#ifdef MPIEXEC
#include "tests/ranks/mpirun.h"
TestSuite(laplacian, .init = prepare_for_mpirun, .fini = leave_scratch_directory);
#else
TestSuite(laplacian, .init = enter_scratch_directory, .fini = leave_scratch_directory);
#endif

#define OPERATOR "--gauge u.npy --action laplacian --mass 0.05 --boundary 0.3,0,0,1 --json "

static const box shape = {{4, 2, 6, 8}};
enum { LENGTH = 3 * 4 * 2 * 6 * 8 };

static number *naive_laplacian(const matrix *links, const number *x)
{
    number *y = sum_of(LENGTH, 8.05, x, 0, x);
    for (int n = 0; n < volume_of(shape); n++)
        for (int mu = 0; mu < 4; mu++) {
            const int up = neighbour(shape, n, mu, 1), down = neighbour(shape, n, mu, -1);
            for (int i = 0; i < 3; i++)
                for (int j = 0; j < 3; j++)
                    y[3 * n + i] -= links[4 * n + mu].e[i][j] * x[3 * up + j] +
                                    conj(links[4 * down + mu].e[j][i]) * x[3 * down + j];
        }
    return y;
}

static json_t *expect_solution(const char *launcher, const char *options, const matrix *links,
                               const number *b)
{
    json_t *report =
        SUCCEEDS("%s moved/bin/quarkline solve " OPERATOR "--source b.npy --out x.npy %s", launcher,
                 options)
            .json;
    BELOW(relative_error(LENGTH, naive_laplacian(links, load_array("x.npy", NULL, NULL)), b),
          1e-10);
    cr_expect_str_eq(text_at(report, "plugins"), "[\"laplacian\"]");
    return report;
}

static void check_device(const char *device, const matrix *links, const number *b)
{
    setenv("QUARKLINE_DEVICE", device, 1);
    const outcome run =
        SUCCEEDS("moved/bin/quarkline apply " OPERATOR "--source b.npy --out y.npy");
    cr_expect_str_eq(text_at(run.json, "device"), device);
    BELOW(relative_error(LENGTH, load_array("y.npy", NULL, NULL), naive_laplacian(links, b)),
          1e-15);
    expect_solution("", "--solver cg --dagger", links, b);
    /* A kernel that was wrong in one precision would make the solver raise it. */
    const char *precisions[] = {"half", "half-links", "single", "double"};
    for (int i = 0; i < 4; i++) {
        char options[40] = "--inner-precision ";
        strncat(options, precisions[i], 20);
        cr_expect_str_eq(text_at(expect_solution("", options, links, b), "inner_precision"),
                         precisions[i]);
    }
#ifdef MPIEXEC
    cr_expect(
        strstr(text_at(expect_solution(MPIRUN "2", "--grid 1x1x2x1", links, b), "halo_policy"),
               "overlap"));
#endif
}

Test(laplacian, is_an_action_like_any_other)
{
    const matrix *bare = random_links(shape, 0.8),
                 *links = with_phases(shape, bare, NULL, (double[]){0.3, 0, 0, 1});
    const number *b = random_numbers(LENGTH);
    save_array("u.npy", "(8, 6, 2, 4, 4, 3, 3)", bare, 12UL * LENGTH);
    save_array("b.npy", "(8, 6, 2, 4, 3)", b, LENGTH);
    install_and_move();
    build_against_installation("laplacian", "plugin");
    expect_refusal(shell("moved/bin/quarkline solve " OPERATOR), "unknown action 'laplacian'");
    SUCCEEDS("QUARKLINE_PLUGIN_PATH=plugin moved/bin/quarkline solve " OPERATOR);
    SUCCEEDS("'" CMAKE_PROGRAM "' --install plugin --prefix \"$PWD/moved\" && rm -r plugin");
    check_device("cpu", links, b);
#ifdef EMULATED_DRIVER
    if (shell("moved/bin/quarkline solve " OPERATOR "--device cuda").status == 0)
        check_device("cuda", links, b);
    setenv("LD_LIBRARY_PATH", EMULATED_DRIVER, 1);
    check_device("cuda", links, b);
#endif
}

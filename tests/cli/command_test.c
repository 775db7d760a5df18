#include "tests/support/command.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#define WILSON "--gauge u.npy --action wilson --mass -0.2"
#define HISQ "--gauge u.npy --action hisq"
static const box shape = {{2, 4, 6, 2}};

TestSuite(command, .init = enter_scratch_directory, .fini = leave_scratch_directory);

/* Saves links as u.npy, and a source of that shape as s.npy. */
static naive_operator save_problem(recipe how, const char *source_shape, int count, number **source)
{
    fixture f = make_fixture(shape, how);
    save_array("u.npy", "(2, 6, 4, 2, 4, 3, 3)", f.thin_links, 36UL * volume_of(shape));
    *source = random_numbers(count * f.length);
    save_array("s.npy", source_shape, *source, count * f.length);
    destroy_fixture(&f);
    return f.naive;
}

static naive_operator save_wilson(number **source)
{
    return save_problem((recipe){"wilson", -0.2, {0, 0, 0, 1}, NULL, NULL}, "(2, 6, 4, 2, 4, 3)", 1,
                        source);
}

Test(command, apply_follows_its_options_and_loads_one_plugin)
{
    number *s = NULL;
    naive_operator op =
        save_problem((recipe){"wilson", 1 / 0.24 - 4, {0.2, -0.4, 0, 1}, NULL, NULL},
                     "(2, 6, 4, 2, 4, 3)", 1, &s);
    outcome run = SUCCEEDS("quarkline apply --gauge u.npy --action wilson --kappa 0.12 --dagger "
                           "--boundary 0.2,-0.4,0,1 --source s.npy --out r.npy --json");
    cr_expect_str_eq(text_at(run.json, "plugins"), "[\"wilson\"]");
    BELOW(relative_error(vector_length(&op), load_array("r.npy", "(2, 6, 4, 2, 4, 3)", NULL),
                         naive_apply(&op, true, s)),
          1e-14);

    op = save_problem((recipe){"asqtad", -0.1, {0, 0, 0, 1}, "tifr", NULL}, "(1, 2, 6, 4, 2, 3)", 1,
                      &s);
    run = SUCCEEDS("quarkline apply --gauge u.npy --action asqtad --mass -0.1 --phases tifr "
                   "--source s.npy --out s.npy --json");
    cr_expect_str_eq(text_at(run.json, "plugins"), "[\"staggered\"]");
    BELOW(relative_error(vector_length(&op), load_array("s.npy", "(1, 2, 6, 4, 2, 3)", NULL),
                         naive_apply(&op, false, s)),
          1e-14);
}

Test(command, solve_reports_the_worst_true_residual_of_a_batch)
{
    number *s = NULL;
    const naive_operator op =
        save_problem((recipe){"hisq", 0.1, {0, 0, 0, 1}, NULL, NULL}, "(3, 2, 6, 4, 2, 3)", 3, &s);
    const outcome run = SUCCEEDS("quarkline solve " HISQ
                                 " --mass 0.1 --source s.npy --out x.npy --tol 1e-9 --json");
    const number *x = load_array("x.npy", "(3, 2, 6, 4, 2, 3)", NULL);
    const size_t length = vector_length(&op);
    double worst = 0;
    for (int i = 0; i < 3; i++)
        worst = fmax(
            worst, relative_error(length, naive_apply(&op, false, x + i * length), s + i * length));
    BELOW(worst, 1e-9);
    BELOW(fabs(number_at(run.json, "true_residual") - worst), 1e-14);
    cr_expect_str_eq(text_at(run.json, "converged"), "true");
    cr_expect(number_at(run.json, "iterations") > 10 &&
              strstr("cpu cuda", text_at(run.json, "device")));
    const json_t *seconds = json_object_get(run.json, "seconds");
    cr_expect(number_at(seconds, "setup") > 0 && number_at(seconds, "solve") > 0);
}

Test(command, solve_puts_shifts_on_a_leading_axis)
{
    number *s = NULL;
    const naive_operator op =
        save_problem((recipe){"hisq", 0, {0, 0, 0, 1}, NULL, NULL}, "(2, 2, 6, 4, 2, 3)", 2, &s);
    const double shifts[] = {0.5, 0.01, 2};
    SUCCEEDS("quarkline solve " HISQ " --shifts 0.5,0.01,2 --source s.npy --out x.npy");
    const number *x = load_array("x.npy", "(3, 2, 2, 6, 4, 2, 3)", NULL);
    const size_t length = vector_length(&op);
    for (int i = 0; i < 6; i++)
        BELOW(relative_error(length, naive_schur(&op, false, shifts[i / 2], x + i * length),
                             on_parity(&op, 0, s + i % 2 * length)),
              1e-10);
}

Test(command, solve_writes_its_best_and_exits_1_at_the_limit)
{
    number *s = NULL;
    const naive_operator op = save_wilson(&s);
    const outcome run =
        shell("quarkline solve " WILSON " --source s.npy --out x.npy --max-iterations 2 --json");
    cr_expect(run.status == 1 && strstr(run.errors, "not converged"));
    cr_expect_str_eq(text_at(run.json, "converged"), "false");
    const double residual = relative_error(
        vector_length(&op), naive_apply(&op, false, load_array("x.npy", NULL, NULL)), s);
    BELOW(fabs(number_at(run.json, "true_residual") - residual), 1e-14);
    BELOW(residual, 0.5);
}

Test(command, shows_progress_only_on_a_terminal)
{
    number *s = NULL;
    save_wilson(&s);
    cr_expect(!strstr(SUCCEEDS("quarkline solve " WILSON).output, "\r"));
    cr_expect(
        strstr(SUCCEEDS("script -qec 'quarkline solve " WILSON "' /dev/null </dev/null").output,
               "iteration 1, residual"));
}

Test(command, gives_a_log_a_history_and_a_profile_on_request)
{
    number *s = NULL;
    save_wilson(&s);
    const outcome plain = SUCCEEDS("quarkline solve " WILSON " --json");
    const outcome run =
        shell("quarkline solve " WILSON " --json --profile --log info --history h.txt");
    cr_assert(run.status == 0 && strstr(run.errors, "solution 0 converged"), "%s", run.errors);
    cr_expect_null(json_object_get(plain.json, "profile"));
    const json_t *profile = json_object_get(run.json, "profile");
    cr_expect_gt(number_at(json_object_get(profile, "kernels"), "mean"), 0);
    cr_expect_eq(number_at(json_object_get(profile, "halo_wait"), "most"), 0);
    char *last = (char *)SUCCEEDS("tail -n 1 h.txt | cut -d ' ' -f 3-").output;
    cr_expect_eq(strtod(last, &last), number_at(plain.json, "iterations"));
    BELOW(strtod(last, NULL), 1e-10);
    expect_refusal(shell("quarkline solve " WILSON " --log loud"), "--log 'loud'");
    expect_refusal(shell("quarkline solve " WILSON " --history no/h --out x.npy"), "no/h");
    cr_expect_neq(access("x.npy", F_OK), 0);
}

Test(command, set_passes_on_any_setting)
{
    number *s = NULL;
    save_wilson(&s);
    SUCCEEDS("quarkline solve " HISQ " --mass 1 --phases tifr --boundary 1,0.5,0,0 --out a.npy");
    SUCCEEDS("quarkline solve " HISQ " --mass 1 --set phases=tifr --set boundary=1,0.5 --out b.npy "
             "&& cmp a.npy b.npy");
    expect_refusal(shell("quarkline solve " WILSON " --set theta"), "NAME=VALUE");
    expect_refusal(shell("quarkline solve " WILSON " --set theta=1,x"), "does not take text");
    expect_refusal(shell("quarkline solve " WILSON " --set u0=1"), "'u0' does not apply");
}

/* --usage ends a command once the options before it have been recognised. */
Test(command, every_help_has_an_example_whose_options_exist)
{
    char *names =
        (char *)SUCCEEDS("quarkline --help | sed -n 's/^  \\([a-z-]*\\)   .*/\\1/p'").output;
    int count = 0;
    for (const char *name = strtok(names, "\n"); name; name = strtok(NULL, "\n"), count++) {
        const char *help = SUCCEEDS("quarkline help %s", name).output;
        const char *example = strstr(help, "\nExample");
        cr_assert(example && strstr(example, name), "%s", help);
        SUCCEEDS("quarkline() { command quarkline \"$@\" --usage; }; set -e; %s",
                 strchr(example + 1, '\n'));
    }
    cr_expect_geq(count, 9);
}

Test(command, refuses_bad_usage_and_leaves_the_output_alone)
{
    number *s = NULL;
    const naive_operator op = save_wilson(&s);
    s[40] = NAN;
    save_array("nan.npy", "(2, 6, 4, 2, 4, 3)", s, vector_length(&op));
    save_array("odd.npy", "(2, 2, 3, 2, 4, 3, 3)", random_numbers(24UL * 36), 24UL * 36);
    write_file("x.npy", "kept", 4);
    const char *cases[][2] = {
        {"solve " WILSON " --source nan.npy", "nan.npy: NaN in the vector at site x=1 y=1"},
        {"solve " WILSON " --source missing.npy", "cannot open missing.npy"},
        {"solve " WILSON " --tol -1", "tolerance must be positive"},
        {"solve " WILSON " --tol 1e-1O", "--tol '1e-1O'"},
        {"solve " WILSON " --max-iterations 0", "--max-iterations '0'"},
        {"solve " WILSON " --solver gmres", "expected one of auto, cg, bicgstab"},
        {"solve " WILSON " --boundary 0,0,1", "expected 4 finite numbers"},
        {"solve " WILSON " --kappa 0.1", "one of --mass and --kappa"},
        {"solve " WILSON " --naik-epsilon 0.1", "does not apply to the action wilson"},
        {"solve " WILSON " --colour red", "unrecognized option"},
        {"solve " HISQ " --mass nan", "--mass 'nan'"},
        {"solve " HISQ " --mass 0,04", "--mass '0,04'"},
        {"solve " HISQ " --kappa 0.1", "--kappa does not apply"},
        {"solve " HISQ " --shifts 0.1,-2", "not negative"},
        {"solve " HISQ " --shifts 0.1 --mass 1", "takes the place"},
        {"solve " HISQ " --mass 1 --source s.npy",
         "(2, 6, 4, 2, 4, 3), but this action and lattice need (2, 6, 4, 2, 3)"},
        {"solve --gauge u.npy --action wilson --shifts 1", "staggered"},
        {"solve --gauge u.npy --action overlap --mass 1", "unknown action 'overlap'"},
        {"solve --gauge s.npy --action hisq --mass 1", "links need (T, Z, Y, X, 4, N, N)"},
        {"solve --gauge odd.npy --action hisq --mass 1", "in y is odd"},
        {"solve --action hisq --mass 1", "--gauge is missing"},
        {"apply " WILSON, "--source is missing"},
        {"generate --beta 6 --lattice 4x4x4", "as in 16x16x16x32"},
        {"generate --beta 6 --lattice 4x4x4x7", "in t is odd"},
        {"generate --beta 6 --lattice 4x4x4x4 --seed -1", "--seed '-1'"},
        {"melt", "unknown command 'melt'"}};
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++)
        expect_refusal(shell("quarkline %s --out x.npy --json", cases[i][0]), cases[i][1]);
    expect_refusal(shell("quarkline solve " WILSON " --out nowhere/x.npy"),
                   "cannot write nowhere/x.npy");
    expect_refusal(shell("ulimit -f 4; quarkline solve " WILSON " --out x.npy"),
                   "cannot write x.npy");
    cr_expect_str_eq(read_file("x.npy", NULL), "kept");
    cr_expect_str_eq(SUCCEEDS("ls -A | tr '\\n' ' '").output,
                     ".errors .output nan.npy odd.npy s.npy u.npy x.npy ");
}

Test(command, writes_through_links_and_pipes_without_replacing_them)
{
    number *s = NULL;
    save_wilson(&s);
    SUCCEEDS("touch real.npy && ln -s real.npy link.npy && mkfifo pipe && "
             "quarkline solve " WILSON " --out link.npy && test -L link.npy");
    SUCCEEDS("cat pipe >piped.npy & quarkline solve " WILSON " --out pipe; wait; "
             "test -p pipe && cmp piped.npy real.npy");
    load_array("real.npy", "(2, 6, 4, 2, 4, 3)", NULL);
}

Test(command, generate_is_repeatable_and_info_reads_both_formats)
{
    const char *generate = "quarkline generate --lattice 4x6x2x4 --beta 5.8 --sweeps 5 --json";
    const double plaquette =
        number_at(SUCCEEDS("%s --seed 9 --out a.npy", generate).json, "plaquette");
    SUCCEEDS("%s --seed 9 --out a.milc && %s --seed 9 --out b.npy && cmp a.npy b.npy", generate,
             generate);
    cr_expect_neq(number_at(SUCCEEDS("%s --seed 10 --out c.npy", generate).json, "plaquette"),
                  plaquette);
    load_array("a.npy", "(4, 2, 6, 4, 4, 3, 3)", NULL);
    const char *formats[] = {"npy", "milc"};
    for (int i = 0; i < 2; i++) {
        const json_t *info =
            SUCCEEDS("cp a.%s config && quarkline info config --json", formats[i]).json;
        cr_expect_str_eq(text_at(info, "format"), formats[i]);
        cr_expect_str_eq(text_at(info, "lattice"), "[4,6,2,4]");
        cr_expect_eq(number_at(info, "colours"), 3);
        BELOW(fabs(number_at(info, "plaquette") - plaquette), tolerance_of[i]);
    }
}

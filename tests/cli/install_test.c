/* An installation that has been moved, and what happens when its plugins are wrong. */
#include "tests/support/command.h"

#include <stdlib.h>

#define SOLVE "moved/bin/quarkline solve --gauge u.npy --mass 0.5 --action "

static void install(void)
{
    enter_scratch_directory();
    SUCCEEDS("'%s' --install '%s' --prefix \"$PWD/first\" && mv first moved", CMAKE_PROGRAM,
             BUILD_DIRECTORY);
    SUCCEEDS("moved/bin/quarkline generate --lattice 2x2x4x4 --beta 6 --sweeps 2 --out u.npy");
}

TestSuite(install, .init = install, .fini = leave_scratch_directory);

Test(install, lists_its_plugins)
{
    const json_t *plugins =
        json_object_get(SUCCEEDS("moved/bin/quarkline plugins --json").json, "plugins");
    char *names = strdup(SUCCEEDS("LC_ALL=C ls '%s/plugins'", SOURCE_DIRECTORY).output);
    size_t i = 0;
    for (const char *name = strtok(names, "\n"); name; name = strtok(NULL, "\n"), i++) {
        const json_t *plugin = json_array_get(plugins, i);
        cr_expect_str_eq(text_at(plugin, "name"), name);
        cr_expect_str_eq(text_at(plugin, "loads"), "true");
        cr_expect(strstr(text_at(plugin, "path"), "/moved/lib/quarkline/"));
    }
    cr_expect_eq(json_array_size(plugins), i);
    cr_expect_geq(i, 3);
    free(names);
}

Test(install, needs_only_the_plugin_in_use_and_names_a_missing_one)
{
    SUCCEEDS(
        "mkdir extra && mv moved/lib/quarkline/*wilson* extra && rm moved/lib/quarkline/*gauge*");
    SUCCEEDS(SOLVE "hisq");
    const outcome run = shell("QUARKLINE_PLUGIN_PATH=/no/such/place " SOLVE "wilson");
    expect_refusal(run, "plugin 'wilson' not found");
    expect_refusal(run, "/no/such/place");
    expect_refusal(run, "/moved/lib/quarkline");
    SUCCEEDS("QUARKLINE_PLUGIN_PATH=/no/such/place:extra " SOLVE "wilson");
}

Test(install, says_why_a_plugin_cannot_load)
{
    const char *cases[][2] = {
        {"cp '" OTHER_ABI_PLUGIN "'", "ABI version"},
        {"cp '" UNRESOLVED_PLUGIN "'", "function_that_is_nowhere"},
        {"cp moved/lib/quarkline/quarkline-gauge.so", "holds the plugin 'gauge'"},
        {"cp moved/lib/quarkline/milc/lib/libquda.so", "is not a Quarkline plugin"},
        {"seq 1000 >", "invalid ELF header"}};
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        SUCCEEDS("%s moved/lib/quarkline/quarkline-wilson.so", cases[i][0]);
        const outcome run = shell(SOLVE "wilson");
        expect_refusal(run, cases[i][1]);
        expect_refusal(run, "/moved/lib/quarkline/quarkline-wilson.so");
        cr_expect(strstr(SUCCEEDS("moved/bin/quarkline plugins").output, cases[i][1]));
    }
}

Test(install, builds_the_example)
{
    const outcome run =
        SUCCEEDS("'%s' -std=c99 '%s/examples/propagator.c' -Imoved/include -Lmoved/lib "
                 "-lquarkline -Wl,-rpath,\"$PWD/moved/lib\" && ./a.out",
                 C_COMPILER, SOURCE_DIRECTORY);
    cr_expect(strstr(run.output, "converged"), "%s", run.output);
}

Test(install, links_as_milc_does)
{
    const char *program = "#include <quda_milc_interface.h>\n"
                          "int main(void) { int n[] = {2, 2, 2, 2}, one[] = {1, 1, 1, 1};\n"
                          "QudaInitArgs_t args = {QUDA_SUMMARIZE, {n, one, 0}};\n"
                          "qudaInit(args); qudaFinalize(); return 0; }\n";
    write_file("client.c", program, strlen(program));
    const outcome run =
        SUCCEEDS("home=\"$PWD/moved/lib/quarkline/milc\"; '%s' -std=c99 -Wall client.c "
                 "-I\"$home/include\" -L\"$home/lib\" -Wl,-rpath,\"$home/lib\" -lquda && ./a.out",
                 C_COMPILER);
    cr_expect(strstr(run.output, "Quarkline"));
}

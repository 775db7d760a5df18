/* An installation that has been moved, and what happens when its plugins are wrong. */
#include "tests/support/installation.h"

#include <stdlib.h>

#define SOLVE "moved/bin/quarkline solve --gauge u.npy --mass 0.5 --action "

static void install(void)
{
    enter_scratch_directory();
    install_and_move();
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

/* Each is declared in an installed header. A plugin has one, and an interface only QUDA's names. */
Test(install, exports_only_public_symbols)
{
    const char *exports =
        "exports() { nm -D --defined-only -j \"$@\" | grep -v '^__odr_asan' | sort -u; }";
    cr_expect_str_empty(
        SUCCEEDS("%s; exports moved/lib/libquarkline.so >found; grep -qx ql_solve found && "
                 "grep -rhoE '\\bql_[a-z0-9_]+\\(' moved/include | tr -d '(' | sort -u | "
                 "comm -23 found -",
                 exports)
            .output);
    cr_expect_str_eq(
        SUCCEEDS("%s; for f in moved/lib/quarkline/*.so; do exports $f; done | sort -u", exports)
            .output,
        "quarkline_plugin\n");
    const char *others =
        shell("%s; exports moved/lib/quarkline/milc/lib/libquda.so | grep -vi quda;"
              "exports moved/lib/quarkline/tifr/lib/libquda.so | "
              "grep -vE '_$|^__quda_fortran_MOD_'",
              exports)
            .output;
    cr_expect_str_empty(others, "%s", others);
    SUCCEEDS("objdump -p moved/lib/libquarkline.so | grep -E 'SONAME +libquarkline.so.%.*s$'",
             (int)(strrchr(ql_version(), '.') - ql_version()), ql_version());
    SUCCEEDS("! grep -rIl -e \"$PWD/first\" -e '" BUILD_DIRECTORY "' -e '" SOURCE_DIRECTORY
             "/' moved >&2");
}

Test(install, its_public_headers_stand_alone_in_c99)
{
    SUCCEEDS("for header in moved/include/quarkline/*.h; do '" C_COMPILER "' -std=c99 -pedantic "
             "-Wall -Werror -fsyntax-only -Imoved/include $header || exit 1; done");
}

#define PKG_CONFIG "PKG_CONFIG_PATH=\"$PWD/moved/lib/pkgconfig\" pkg-config --cflags --libs "

Test(install, builds_an_example_by_pkg_config, UNLESS_SANITIZED)
{
    const outcome run = SUCCEEDS("'" C_COMPILER "' -std=c99 " EXAMPLES "/propagator.c $(" PKG_CONFIG
                                 "quarkline) -Wl,-rpath,\"$PWD/moved/lib\" && ./a.out");
    cr_expect(strstr(run.output, "colour 2 converged"), "%s", run.output);
}

Test(install, builds_the_examples_by_its_cmake_package, UNLESS_SANITIZED)
{
    build_against_installation("", "examples");
    cr_expect(strstr(SUCCEEDS("examples/propagator").output, "colour 2 converged"));
    const char *output = SUCCEEDS("examples/monitor").output;
    cr_expect(strstr(output, "[solver] solution 0 converged") && strstr(output, "iteration   6") &&
                  strstr(output, "\nkernels"),
              "%s", output);
}

Test(install, links_as_milc_does, UNLESS_SANITIZED)
{
    const char *program = "#include <quda_milc_interface.h>\n"
                          "int main(void) { int n[] = {2, 2, 2, 2}, one[] = {1, 1, 1, 1};\n"
                          "QudaInitArgs_t args = {QUDA_SUMMARIZE, {n, one, 0}};\n"
                          "qudaInit(args); qudaFinalize(); return 0; }\n";
    write_file("client.c", program, strlen(program));
    const char *flags[] = {"-I\"$home/include\" -L\"$home/lib\" -Wl,-rpath,\"$home/lib\" -lquda",
                           "$(" PKG_CONFIG "quarkline-milc)"};
    for (int i = 0; i < 2; i++)
        cr_expect(strstr(SUCCEEDS("home=\"$PWD/moved/lib/quarkline/milc\"; '" C_COMPILER
                                  "' -std=c99 -Wall client.c %s && ./a.out",
                                  flags[i])
                             .output,
                         "Quarkline"));
}

#include "cli/command.h"
#include "cli/report.h"

typedef struct {
    const cli_options *options;
    json_t *plugins;
} listing;

static void list(void *context, const ql_plugin_info *plugin)
{
    const listing *to = context;
    report_text(to->options, "%-12s%s%s\n%-12s%s\n", plugin->name,
                plugin->problem ? "cannot load: " : "",
                plugin->problem ? plugin->problem : plugin->summary, "", plugin->path);
    json_array_append_new(to->plugins,
                          json_pack("{so so sb so so}", "name", report_string(plugin->name), "path",
                                    report_string(plugin->path), "loads", !plugin->problem,
                                    "summary", report_string(plugin->summary), "problem",
                                    report_string(plugin->problem)));
}

static int run(const cli_options *options)
{
    listing found = {options, json_array()};
    ql_plugins_visit_installed(list, &found);
    if (json_array_size(found.plugins) == 0)
        report_text(options, "no plugins found\n");
    report_json(options, json_pack("{so}", "plugins", found.plugins));
    return 0;
}

CLI_COMMAND plugins_command = {
    .name = "plugins",
    .help =
        "List the plugins found, and why any cannot load\vPlugins are sought in the directories "
        "of QUARKLINE_PLUGIN_PATH, then in quarkline/ beside the library.\n\nExample:\n  "
        "QUARKLINE_PLUGIN_PATH=$HOME/plugins quarkline plugins",
    .run = run};

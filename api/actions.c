/* From the name of an action to its plugin. */
#include "core/loader.h"
#include "core/log.h"
#include "core/operator.h"
#include "core/profile.h"

#include <stdio.h>
#include <string.h>

/* Any other action comes from the plugin of its own name. */
static const struct {
    const char *action, *plugin;
} providers[] = {
    {"wilson", "wilson"},
    {"clover", "clover"},
    {"exp-clover", "clover"},
    {"staggered", "staggered"},
    {"asqtad", "staggered"},
    {"hisq", "staggered"},
    {"improved-staggered", "staggered"},
};
enum { PROVIDER_COUNT = sizeof providers / sizeof providers[0] };

static ql_status find_action(const char *name, const ql_action **action)
{
    char interface[128], known[256] = "";
    snprintf(interface, sizeof interface, "action/%s", name);
    for (int i = 0; i < PROVIDER_COUNT; i++) {
        if (!strcmp(name, providers[i].action))
            return ql_plugin_interface(providers[i].plugin, interface, (const void **)action);
        const size_t used = strlen(known);
        snprintf(known + used, sizeof known - used, "%s%s", i ? ", " : "", providers[i].action);
    }
    if (ql_plugin_interface(name, interface, (const void **)action) == QL_OK)
        return QL_OK;
    return QL_FAIL(QL_ERROR_PLUGIN, "unknown action '%s': it is none of %s, and %s", name, known,
                   ql_last_error());
}

static ql_status create(ql_lattice *lattice, const char *action, const ql_setting *settings,
                        ql_operator **out)
{
    QL_REQUIRE(lattice && action && settings && out, "ql_operator_create was given NULL");
    QL_PROFILE_AS(lattice, QL_PHASE_SETUP);
    const ql_action *table = NULL;
    QL_TRY(find_action(action, &table));
    QL_TRY(ql_operator_from_action(lattice, action, table, settings, out));
    ql_log(lattice, QL_LOG_INFO, "operator %s: %d colours, mass %.12g", action, (*out)->colours,
           ql_setting_get(settings, "mass", (ql_setting){0}).value[0]);
    return QL_OK;
}

ql_status ql_operator_create(ql_lattice *lattice, const char *action, const ql_setting *settings,
                             ql_operator **out)
{
    if (out)
        *out = NULL;
    const ql_status status = ql_agree(lattice, create(lattice, action, settings, out));
    if (status != QL_OK && out) {
        ql_operator_destroy(*out);
        *out = NULL;
    }
    return status;
}

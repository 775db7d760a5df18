#include "plugins/clover/term.h"
#include "plugins/wilson/family.h"

#include <string.h>

static ql_status describe(const ql_setting *settings, bool exponential, ql_fermion *out)
{
    const ql_setting csw = ql_setting_get(settings, "csw", (ql_setting){0});
    const clover_recipe recipe = {
        .csw = {csw.value[0], ql_setting_get(settings, "temporal-csw", csw).value[0]},
        .exponential = exponential,
        .blocks = ql_setting_get(settings, "blocks", (ql_setting){0}).field,
        .blocks_factor =
            ql_setting_get(settings, "blocks-factor", (ql_setting){.value = {1}}).value[0]};
    QL_REQUIRE(csw.name || recipe.blocks,
               "the action clover needs the setting 'csw', or 'blocks' in its place");
    QL_REQUIRE(recipe.blocks ? !csw.name && !ql_setting_given(settings, "temporal-csw")
                             : !ql_setting_given(settings, "blocks-factor"),
               "a clover term comes either from 'csw' and 'temporal-csw', or from 'blocks' and "
               "'blocks-factor'");
    const char *basis = ql_setting_get(settings, "gamma-basis", (ql_setting){0}).text;
    QL_REQUIRE(!recipe.blocks || !basis || !strcmp(basis, "degrand-rossi"),
               "clover blocks must be in the gamma basis degrand-rossi, not %s", basis);
    QL_TRY(wilson_describe(settings, out));
    return clover_attach(out, recipe);
}

static ql_status describe_plain(const ql_setting *settings, ql_fermion *out)
{
    return describe(settings, false, out);
}

static ql_status describe_exponential(const ql_setting *settings, ql_fermion *out)
{
    return describe(settings, true, out);
}

static const ql_setting_rule plain_rules[] = {WILSON_RULES{"csw", QL_SETTING_NUMBERS, false},
                                              {"temporal-csw", QL_SETTING_NUMBERS, false},
                                              {"blocks", QL_SETTING_FIELD, false},
                                              {"blocks-factor", QL_SETTING_NUMBERS, false},
                                              {0}};
static const ql_setting_rule exponential_rules[] = {WILSON_RULES{"csw", QL_SETTING_NUMBERS, true},
                                                    {"temporal-csw", QL_SETTING_NUMBERS, false},
                                                    {0}};

static const ql_interface interfaces[] = {
    {"action/clover", &(const ql_action){plain_rules, describe_plain}},
    {"action/exp-clover", &(const ql_action){exponential_rules, describe_exponential}},
    {0}};

const ql_plugin quarkline_plugin = {QL_PLUGIN_MAGIC, QL_PLUGIN_ABI, "clover",
                                    "the clover and exponential clover actions", interfaces};

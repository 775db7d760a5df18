#include "core/settings.h"

#include "core/hash.h"
#include "core/lattice.h"

#include <math.h>
#include <string.h>

static const ql_setting *find(const ql_setting *settings, const char *name)
{
    for (; settings->name; settings++)
        if (!strcmp(settings->name, name))
            return settings;
    return NULL;
}

ql_setting ql_setting_get(const ql_setting *settings, const char *name, ql_setting fallback)
{
    const ql_setting *setting = find(settings, name);
    return setting ? *setting : fallback;
}

bool ql_setting_given(const ql_setting *settings, const char *name)
{
    return find(settings, name) != NULL;
}

void ql_setting_boundary(const ql_setting *settings, double boundary[4])
{
    const ql_setting setting =
        ql_setting_get(settings, "boundary", (ql_setting){.value = {0, 0, 0, 1}});
    memcpy(boundary, setting.value, sizeof setting.value);
}

static ql_status check_value(const ql_lattice *lattice, const ql_setting *setting,
                             ql_setting_kind kind)
{
    for (int i = 0; i < 4; i++)
        QL_REQUIRE(isfinite(setting->value[i]), "the setting '%s' is %g: it must be finite",
                   setting->name, setting->value[i]);
    QL_REQUIRE((kind == QL_SETTING_TEXT) == (setting->text != NULL), "the setting '%s' %s text",
               setting->name, setting->text ? "does not take" : "needs");
    QL_REQUIRE((kind == QL_SETTING_LINKS) == (setting->links != NULL), "the setting '%s' %s links",
               setting->name, setting->links ? "does not take" : "needs");
    QL_REQUIRE(!setting->links || ql_links_lattice(setting->links) == lattice,
               "the links of the setting '%s' belong to another lattice", setting->name);
    QL_REQUIRE((kind == QL_SETTING_FIELD) == (setting->field != NULL),
               "the setting '%s' %s a field", setting->name,
               setting->field ? "does not take" : "needs");
    QL_REQUIRE(!setting->field || ql_field_lattice(setting->field) == lattice,
               "the field of the setting '%s' belongs to another lattice", setting->name);
    return QL_OK;
}

ql_status ql_settings_check(const ql_lattice *lattice, const char *action,
                            const ql_setting_rule *rules, const ql_setting *settings)
{
    for (const ql_setting *setting = settings; setting->name; setting++) {
        const ql_setting_rule *rule = rules;
        while (rule->name && strcmp(rule->name, setting->name) != 0)
            rule++;
        QL_REQUIRE(rule->name || !strcmp(setting->name, "mass"),
                   "'%s' does not apply to the action %s", setting->name, action);
        QL_REQUIRE(find(settings, setting->name) == setting, "the setting '%s' is given twice",
                   setting->name);
        const char *text = setting->text ? setting->text : "";
        QL_EXPECT_SAME(lattice->ranks, setting->value[0], setting->value[1], setting->value[2],
                       setting->value[3], (uint32_t)ql_hash(0, text, strlen(text)),
                       (uint32_t)ql_hash(0, action, strlen(action)));
        QL_TRY(check_value(lattice, setting, rule->name ? rule->kind : QL_SETTING_NUMBERS));
    }
    for (const ql_setting_rule *rule = rules; rule->name; rule++)
        QL_REQUIRE(!rule->required || find(settings, rule->name),
                   "the action %s needs the setting '%s'", action, rule->name);
    return QL_OK;
}

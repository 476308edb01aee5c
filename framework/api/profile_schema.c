/* A JSON Schema of profiles, made from the tables of keys and the installed engines' parameters. */
#include "framework/api/profile.h"
#include "framework/plugin/library.h"
#include "framework/profile/tree.h"

#include <string.h>

static json_t *list_of(json_t *items)
{
    return json_pack("{ss so}", "type", "array", "items", items);
}

static json_t *tuple_of(json_t *items, int count)
{
    return json_pack("{ss so si si}", "type", "array", "items", items, "minItems", count, "maxItems", count);
}

static json_t *either(json_t *one, json_t *other)
{
    return json_pack("{s[oo]}", "anyOf", one, other);
}

static json_t *of_type(const char *type)
{
    return json_pack("{ss}", "type", type);
}

/* YAML gives a number for some texts, such as a camera's index. */
static json_t *any_text(void)
{
    return json_pack("{s[sss]}", "type", "string", "number", "boolean");
}

static json_t *number_schema(const setting_spec *spec)
{
    json_t *number = of_type(spec->kind == SETTING_INTEGER ? "integer" : "number");
    if (spec->min != spec->max)
        json_object_update_new(number, json_pack("{sf sf}", "minimum", spec->min, "maximum", spec->max));
    return number;
}

static json_t *choice_schema(const setting_spec *spec)
{
    json_t *names = json_array();
    for (const char *const *name = spec->choices; *name; name++) {
        json_array_append_new(names, json_string(*name));
        gint64 number;
        if (g_ascii_string_to_signed(*name, 10, 0, G_MAXINT, &number, NULL))
            json_array_append_new(names, json_integer(number));
    }
    return json_pack("{so}", "enum", names);
}

static json_t *value_schema(const setting_spec *spec)
{
    switch (spec->kind) {
    case SETTING_NUMBER:
    case SETTING_INTEGER:
        return spec->count > 1 ? tuple_of(number_schema(spec), spec->count) : number_schema(spec);
    case SETTING_RATE:
        return either(number_schema(spec), json_pack("{ss ss}", "type", "string", "pattern", "^[0-9.]+/[0-9.]+$"));
    case SETTING_SCALE:
        return either(number_schema(spec), tuple_of(number_schema(spec), 3));
    case SETTING_BOOL:
        return of_type("boolean");
    case SETTING_COLOR:
        return either(tuple_of(number_schema(spec), 3),
                      json_pack("{ss ss}", "type", "string", "pattern", "^#[0-9a-fA-F]{6}$"));
    case SETTING_CHOICE:
        return choice_schema(spec);
    case SETTING_CHOICES:
        return list_of(choice_schema(spec));
    case SETTING_FOLDERS:
    case SETTING_TEXTS:
        return either(any_text(), list_of(spec->choices ? either(choice_schema(spec), any_text()) : any_text()));
    case SETTING_POINTS:
    case SETTING_RAMP:
        return list_of(of_type("array"));
    case SETTING_MAP:
        return of_type("object");
    default:
        return spec->choices ? either(choice_schema(spec), any_text()) : any_text();
    }
}

static json_t *new_section(void)
{
    return json_pack("{s[ss] s{} sb}", "type", "object", "null", "properties", "additionalProperties", false);
}

/* Sets the schema of a dotted key, and makes the sections on the way. The help of one that it replaces stays. */
static void put(json_t *section, const char *name, json_t *schema)
{
    json_t *properties = json_object_get(section, "properties");
    const char *dot = strchr(name, '.');
    if (!dot) {
        json_t *help = json_object_get(json_object_get(properties, name), "description");
        if (help)
            json_object_set(schema, "description", help);
        json_object_set_new(properties, name, schema);
        return;
    }
    g_autofree char *first = g_strndup(name, (size_t)(dot - name));
    if (!json_object_get(properties, first))
        json_object_set_new(properties, first, new_section());
    put(json_object_get(properties, first), dot + 1, schema);
}

/* The keys that may be set in a scope, or with 0 all. */
static json_t *table_schema(const setting_spec *specs, uint32_t scope)
{
    json_t *section = new_section();
    for (const setting_spec *spec = specs; spec->name; spec++) {
        if (scope && !(spec->scopes & scope))
            continue;
        json_t *schema = either(value_schema(spec), of_type("null"));
        json_object_set_new(schema, "description", json_string(spec->help));
        json_object_set_new(schema, "default", spec->initial ? json_loads(spec->initial, JSON_DECODE_ANY, NULL) : NULL);
        put(section, spec->name, schema);
    }
    return section;
}

static json_t *map_of(json_t *values)
{
    return json_pack("{s[ss] so}", "type", "object", "null", "additionalProperties", values);
}

/* An engine that is not installed may have a block too. */
static json_t *engines_schema(const plugin_registry *registry, uint32_t scope)
{
    json_t *section = new_section();
    json_object_del(section, "additionalProperties");
    for (unsigned i = 0; i < registry->plugins->len; i++) {
        const char *name = ((const plugin *)registry->plugins->pdata[i])->manifest.name;
        const plugin *engine = registry_load(registry, name, NULL);
        if (!engine)
            continue;
        json_t *block = table_schema(engine->specs, scope);
        for (const char **retired = engine->retired; *retired; retired++)
            put(block, *retired, json_pack("{sb}", "deprecated", true));
        json_object_set_new(json_object_get(section, "properties"), name, block);
    }
    return section;
}

static json_t *rules_schema(const plugin_registry *registry, uint32_t scope)
{
    json_t *rule = table_schema(rule_key_specs, scope);
    put(rule, "engines", engines_schema(registry, scope));
    return map_of(rule);
}

char *gesso_profile_schema_json(gesso_context *context)
{
    json_t *root = table_schema(profile_key_specs, 0), *engines = engines_schema(context->registry, 0);
    json_t *names = json_array();
    for (void *at = json_object_iter(json_object_get(engines, "properties")); at;
         at = json_object_iter_next(json_object_get(engines, "properties"), at))
        json_array_append_new(names, json_string(json_object_iter_key(at)));
    put(root, "extends", either(any_text(), list_of(any_text())));
    put(root, "engine", json_pack("{ss so}", "type", "string", "examples", names));
    put(root, "engines", engines);
    put(root, "layers", rules_schema(context->registry, GESSO_SCOPE_LAYER));
    put(root, "materials", rules_schema(context->registry, GESSO_SCOPE_MATERIAL));
    put(root, "objects", rules_schema(context->registry, GESSO_SCOPE_OBJECT));
    put(root, "outputs", map_of(table_schema(profile_key_specs, SETTING_SCOPE_OUTPUT)));
    put(root, "lights.add", map_of(table_schema(light_key_specs, 0)));
    put(root, "lights.edit", map_of(table_schema(light_key_specs, 0)));
    put(root, "scene.add", map_of(table_schema(part_key_specs, 0)));
    json_object_update_new(root, json_pack("{ss ss}", "$schema", "http://json-schema.org/draft-07/schema#", "title",
                                           "A profile of Gesso"));
    return json_finish(root);
}

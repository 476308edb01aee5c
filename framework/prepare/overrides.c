#include "framework/prepare/overrides.h"

#include "base/patterns.h"
#include "framework/material/edits.h"
#include "scene/unique_names.h"

#include <gesso/engine.h>
#include <string.h>

/* What the rules of one scope set: the flags, these, and each parameter. A slot is NULL where they say nothing. */
enum {
    COLLECTION = OVERRIDE_FLAGS,
    GRAPH,
    SURFACE,
    PARAMS = SURFACE + sizeof(surface_keys) / sizeof(setting),
};
typedef const setting **rule_values;

struct scene_overrides {
    const profile_settings *settings;
    /* For each node. A node shares its parent's values until a rule matches it. */
    rule_values *by_layer, *by_object, *by_collection;

    /* For each material. */
    rule_values *by_material;
    const scene_material **materials;

    GArray *groups;
    GHashTable *indices;
    GPtrArray *memory;
};

typedef struct {
    setting name;
    const profile_rule *rule;
    bool used;
} pattern;

/* The patterns of one scope. */
typedef struct {
    GArray *patterns;
    pattern_set *set;
} matcher;

static matcher matcher_new(const profile_settings *settings, uint32_t scope)
{
    GArray *patterns = g_array_new(false, false, sizeof(pattern));
    for (unsigned i = 0; i < settings->rules->len; i++) {
        const profile_rule *rule = &g_array_index(settings->rules, profile_rule, i);
        const setting *listed = &rule->keys.objects;
        if (rule->scope != scope)
            continue;
        if (!listed->node)
            g_array_append_vals(patterns, &(pattern){rule->name, rule}, 1);
        for (size_t n = 0; n < setting_text_count(listed); n++)
            g_array_append_vals(patterns, &(pattern){setting_text_at(listed, n), rule}, 1);
    }
    g_autofree const char **texts = g_new(const char *, patterns->len);
    for (unsigned i = 0; i < patterns->len; i++)
        texts[i] = g_array_index(patterns, pattern, i).name.text;
    return (matcher){patterns, pattern_set_new(texts, patterns->len)};
}

static void matcher_finish(matcher *self, const char *kind, const scene *source, GPtrArray *warnings)
{
    for (unsigned i = 0; i < self->patterns->len; i++) {
        const pattern *each = &g_array_index(self->patterns, pattern, i);
        if (!each->used)
            g_ptr_array_add(warnings, setting_describe(&each->name, "'%s' matches no %s of %s", each->name.text, kind,
                                                       source->path));
    }
    g_array_unref(self->patterns);
    pattern_set_free(self->set);
}

static rule_values new_rule_values(scene_overrides *self, rule_values from)
{
    size_t size = (PARAMS + self->settings->param_count) * sizeof(void *);
    rule_values result = from ? g_memdup2(from, size) : g_malloc0(size);
    g_ptr_array_add(self->memory, result);
    return result;
}

static const setting *value_in(const profile_rule *rule, size_t slot)
{
    static const setting nothing;
    if (slot >= PARAMS)
        return &rule->params[slot - PARAMS];
    if (slot >= SURFACE)
        return &G_STRUCT_MEMBER(setting, &rule->keys.surface, (slot - SURFACE) * sizeof(setting));
    const setting *values[SURFACE] = {[OVERRIDE_HIDE] = &rule->keys.hide,
                                      [OVERRIDE_HOLDOUT] = &rule->keys.holdout,
                                      [OVERRIDE_CATCHER] = &rule->keys.catcher,
                                      [OVERRIDE_CAMERA] = &rule->keys.camera,
                                      [OVERRIDE_SHADOW] = &rule->keys.shadow,
                                      [OVERRIDE_WIRE] = &rule->keys.wire,
                                      [OVERRIDE_SELECTED] = &rule->keys.selected,
                                      [COLLECTION] = rule->scope == SCOPE_COLLECTION ? &rule->name : &nothing,
                                      [GRAPH] = &rule->keys.graph};
    return values[slot];
}

/* Lays the rules that match a name over `inherited`, in the profile's order. Wildcards don't see the unique name. */
static rule_values apply_matches(scene_overrides *self, matcher *rules, const char *name, const char *unique_name,
                                 rule_values inherited)
{
    const GArray *matches = pattern_set_match(rules->set, name, unique_name);
    rule_values result = matches->len ? new_rule_values(self, inherited) : inherited;
    for (unsigned i = 0; i < matches->len; i++) {
        pattern *match = &g_array_index(rules->patterns, pattern, g_array_index(matches, unsigned, i));
        match->used = true;
        for (size_t slot = 0; slot < PARAMS + self->settings->param_count; slot++) {
            const setting *value = value_in(match->rule, slot);
            result[slot] = value->node ? value : result[slot];
        }
    }
    return result;
}

static rule_values *match_nodes(scene_overrides *self, const scene *source, uint32_t scope, rule_values none,
                                GPtrArray *warnings)
{
    matcher rules = matcher_new(self->settings, scope);
    g_auto(GStrv) unique_names = pattern_set_has_exact(rules.set) ? unique_node_names(source) : NULL;
    rule_values *by_node = g_new(rule_values, source->node_count);
    for (size_t i = 0; i < source->node_count; i++) {
        int index = source->order[i];
        const scene_node *node = &source->nodes[index];
        rule_values inherited = node->parent < 0 ? none : by_node[node->parent];
        const char *unique_name = unique_names ? unique_names[index] : node->name;
        by_node[index] = scene_node_is_ground(source, index)
                             ? none
                             : apply_matches(self, &rules, node->name, unique_name, inherited);
    }
    matcher_finish(&rules, "object", source, warnings);
    return by_node;
}

surface_keys overrides_surface(const scene_overrides *self, int material)
{
    surface_keys keys = {0};
    for (size_t slot = SURFACE; slot < PARAMS; slot++)
        if (self->by_material[material][slot])
            G_STRUCT_MEMBER(setting, &keys, (slot - SURFACE) * sizeof(setting)) = *self->by_material[material][slot];
    return keys;
}

static const scene_material *edited_copy(scene_overrides *self, const scene_material *original, int index)
{
    scene_material *copy = g_memdup2(original, sizeof *original);
    g_ptr_array_add(self->memory, copy);
    surface_keys keys = overrides_surface(self, index);
    material_edit(copy, &keys, color_inverse(color_working_from_rec709(&self->settings->spaces.materials)));
    return copy;
}

scene_overrides *overrides_new(const scene *source, const profile_settings *settings, GPtrArray *warnings)
{
    scene_overrides *self = g_new(scene_overrides, 1);
    *self = (scene_overrides){
        .settings = settings,
        .by_material = g_new(rule_values, source->material_count),
        .materials = g_new(const scene_material *, source->material_count),
        .groups = g_array_new(false, false, sizeof(shading_group)),
        .indices = g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL),
        .memory = g_ptr_array_new_with_free_func(g_free)};
    rule_values none = new_rule_values(self, NULL);
    self->by_layer = match_nodes(self, source, GESSO_SCOPE_LAYER, none, warnings);
    self->by_object = match_nodes(self, source, GESSO_SCOPE_OBJECT, none, warnings);
    self->by_collection = match_nodes(self, source, SCOPE_COLLECTION, none, warnings);

    matcher rules = matcher_new(settings, GESSO_SCOPE_MATERIAL);
    g_auto(GStrv) unique_names = unique_material_names(source);
    for (int i = 0; i < (int)source->material_count; i++) {
        const scene_material *material = &source->materials[i];
        self->by_material[i] = scene_material_is_ground(source, i)
                                   ? none
                                   : apply_matches(self, &rules, material->name, unique_names[i], none);
        self->materials[i] = self->by_material[i] == none ? material : edited_copy(self, material, i);
    }
    matcher_finish(&rules, "material", source, warnings);
    return self;
}

void overrides_free(scene_overrides *self)
{
    g_free(self->by_layer);
    g_free(self->by_object);
    g_free(self->by_collection);
    g_free(self->by_material);
    g_free(self->materials);
    g_array_unref(self->groups);
    g_hash_table_unref(self->indices);
    g_ptr_array_unref(self->memory);
    g_free(self);
}

bool overrides_flag(const scene_overrides *self, int node, override_flag flag, bool otherwise)
{
    const setting *value = self->by_object[node][flag] ? self->by_object[node][flag] : self->by_layer[node][flag];
    return value ? value->number != 0 : otherwise;
}

const char *overrides_collection(const scene_overrides *self, int node)
{
    const setting *name = self->by_collection[node][COLLECTION];
    return name ? name->text : NULL;
}

const char *overrides_graph(const scene_overrides *self, int material)
{
    const setting *name = self->by_material[material][GRAPH];
    return name ? name->text : NULL;
}

const scene_material *overrides_material(const scene_overrides *self, int material)
{
    return self->materials[material];
}

uint32_t overrides_find_group(scene_overrides *self, int node, int material)
{
    rule_values widest_first[] = {self->by_layer[node], self->by_material[material], self->by_object[node]};
    uintptr_t identity[] = {(uintptr_t)widest_first[0], (uintptr_t)widest_first[2], (uintptr_t)material};
    g_autoptr(GBytes) key = g_bytes_new(identity, sizeof identity);
    void *index;
    if (g_hash_table_lookup_extended(self->indices, key, NULL, &index))
        return GPOINTER_TO_UINT(index);

    shading_group added = {material, new_rule_values(self, NULL)};
    for (size_t param = 0; param < self->settings->param_count; param++) {
        added.params[param] = &self->settings->params[param];
        for (size_t scope = 0; scope < G_N_ELEMENTS(widest_first); scope++)
            if (widest_first[scope][PARAMS + param])
                added.params[param] = widest_first[scope][PARAMS + param];
    }
    g_hash_table_insert(self->indices, g_steal_pointer(&key), GUINT_TO_POINTER(self->groups->len));
    g_array_append_val(self->groups, added);
    return self->groups->len - 1;
}

size_t overrides_group_count(const scene_overrides *self)
{
    return self->groups->len;
}

const shading_group *overrides_group(const scene_overrides *self, size_t index)
{
    return &g_array_index(self->groups, shading_group, index);
}

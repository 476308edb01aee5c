#include "framework/prepare/light_links.h"

#include "base/patterns.h"
#include "scene/unique_names.h"

#include <string.h>

enum { MOST_LINKS = 64 }; /* The bits of gesso_light.link. */

static void append_patterns(GString *text, const setting *patterns)
{
    g_string_append(text, patterns->node ? "[" : "unset");
    for (size_t i = 0; i < setting_text_count(patterns); i++) {
        const char *pattern = setting_text_at(patterns, i).text;
        g_string_append_printf(text, "%zu:%s", strlen(pattern), pattern);
    }
}

/* A text that only lights with the same patterns share. The caller frees it. */
static char *describe_link(const light_keys *keys)
{
    GString *text = g_string_new(NULL);
    append_patterns(text, &keys->objects);
    g_string_append(text, " except ");
    append_patterns(text, &keys->exclude);
    return g_string_free(text, false);
}

/* Whether one of the patterns matches each node's name. The caller frees the array. */
static bool *match_nodes(prepared_scene *self, const setting *patterns)
{
    const scene *source = self->scene;
    size_t count = setting_text_count(patterns);
    g_autofree const char **texts = g_new(const char *, count);
    for (size_t i = 0; i < count; i++)
        texts[i] = setting_text_at(patterns, i).text;
    g_autoptr(pattern_set) set = pattern_set_new(texts, count);
    g_auto(GStrv) unique_names = pattern_set_has_exact(set) ? unique_node_names(source) : NULL;
    g_autofree bool *is_used = g_new0(bool, count);
    bool *matches = g_new0(bool, source->node_count);
    for (int node = 0; node < (int)source->node_count; node++) {
        if (scene_node_is_ground(source, node))
            continue;
        const GArray *found =
            pattern_set_match(set, source->nodes[node].name, unique_names ? unique_names[node] : NULL);
        matches[node] = found->len > 0;
        for (unsigned i = 0; i < found->len; i++)
            is_used[g_array_index(found, unsigned, i)] = true;
    }
    for (size_t i = 0; i < count; i++) {
        setting name = setting_text_at(patterns, i);
        if (!is_used[i])
            g_ptr_array_add(self->warnings,
                            setting_describe(&name, "'%s' matches no object of %s", name.text, source->path));
    }
    return matches;
}

static void mark_lit_nodes(prepared_scene *self, const light_keys *keys, uint64_t link)
{
    const scene *source = self->scene;
    g_autofree bool *included = match_nodes(self, &keys->objects);
    g_autofree bool *excluded = match_nodes(self, &keys->exclude);
    if (!self->light_links)
        self->light_links = g_new0(uint64_t, source->node_count);
    for (size_t i = 0; i < source->node_count; i++) {
        int node = source->order[i];
        int parent = source->nodes[node].parent;
        bool inherited = parent < 0 ? !keys->objects.node : (self->light_links[parent] & link) != 0;
        if ((inherited || included[node]) && !excluded[node])
            self->light_links[node] |= link;
    }
}

bool prepared_link_lights(prepared_scene *self, GError **error)
{
    if (!(self->settings->engine_understands & GESSO_LIGHT_LINKS))
        return true;
    g_autoptr(GPtrArray) links = g_ptr_array_new_with_free_func(g_free);
    for (unsigned i = 0; i < self->lights->len; i++) {
        prepared_light *each = &g_array_index(self->lights, prepared_light, i);
        if (!prepared_light_is_linked(each))
            continue;
        g_autofree char *description = describe_link(&each->keys);
        unsigned bit;
        if (!g_ptr_array_find_with_equal_func(links, description, g_str_equal, &bit)) {
            bit = links->len;
            if (bit == MOST_LINKS)
                return FAIL(error, GESSO_ERROR_LIMIT,
                            "%s: the lights have more than %d different pairs of `objects` and `exclude`",
                            self->scene->path, MOST_LINKS);
            g_ptr_array_add(links, g_steal_pointer(&description));
            mark_lit_nodes(self, &each->keys, UINT64_C(1) << bit);
        }
        each->light.link = UINT64_C(1) << bit;
    }
    return true;
}

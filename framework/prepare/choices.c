#include "framework/prepare/choices.h"

#include "framework/profile/keyframes.h"
#include "framework/profile/nearest.h"
#include "scene/unique_names.h"

#include <string.h>

/* The place in `names`, which end with NULL, that a setting gives by name or by number. After a failure it is -1. */
static int choose(const scene *source, const setting *choice, const char *key, const char *const *names, GError **error)
{
    guint64 count = 0, index;
    for (; names[count]; count++)
        if (strcmp(names[count], choice->text) == 0)
            return (int)count;
    if (count && g_ascii_string_to_unsigned(choice->text, 10, 0, count - 1, &index, NULL))
        return (int)index;
    if (count)
        setting_fail(choice, error, "%s: %s has no '%s'; the nearest is '%s'", key, source->path, choice->text,
                     nearest_name(choice->text, names));
    else
        setting_fail(choice, error, "%s: %s has none", key, source->path);
    return -1;
}

GArray *choose_clips(const scene *source, const setting *wanted, const char *key, GError **error)
{
    if (!wanted->node && !wanted->text)
        return playback_default_clips(source);
    g_autoptr(GArray) clips = g_array_new(false, false, sizeof(int));
    g_autofree const char **names = g_new0(const char *, source->animation_count + 1);
    for (size_t i = 0; i < source->animation_count; i++)
        names[i] = source->animations[i].name;
    size_t count = g_strcmp0(wanted->text, "none") == 0 ? 0 : setting_text_count(wanted);
    for (size_t i = 0; i < count; i++) {
        setting name = setting_text_at(wanted, i);
        int index = choose(source, &name, key, names, error);
        if (index < 0)
            return NULL;
        g_array_append_val(clips, index);
    }
    return g_steal_pointer(&clips);
}

static bool choose_set(prepared_scene *self, GError **error)
{
    const scene *source = self->scene;
    const setting *name = &self->keys->scene.name;
    g_autofree const char **names = g_new0(const char *, source->set_count + 1);
    for (size_t i = 0; i < source->set_count; i++)
        names[i] = source->sets[i].name;
    int set = name->node ? choose(source, name, "scene.name", names, error) : source->default_set;
    if (set >= 0)
        self->members = scene_set_members(source, set);
    return set >= 0;
}

static bool choose_animation(prepared_scene *self, GError **error)
{
    g_autoptr(GArray) clips = choose_clips(self->scene, &self->keys->scene.animation, "scene.animation", error);
    if (clips)
        self->playback = playback_new(self->scene, clips, self->keys->scene.loop.number != 0);
    return clips != NULL;
}

bool prepared_choose_variant(prepared_scene *self, const setting *name, const char *key, GError **error)
{
    g_autofree const char **names = g_new0(const char *, self->scene->variant_count + 1);
    for (size_t i = 0; i < self->scene->variant_count; i++)
        names[i] = self->scene->variants[i];
    self->variant = name->node ? choose(self->scene, name, key, names, error) : -1;
    return self->variant >= 0 || !name->node;
}

/* A camera goes by the given or the unique name of its node, or by the name of its lens. */
bool prepared_choose_camera(prepared_scene *self, const profile_keys *keys, GError **error)
{
    const scene *source = self->scene;
    const setting *name = &keys->camera.name;
    g_autofree const char **names = g_new0(const char *, source->node_count + 1);
    g_autofree int *nodes = g_new(int, source->node_count);
    int named_node = name->node ? unique_find_node(source, name->text) : -1;
    size_t count = 0;
    for (size_t i = 0; i < source->node_count; i++) {
        const scene_node *node = &source->nodes[i];
        if (node->camera < 0 || !self->members[i])
            continue;
        bool by_lens = name->node && strcmp(source->cameras[node->camera].name, name->text) == 0;
        names[count] = by_lens || (int)i == named_node ? name->text : node->name;
        nodes[count++] = (int)i;
    }
    self->camera_count = count;
    bool takes_first = count && !keys->camera.automatic.number && !keyframes_apply(keys, 0).camera.position.node;
    int index = takes_first ? 0 : -1;
    if (name->node)
        index = choose(source, name, "camera.name", names, error);
    self->camera = index < 0 ? -1 : nodes[index];
    return index >= 0 || !name->node;
}

bool prepared_choose(prepared_scene *self, GError **error)
{
    return choose_set(self, error) && choose_animation(self, error) &&
           prepared_choose_camera(self, self->keys, error) &&
           prepared_choose_variant(self, &self->keys->scene.variant, "scene.variant", error);
}

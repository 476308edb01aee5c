#include "framework/prepare/animated.h"

#include "framework/prepare/studio.h"
#include "framework/profile/nearest.h"

static bool is_held(const prepared_scene *self, int node)
{
    return self->pose && self->pose->held && g_hash_table_lookup(self->pose->held, GINT_TO_POINTER(node));
}

/* A skin counts if any of its joints does. */
void prepared_find_animated(prepared_scene *self)
{
    const scene *source = self->scene;
    const scene_animation *animation = self->animation;
    g_free(self->animated);
    bool *moves = self->animated = g_new0(bool, source->node_count);
    g_autofree bool *skins = g_new0(bool, source->skin_count);
    for (size_t i = 0; animation && i < animation->channel_count; i++)
        moves[animation->channels[i].node] |= scene_channel_varies(&animation->channels[i]);
    for (size_t i = 0; i < source->node_count; i++) {
        int node = source->order[i], parent = source->nodes[node].parent;
        moves[node] |= (parent >= 0 && moves[parent]) || is_held(self, node);
    }
    for (size_t i = 0; i < source->skin_count; i++)
        for (size_t joint = 0; joint < source->skins[i].joint_count; joint++)
            skins[i] |= moves[source->skins[i].joints[joint]];
    for (size_t i = 0; i < source->node_count; i++)
        moves[i] |= source->nodes[i].skin >= 0 && skins[source->nodes[i].skin];
}

int prepared_find_node(prepared_scene *self, const char *name, GError **error)
{
    const scene *source = self->scene;
    if (!self->nodes_by_name) {
        self->nodes_by_name = g_hash_table_new(g_str_hash, g_str_equal);
        for (size_t i = source->node_count; i > 0; i--)
            g_hash_table_insert(self->nodes_by_name, (void *)source->nodes[i - 1].name, GSIZE_TO_POINTER(i));
    }
    int node = GPOINTER_TO_INT(g_hash_table_lookup(self->nodes_by_name, name)) - 1;
    g_autofree const char **names =
        node < 0 ? (const char **)g_hash_table_get_keys_as_array(self->nodes_by_name, NULL) : NULL;
    if (names)
        g_set_error(error, GESSO_ERROR, GESSO_ERROR_USAGE, "%s has no object '%s'; the nearest is '%s'", source->path,
                    name, *names ? nearest_name(name, names) : "");
    return node;
}

bool prepared_place(prepared_scene *self, int node, const affine *world)
{
    scene_pose_hold(self->pose, node, world);
    if (world && self->animated[node])
        return self->scene->skin_count > 0; /* Caches take a skin to be the same at the same time. */
    prepared_find_animated(self);
    for (unsigned i = 0; i < self->placements->len; i++)
        self->instances[i].animated = self->animated[self->instances[i].object];
    for (unsigned i = 0; i < self->lights->len; i++) {
        prepared_light *each = &g_array_index(self->lights, prepared_light, i);
        if (each->node >= 0)
            each->light.animated = self->animated[each->node];
    }
    return true;
}

bool prepared_turn_studio(prepared_scene *self, const profile_keys *keys)
{
    if (!self->in_studio || self->studio_rotation == studio_rotation(keys))
        return false;
    self->studio_rotation = studio_rotation(keys);
    prepared_light *key = (prepared_light *)(void *)self->lights->data;
    if (self->lights->len && key->node == LIGHT_OF_STUDIO)
        key->light = studio_light(keys);
    return true;
}

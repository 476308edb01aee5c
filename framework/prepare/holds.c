#include "framework/prepare/holds.h"

#include "scene/builder.h"
#include "scene/unique_names.h"

static bool has_vertex_samples(const scene *source, const scene_node *node)
{
    const scene_mesh *mesh = node->mesh < 0 ? NULL : &source->meshes[node->mesh];
    for (size_t i = 0; mesh && i < mesh->primitive_count; i++)
        if (mesh->primitives[i].sample_count > 1)
            return true;
    return false;
}

static const scene_track *hold_of(GHashTable *held, int node)
{
    return held ? g_hash_table_lookup(held, GINT_TO_POINTER(node)) : NULL;
}

bool *prepared_find_animated(const prepared_scene *self, GHashTable *held)
{
    const scene *source = self->scene;
    bool *moves = g_new0(bool, source->node_count);
    for (unsigned i = 0; i < self->playback->channels->len; i++) {
        const scene_channel *channel = &g_array_index(self->playback->channels, scene_channel, i);
        if (channel->path == SCENE_WEIGHTS || !hold_of(held, channel->node))
            moves[channel->node] |= scene_channel_varies(channel);
    }

    /*
     * A realtime engine may bake light from what stands still, so for it an object that is held at one place stands
     * still. A ray tracer, or an engine of ABI 1, would only build its whole scene again, so for those it counts as
     * moving.
     */
    bool holding_is_motion = !self->settings->realtime || self->settings->engine_version == 1;
    for (size_t i = 0; i < source->node_count; i++) {
        int index = source->order[i];
        const scene_node *node = &source->nodes[index];
        const scene_track *hold = hold_of(held, index);
        if (hold)
            moves[index] |= hold->count > 1 || holding_is_motion;
        else
            moves[index] |= (node->track && node->track->count > 1) || (node->parent >= 0 && moves[node->parent]);
    }

    g_autofree bool *skin_moves = g_new0(bool, source->skin_count);
    for (size_t i = 0; i < source->skin_count; i++)
        for (size_t joint = 0; joint < source->skins[i].joint_count; joint++)
            skin_moves[i] |= moves[source->skins[i].joints[joint]];
    for (size_t i = 0; i < source->node_count; i++) {
        const scene_node *node = &source->nodes[i];
        moves[i] |= (node->skin >= 0 && skin_moves[node->skin]) || has_vertex_samples(source, node);
    }
    return moves;
}

/* From names and frames to nodes and seconds. */
static GHashTable *find_holds(const prepared_scene *self, GHashTable *places)
{
    GHashTable *held = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GHashTable) nodes = g_hash_table_size(places) ? scene_index_nodes(self->scene) : NULL;
    g_autoptr(GHashTable) unique_nodes = NULL; /* It costs more, and only a numbered name needs it. */
    GHashTableIter each;
    void *name, *place;
    for (g_hash_table_iter_init(&each, places); g_hash_table_iter_next(&each, &name, &place);) {
        if (!unique_nodes && !g_hash_table_contains(nodes, name))
            unique_nodes = unique_index_nodes(self->scene);
        int node = GPOINTER_TO_INT(g_hash_table_lookup(unique_nodes ? unique_nodes : nodes, name)) - 1;
        if (node < 0)
            continue;
        scene_track *track = scene_track_copy(place);
        for (size_t i = 0; i < track->count; i++)
            track->samples[i].time = prepared_time_of(self->keys, track->samples[i].time);
        g_hash_table_insert(held, GINT_TO_POINTER(node), track);
    }
    return held;
}

void prepared_hold(prepared_scene *self, GHashTable *places)
{
    g_clear_pointer(&self->held, g_hash_table_unref);
    self->held = g_hash_table_size(places) ? find_holds(self, places) : NULL;
    self->pose->held = self->held;

    g_autofree bool *animated = prepared_find_animated(self, self->held);
    for (unsigned i = 0; i < self->placements->len; i++)
        self->instances[i].animated = animated[self->instances[i].object];
    for (unsigned i = 0; i < self->lights->len; i++) {
        prepared_light *each = &g_array_index(self->lights, prepared_light, i);
        each->light.animated = each->node >= 0 && animated[each->node];
    }

    /* A mesh that deforms may have another shape now, even at the same time. */
    for (unsigned i = 0; i < self->meshes->len; i++) {
        drw_mesh *mesh = self->meshes->pdata[i];
        if (mesh->sources)
            mesh->serial = scene_new_stamp();
    }
}

static vec3 continued(vec3 before, vec3 now)
{
    return vec3_sub(vec3_scale(now, 2), before);
}

GHashTable *prepared_holds_in_motion(const prepared_scene *self, GHashTable *places_before, double frame)
{
    g_autoptr(GHashTable) held_before = find_holds(self, places_before);
    g_autoptr(scene_pose) pose = scene_pose_new(self->scene, self->playback);
    pose->held = held_before;
    scene_pose_set(pose, prepared_time_of(self->keys, frame - 1));

    GHashTable *held = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    for (int node = 0; node < (int)self->scene->node_count; node++) {
        const scene_track *hold = hold_of(self->held, node);
        if (!hold)
            continue;
        scene_track *track = hold->count > 1 ? scene_track_copy(hold) : scene_track_new(3);
        if (hold->count == 1) {
            affine before = pose->world[node], now = hold->samples[0].transform;
            affine next = {continued(before.x, now.x), continued(before.y, now.y), continued(before.z, now.z),
                           continued(before.origin, now.origin)};
            track->samples[0] = (scene_track_sample){prepared_time_of(self->keys, frame - 1), before};
            track->samples[1] = (scene_track_sample){prepared_time_of(self->keys, frame), now};
            track->samples[2] = (scene_track_sample){prepared_time_of(self->keys, frame + 1), next};
        }
        g_hash_table_insert(held, GINT_TO_POINTER(node), track);
    }
    return held;
}

/* Animations: channels that each drive one property of one node, or whatever a pointer names, from a sampler's keys. */
#include "scene/gltf/gltf.h"

#include <string.h>

/* Returns the last time. */
static double check_times(gltf *reader, const scene_stream *times)
{
    float previous = -INFINITY, time = 0;
    if (times->count == 0)
        gltf_invalid(reader, "a sampler has no keys");
    for (size_t i = 0; i < times->count; i++) {
        scene_stream_get(times, i, &time);
        if (time < previous)
            gltf_invalid(reader, "a sampler's times go backwards at key %zu", i);
        previous = time;
    }
    return time;
}

/* Reads a channel's sampler, whose keys have `per_key` vectors of this width. False if there are none. */
static bool read_keys(gltf *reader, json_t *json, json_t *samplers, uint32_t width, size_t per_key,
                      scene_channel *channel, double *end)
{
    static const char *const interpolations[] = {"LINEAR", "STEP", "CUBICSPLINE", NULL};
    int index = gltf_index(reader, gltf_require(reader, json, "sampler"), "sampler", json_array_size(samplers));
    json_t *sampler = json_array_get(samplers, (size_t)index);
    channel->interpolation = gltf_choice(reader, sampler, "interpolation", interpolations);
    channel->times = gltf_finite_stream(reader, gltf_require(reader, sampler, "input"), "input", 1);
    channel->values = gltf_finite_stream(reader, gltf_require(reader, sampler, "output"), "output", width);
    double last = check_times(reader, &channel->times);
    size_t needed = channel->times.count * per_key * (channel->interpolation == SCENE_CUBIC ? 3 : 1);
    if (needed > 0 && channel->values.count != needed)
        gltf_invalid(reader, "sampler %d has %u values, and its keys need %zu", index, channel->values.count, needed);
    *end = needed > 0 ? MAX(*end, last) : *end;
    return needed > 0;
}

static void read_pointer(gltf *reader, json_t *json, json_t *samplers, const char *text, scene_animation *animation)
{
    scene_pointer pointer;
    uint32_t width = gltf_find_pointer(reader, text, &pointer);
    if (width == 0)
        gltf_warn(reader, "the animation of %.200s is not played", text);
    else if (read_keys(reader, json, samplers, width, 1, &pointer.channel, &animation->end))
        animation->pointers[animation->pointer_count++] = pointer;
}

static void read_channel(gltf *reader, json_t *json, json_t *samplers, scene_animation *animation)
{
    static const char *const paths[] = {"translation", "rotation", "scale", "weights", NULL};
    static const uint32_t widths[] = {3, 4, 3, 1};
    const scene *self = reader->scene;

    json_t *target = gltf_object(reader, gltf_require(reader, json, "target"), "target");
    const char *pointer = gltf_string(reader, gltf_extension(reader, target, "KHR_animation_pointer"), "pointer");
    scene_channel channel = {.node = gltf_index(reader, target, "node", self->node_count)};
    const char *property = pointer ? gltf_pointed_node(reader, pointer, &channel.node) : NULL;
    if (pointer && !(property && g_strv_contains(paths, property))) {
        read_pointer(reader, json, samplers, pointer, animation);
        return;
    }
    if (channel.node < 0) /* It is some extension's, and the specification has it ignored. */
        return;
    if (!pointer)
        channel.path = gltf_choice(reader, gltf_require(reader, target, "path"), "path", paths);
    while (pointer && strcmp(paths[channel.path], property) != 0)
        channel.path++;
    int mesh = self->nodes[channel.node].mesh;
    size_t per_key = channel.path != SCENE_WEIGHTS ? 1 : mesh >= 0 ? self->meshes[mesh].weight_count : 0;
    if (read_keys(reader, json, samplers, widths[channel.path], per_key, &channel, &animation->end))
        animation->channels[animation->channel_count++] = channel;
}

void gltf_read_animation(gltf *reader, json_t *json)
{
    scene_animation *animation = &(scene_animation){0};
    json_t *channels = gltf_array(reader, json, "channels"), *samplers = gltf_array(reader, json, "samplers");
    animation->name = gltf_name(reader, json, "animation");
    animation->channels = SCENE_NEW(reader->scene, scene_channel, json_array_size(channels));
    animation->pointers = SCENE_NEW(reader->scene, scene_pointer, json_array_size(channels));
    for (size_t i = 0; i < json_array_size(channels) && gltf_ok(reader); i++)
        read_channel(reader, json_array_get(channels, i), samplers, animation);
    scene_add_animation(reader->scene, animation);
}

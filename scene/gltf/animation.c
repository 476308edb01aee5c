/* Animations: channels that each drive one property of one node from a sampler's keys. */
#include "scene/gltf/gltf.h"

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

static void read_channel(gltf *reader, json_t *json, json_t *samplers, scene_animation *animation)
{
    static const char *const paths[] = {"translation", "rotation", "scale", "weights", NULL};
    static const char *const interpolations[] = {"LINEAR", "STEP", "CUBICSPLINE", NULL};
    static const uint32_t widths[] = {3, 4, 3, 1};
    const scene *self = reader->scene;

    json_t *target = gltf_object(reader, gltf_require(reader, json, "target"), "target");
    scene_channel channel = {.node = gltf_index(reader, target, "node", self->node_count)};
    if (channel.node < 0) /* It is some extension's, and the specification has it ignored. */
        return;
    int index = gltf_index(reader, gltf_require(reader, json, "sampler"), "sampler", json_array_size(samplers));
    json_t *sampler = json_array_get(samplers, (size_t)index);
    channel.path = gltf_choice(reader, gltf_require(reader, target, "path"), "path", paths);
    channel.interpolation = gltf_choice(reader, sampler, "interpolation", interpolations);
    channel.times = gltf_finite_stream(reader, gltf_require(reader, sampler, "input"), "input", 1);
    channel.values =
        gltf_finite_stream(reader, gltf_require(reader, sampler, "output"), "output", widths[channel.path]);
    double end = check_times(reader, &channel.times);

    int mesh = self->nodes[channel.node].mesh;
    size_t per_key = channel.path != SCENE_WEIGHTS ? 1 : mesh >= 0 ? self->meshes[mesh].weight_count : 0;
    size_t needed = channel.times.count * per_key * (channel.interpolation == SCENE_CUBIC ? 3 : 1);
    if (needed == 0)
        return;
    if (channel.values.count != needed)
        gltf_invalid(reader, "sampler %d has %u values, and its keys need %zu", index, channel.values.count, needed);
    animation->channels[animation->channel_count++] = channel;
    animation->end = MAX(animation->end, end);
}

void gltf_read_animation(gltf *reader, json_t *json)
{
    scene_animation *animation = &(scene_animation){0};
    json_t *channels = gltf_array(reader, json, "channels"), *samplers = gltf_array(reader, json, "samplers");
    animation->name = gltf_name(reader, json, "animation");
    animation->channels = SCENE_NEW(reader->scene, scene_channel, json_array_size(channels));
    for (size_t i = 0; i < json_array_size(channels) && gltf_ok(reader); i++)
        read_channel(reader, json_array_get(channels, i), samplers, animation);
    scene_add_animation(reader->scene, animation);
}

#include "scene/playback.h"

/* Rest values are doubles and keys are floats, which exporters round again when they bake. */
#define REST_TOLERANCE 1e-5

bool scene_channel_varies(const scene_channel *channel)
{
    bool cubic = channel->interpolation == SCENE_CUBIC;
    size_t per_key = channel->values.count / channel->times.count, per_value = per_key / (cubic ? 3 : 1);
    for (size_t i = 0; channel->times.count > 1 && i < channel->values.count; i++) {
        float value[4], steady[4] = {0};
        bool is_tangent = cubic && i % per_key / per_value != 1;
        scene_stream_get(&channel->values, i, value);
        if (!is_tangent)
            scene_stream_get(&channel->values, i % per_key, steady);
        for (size_t c = 0; c < channel->values.width; c++)
            if (value[c] != steady[c])
                return true;
    }
    return false;
}

static const double *rest_values(const scene *source, const scene_channel *channel, size_t *count)
{
    const scene_node *node = &source->nodes[channel->node];
    *count = channel->path == SCENE_WEIGHTS ? source->meshes[node->mesh].weight_count : channel->values.width;
    const double *by_property[] = {[SCENE_TRANSLATION] = node->trs.translation,
                                   [SCENE_ROTATION] = node->trs.rotation,
                                   [SCENE_SCALE] = node->trs.scale,
                                   [SCENE_WEIGHTS] = node->weights};
    return by_property[channel->path];
}

static bool first_key_is_rest(const scene *source, const scene_channel *channel, double sign)
{
    size_t count, width = channel->values.width;
    const double *rest = rest_values(source, channel, &count);
    size_t first = channel->interpolation == SCENE_CUBIC ? count : 0; /* A tangent comes before the value. */
    for (size_t i = 0; i < count; i++) {
        float vector[4];
        scene_stream_get(&channel->values, (first + i) / width, vector);
        if (fabs(sign * vector[i % width] - rest[i]) > REST_TOLERANCE * MAX(fabs(rest[i]), 1))
            return false;
    }
    return true;
}

/* A baked clip has channels for what it leaves at rest, too. A quaternion and its negative are the same rotation. */
static bool moves(const scene *source, const scene_channel *channel)
{
    if (scene_channel_varies(channel))
        return true;
    return !first_key_is_rest(source, channel, 1) &&
           !(channel->path == SCENE_ROTATION && first_key_is_rest(source, channel, -1));
}

/* `moved` has a bit for each property of each node. */
static bool moves_any_of(const scene *source, const scene_animation *clip, const uint8_t *moved)
{
    for (const scene_channel *channel = clip->channels; channel < clip->channels + clip->channel_count; channel++)
        if (moved[channel->node] & 1U << channel->path && moves(source, channel))
            return true;
    return false;
}

GArray *playback_default_clips(const scene *source)
{
    GArray *clips = g_array_new(false, false, sizeof(int));
    g_autofree uint8_t *moved = g_new0(uint8_t, source->animation_count ? source->node_count : 0);
    for (int index = 0; index < (int)source->animation_count; index++) {
        const scene_animation *clip = &source->animations[index];
        if (moves_any_of(source, clip, moved))
            continue;
        g_array_append_val(clips, index);
        for (const scene_channel *channel = clip->channels; channel < clip->channels + clip->channel_count; channel++)
            if (moves(source, channel))
                moved[channel->node] |= 1U << channel->path;
    }
    return clips;
}

playback *playback_new(const scene *source, const GArray *clips, bool loop)
{
    playback *self = g_new(playback, 1);
    *self = (playback){g_array_new(false, false, sizeof(scene_channel)), .end = source->sampled_end};
    for (unsigned i = 0; i < clips->len; i++) {
        const scene_animation *clip = &source->animations[g_array_index(clips, int, i)];
        self->end = MAX(self->end, clip->end);
        for (const scene_channel *channel = clip->channels; channel < clip->channels + clip->channel_count; channel++)
            if (clips->len == 1 || moves(source, channel))
                g_array_append_vals(self->channels, channel, 1);
    }
    self->clock.period = loop ? self->end : 0;

    const scene_animation *parts = &source->parts_animation;
    g_array_append_vals(self->channels, parts->channels, (unsigned)parts->channel_count);
    self->end = MAX(self->end, parts->end);
    return self;
}

void playback_free(playback *self)
{
    g_array_unref(self->channels);
    g_free(self);
}
